"""Saying that a kernel is compiled, or takes a slower route. The cache is the process's, so no run's findings fit."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_listeners: list[Callable[[], object]] = []
_has_fallen_back = threading.Event()


def announce_compiling() -> None:
    for react in tuple(_listeners):  # another thread may add or remove one meanwhile
        react()


def fall_back(message: str) -> None:
    """Only the first of a process is told."""
    if not _has_fallen_back.is_set():
        _has_fallen_back.set()
        warnings.warn(message, RuntimeWarning, stacklevel=1)


@contextmanager
def on_compiling(react: Callable[[], object]) -> Iterator[None]:
    """Call `react` before each compilation inside the block."""
    _listeners.append(react)
    try:
        yield
    finally:
        with suppress(ValueError):  # it may have been forgotten
            _listeners.remove(react)


def forget_listeners() -> None:
    """For a forked child, which has no screen."""
    _listeners.clear()
