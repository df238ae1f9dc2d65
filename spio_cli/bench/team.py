"""Threads cheap enough to time: each waits on a bare lock."""

import threading
from collections.abc import Callable, Sequence
from typing import TypeAlias

Call: TypeAlias = Callable[[], object]


class Team:
    """The caller and `size - 1` threads. The pool's futures would cost more than a small product."""

    def __init__(self, size: int) -> None:
        self._calls: Sequence[Call] = ()
        self._gates = [(threading.Lock(), threading.Lock()) for _ in range(size - 1)]
        self._is_closed = False
        for number, (start, done) in enumerate(self._gates, 1):
            start.acquire()
            done.acquire()
            threading.Thread(target=self._serve, args=(number, start, done), daemon=True).start()

    def run(self, calls: Sequence[Call]) -> None:
        """One call a member, side by side."""
        self._calls = calls
        gates = self._gates[: len(calls) - 1]
        for start, _ in gates:
            start.release()
        calls[0]()
        for _, done in gates:
            done.acquire()

    def close(self) -> None:
        self._is_closed = True
        for start, _ in self._gates:
            if start.locked():
                start.release()

    def _serve(self, number: int, start: threading.Lock, done: threading.Lock) -> None:
        while start.acquire() and not self._is_closed:
            try:
                self._calls[number]()
            finally:
                done.release()
