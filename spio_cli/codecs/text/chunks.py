"""Cut text into chunks of whole lines. A plain file is read by the thread that parses it, a stream by the caller."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from spio_cli.codecs.text.encoding import long_line
from spio_cli.codecs.text.form import PADDING
from spio_cli.core import limits
from spio_cli.files.sources import FileSource, Source

CHUNK_BYTES = 1 << 20


class Chunk(NamedTuple):
    """`text[start:end]` ends in a newline, and has PADDING bytes on either side."""

    text: bytearray
    start: int
    end: int
    is_last: bool
    is_unended: bool = False  # the file lacks that last newline

    @property
    def ends_inside_word(self) -> bool:
        """Whether the file stops with neither a newline nor a blank after its last word."""
        return self.is_unended and not self.text[self.end - 2 : self.end].isspace()


def chunk_loaders(source: Source, offset: int) -> Iterator[Callable[[], Chunk]]:
    """The chunks from `offset` on, each as a function that any thread may call."""
    if isinstance(source, FileSource):
        return (partial(_read_chunk, source, at, at == offset) for at in range(offset, source.size(), CHUNK_BYTES))
    return (partial(Chunk, *chunk) for chunk in _stream_chunks(source, offset))


def _read_chunk(source: Source, offset: int, is_first: bool) -> Chunk:
    """The lines that start in the CHUNK_BYTES from `offset`."""
    origin = offset if is_first else offset - 1
    last = PADDING + offset + CHUNK_BYTES - 1 - origin  # the first newline from here on ends the chunk
    beyond = 1024
    while True:
        rest_of_file = PADDING + source.size() - origin
        filled = min(last + beyond, rest_of_file)
        text = bytearray(filled + PADDING)
        source.read_into(origin, memoryview(text)[PADDING:filled])
        start = PADDING if is_first else text.find(b"\n", PADDING, last) + 1
        if not start:
            return Chunk(text, PADDING, PADDING, False)
        if end := text.find(b"\n", last, filled) + 1:
            return Chunk(text, start, end, end == rest_of_file)
        if filled == rest_of_file:
            return _closed(text, start, filled)
        if beyond > limits.LINE_BYTES:
            raise long_line()
        beyond *= 8


def _stream_chunks(source: Source, offset: int) -> Iterator[Chunk]:
    stream, rest = source.stream(last_use=True), bytearray()
    stream.read(offset)
    while True:
        kept = PADDING + len(rest)
        text = bytearray(kept + CHUNK_BYTES + PADDING)
        text[PADDING:kept] = rest
        filled = kept + stream.readinto(memoryview(text)[kept:-PADDING])  # type: ignore[attr-defined]
        if filled < kept + CHUNK_BYTES:
            yield _closed(text, PADDING, filled)
            return
        end = max(text.rfind(b"\n", 0, filled) + 1, PADDING)
        rest = text[end:filled]
        if len(rest) > limits.LINE_BYTES:
            raise long_line()
        yield Chunk(text, PADDING, end, False)


def _closed(text: bytearray, start: int, size: int) -> Chunk:
    if size > start and text[size - 1] != ord("\n"):
        text[size] = ord("\n")
        return Chunk(text, start, size + 1, True, True)
    return Chunk(text, start, size, True)
