"""The slow path for a table whose columns the parser cannot take as they stand."""

import io
from collections.abc import Iterator
from typing import Any, BinaryIO

from spio_cli.codecs.formats.edges.table import split
from spio_cli.codecs.text import lenient
from spio_cli.codecs.text.chunks import chunk_loaders
from spio_cli.files.sources import Source, StreamSource

SEPARATOR = "|"


def rewritten(source: Source, offset: int, separator: str, picked: tuple[int, ...]) -> Source:
    """The lines from `offset` on, one for one, with just the picked cells and SEPARATOR between them."""

    def rewrite(line: bytes) -> str:
        cells = split(lenient.decoded(line), separator)
        # A line that has none of those cells must not pass for an empty one.
        kept = [cells[k].replace(SEPARATOR, "/") if k < len(cells) else "" for k in picked]
        return SEPARATOR.join(kept if any(kept) or not cells else ["?"] * len(picked)) + "\n"

    def blocks() -> Iterator[bytes]:
        for load in chunk_loaders(source, offset):
            chunk = load()
            yield "".join(map(rewrite, bytes(chunk.text[chunk.start : chunk.end]).split(b"\n")[:-1])).encode()

    def reopen(last_use: bool) -> BinaryIO:
        return io.BufferedReader(_Joined(blocks()))

    return StreamSource(source.name, source.budget, None, reopen)


class _Joined(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._ready = filter(None, blocks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._ready = self._ready or memoryview(next(self._blocks, b""))
        count = min(len(buffer), len(self._ready))
        memoryview(buffer)[:count], self._ready = self._ready[:count], self._ready[count:]
        return count
