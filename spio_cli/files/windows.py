"""One stream that lies inside another, such as the member of an archive."""

import io
from collections.abc import Callable
from typing import Any, BinaryIO

from spio_cli.core.errors import InputError, Place
from spio_cli.core.rules import Rule


def window(read_into: Callable[[int, memoryview], int], offset: int, size: int, what: str) -> BinaryIO:
    """A stream of the `size` bytes at `offset`, all of which must be there."""
    return io.BufferedReader(_Window(read_into, offset, offset + size, what))


class _Window(io.RawIOBase):
    def __init__(self, read_into: Callable[[int, memoryview], int], start: int, end: int, what: str) -> None:
        self._read_into = read_into
        self._position = start
        self._end = end
        self._what = what

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        view = memoryview(buffer)[: self._end - self._position]
        if not view:
            return 0
        count = self._read_into(self._position, view)
        if not count:
            message = f"the file ends inside {self._what}"
            hint = "it is cut short; fetch it again"
            raise InputError(message, rule=Rule.TRUNCATED, place=Place(byte=self._position), hint=hint)
        self._position += count
        return count
