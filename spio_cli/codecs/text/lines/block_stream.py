"""Blocks of bytes that are made on demand, as a stream."""

import io
from collections.abc import Iterator
from typing import Any, BinaryIO


def stream_of(blocks: Iterator[bytes]) -> BinaryIO:
    return io.BufferedReader(_Joined(blocks))


class _Joined(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = filter(None, blocks)  # an empty one would pass for the end
        self._ready = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._ready:
            self._ready = memoryview(next(self._blocks, b""))
        count = min(len(buffer), len(self._ready))
        memoryview(buffer)[:count] = self._ready[:count]
        self._ready = self._ready[count:]
        return count
