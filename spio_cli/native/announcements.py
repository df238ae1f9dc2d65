"""Saying that a kernel is compiled, or takes a slower route. The cache is the process's, so no run's findings fit."""

import logging
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_log = logging.getLogger(__name__)
_log.setLevel(logging.INFO)
_log.propagate = False
_has_fallen_back = threading.Event()


class _Listener(logging.Handler):
    def __init__(self, react: Callable[[], object]) -> None:
        super().__init__()
        self._react = react

    def emit(self, record: logging.LogRecord) -> None:
        self._react()


def announce(kernel: str) -> None:
    _log.info("compiling %s", kernel)


def fall_back(message: str) -> None:
    """Only the first of a process is told."""
    if not _has_fallen_back.is_set():
        _has_fallen_back.set()
        warnings.warn(message, RuntimeWarning, stacklevel=1)


@contextmanager
def on_compiling(react: Callable[[], object]) -> Iterator[None]:
    """Call `react` before each compilation inside the block."""
    listener = _Listener(react)
    _log.addHandler(listener)
    try:
        yield
    finally:
        _log.removeHandler(listener)


def forget_listeners() -> None:
    """For a forked child, which has no screen."""
    _log.handlers.clear()
