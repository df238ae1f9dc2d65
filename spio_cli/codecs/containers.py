"""What the codecs share that read through another library, or that hold one stream inside another."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from spio_cli.core.errors import InputError, Place, SpioError


@contextmanager
def library_errors(what: str) -> Iterator[None]:
    """Whatever a library raises over a damaged file, as an InputError. Each has many error types."""
    try:
        yield
    except (SpioError, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        is_short = isinstance(error, EOFError) or "truncated file" in cause or "end of data" in cause
        message = f"{what} is {'cut short' if is_short else 'damaged'} ({cause})"
        rule = "truncated" if is_short else "damaged"
        raise InputError(message, rule=rule, hint="fetch or write the file again") from error


def window(read_into: Callable[[int, memoryview], int], offset: int, size: int, what: str) -> BinaryIO:
    """A stream of the `size` bytes at `offset`, all of which must be there."""
    return io.BufferedReader(_Window(read_into, offset, offset + size, what))


class _Window(io.RawIOBase):
    def __init__(self, read_into: Callable[[int, memoryview], int], start: int, end: int, what: str) -> None:
        self._read_into, self._position, self._end, self._what = read_into, start, end, what

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        view = memoryview(buffer)[: self._end - self._position]
        count = self._read_into(self._position, view) if view else 0
        if view and not count:
            message, hint = f"the file ends inside {self._what}", "it is cut short; fetch it again"
            raise InputError(message, rule="truncated", place=Place(byte=self._position), hint=hint)
        self._position += count
        return count
