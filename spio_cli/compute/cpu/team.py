"""Threads cheap enough for a product of some microseconds: each waits on a bare lock."""

import threading
from collections.abc import Sequence

from spio_cli.compute.contract import Call


class Team:
    """The caller and `size - 1` threads. A pool's futures would cost more than a small product."""

    def __init__(self, size: int) -> None:
        self._calls: Sequence[Call] = ()
        self._gates = [(threading.Lock(), threading.Lock()) for _ in range(size - 1)]
        self._threads = []
        self.is_closed = False
        for number, (start, done) in enumerate(self._gates, 1):
            start.acquire()
            done.acquire()
            self._threads.append(threading.Thread(target=self._serve, args=(number, start, done), daemon=True))
            self._threads[-1].start()

    def run(self, calls: Sequence[Call]) -> None:
        """One call a member, side by side. Ctrl-C closes the team, and no call is running when it is raised."""
        self._calls = calls
        gates = self._gates[: len(calls) - 1]
        try:
            for start, _ in gates:
                start.release()
            calls[0]()
            for _, done in gates:
                done.acquire()
        except BaseException:
            self.close()
            for thread in self._threads:
                thread.join()
            raise

    def close(self) -> None:
        self.is_closed = True
        for start, _ in self._gates:
            if start.locked():
                start.release()

    def _serve(self, number: int, start: threading.Lock, done: threading.Lock) -> None:
        while start.acquire() and not self.is_closed:
            try:
                self._calls[number]()
            finally:
                done.release()
