"""What one run has done: when it started, which files it has read, and whether it has made temporary ones."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from spio_cli.core.errors import InputError


class Ledger:
    def __init__(self) -> None:
        self.started = time.perf_counter()
        self.has_spilled = False
        self.paths_read: set[str] = set()
        self._open: dict[int, tuple[str, tuple[int, int]]] = {}

    @contextmanager
    def reading(self, path: str, descriptor: int) -> Iterator[None]:
        """Raises at the end if the file was written meanwhile, since its bytes may then be a mix of old and new."""
        self.paths_read.add(path)
        self._open[descriptor] = (path, _size_and_time(descriptor))
        try:
            yield
            self._check(descriptor)
        finally:
            del self._open[descriptor]

    def require_unchanged(self) -> None:
        """The same check, now, of all files that are still open."""
        for descriptor in list(self._open):
            self._check(descriptor)

    def _check(self, descriptor: int) -> None:
        path, at_first = self._open[descriptor]
        if _size_and_time(descriptor) != at_first:
            hint = "wait until whatever writes it has finished"
            raise InputError("the file changed while it was being read", file=path, hint=hint)


def _size_and_time(descriptor: int) -> tuple[int, int]:
    status = os.fstat(descriptor)
    return status.st_size, status.st_mtime_ns
