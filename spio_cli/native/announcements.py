"""Telling a front end that a kernel is being compiled. The cache belongs to the process, so this goes by its log."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_log = logging.getLogger(__name__)
_log.setLevel(logging.INFO)
_log.propagate = False


class _Listener(logging.Handler):
    def __init__(self, react: Callable[[], object]) -> None:
        super().__init__()
        self._react = react

    def emit(self, record: logging.LogRecord) -> None:
        self._react()


def announce(kernel: str) -> None:
    _log.info("compiling %s", kernel)


@contextmanager
def on_compiling(react: Callable[[], object]) -> Iterator[None]:
    """Call `react` before each compilation inside the block."""
    listener = _Listener(react)
    _log.addHandler(listener)
    try:
        yield
    finally:
        _log.removeHandler(listener)
