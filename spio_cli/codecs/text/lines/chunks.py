"""Cut text into chunks of whole lines. A plain file is read by the thread that parses it, a stream by the caller."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from spio_cli.codecs.text.lines.buffers import PAGE_BYTES, SpareBuffers, ThreadBuffers, place_in_step
from spio_cli.codecs.text.lines.encoding import long_line
from spio_cli.codecs.text.lines.word_kinds import PADDING
from spio_cli.codecs.text.numbers.characters import NEWLINE
from spio_cli.core import limits
from spio_cli.core.budget import Budget
from spio_cli.files.sources import FileSource, Source

CHUNK_BYTES = 1 << 20
_MOST_CHUNKS = 64
_LARGEST_FACTOR = 4
_BYTES_TO_PARSE_A_BYTE = 12
_FIRST_OVERHANG = 1024  # read past a chunk's end, to find the end of its last line
_CHUNKS_A_THREAD = 6


class Chunk(NamedTuple):
    """`text[start:end]` follows a newline and ends in one, and has PADDING bytes on either side."""

    text: bytearray
    start: int
    end: int
    is_last: bool
    is_unended: bool = False  # the file lacks that last newline

    @property
    def ends_inside_word(self) -> bool:
        """Whether the file stops with neither a newline nor a blank after its last word."""
        return self.is_unended and not self.text[self.end - 2 : self.end].isspace()


def chunk_loaders(
    source: Source, offset: int, *, are_fleeting: bool = False, has_long_lines: bool = False, are_small: bool = False
) -> Iterator[Callable[[], Chunk]]:
    """The chunks from `offset` on, each as a function that any thread may call.

    A fleeting chunk is valid only until its thread loads another.
    """
    check_line = partial(_check_row, source.context.budget) if has_long_lines else _check_line
    size = _chunk_bytes(source, may_be_large=are_fleeting and not are_small)
    if isinstance(source, FileSource):
        new_buffer = ThreadBuffers().of_at_least if are_fleeting else bytearray
        starts = range(offset, source.size(), size)
        return (partial(_read_chunk, source, at, size, at == offset, new_buffer, check_line) for at in starts)
    spare = SpareBuffers()

    def load(chunk: Chunk) -> Chunk:
        if are_fleeting:
            spare.go_on_to(chunk.text)
        return chunk

    chunks = _stream_chunks(source, offset, size, spare.of_at_least if are_fleeting else bytearray, check_line)
    return (partial(load, chunk) for chunk in chunks)


def _chunk_bytes(source: Source, *, may_be_large: bool) -> int:
    """A large file gets larger chunks, so that the interpreter has less to do between them."""
    context = source.context
    if not may_be_large:
        return CHUNK_BYTES
    if not isinstance(source, FileSource):
        return CHUNK_BYTES * context.task_factor
    largest_factor = min(_LARGEST_FACTOR * context.task_factor, context.budget.chunks_in_flight)
    wanted_chunks = max(_MOST_CHUNKS, _CHUNKS_A_THREAD * context.threads.count)
    return CHUNK_BYTES * min(max(source.size() // (wanted_chunks * CHUNK_BYTES), 1), largest_factor)


def chunk_of(text: bytes) -> Chunk:
    return _closed(bytearray(PADDING - 1) + b"\n" + text + bytearray(PADDING + 1), PADDING, PADDING + len(text))


def _check_line(size: int) -> None:
    if size > limits.LINE_BYTES:
        raise long_line()


def _check_row(budget: Budget, size: int) -> None:
    if size > limits.ROW_BYTES:
        raise long_line(most_bytes=limits.ROW_BYTES)
    if size > limits.LINE_BYTES:
        budget.require(_BYTES_TO_PARSE_A_BYTE * size, f"a row of more than {size:,} bytes")


def _read_chunk(
    source: Source,
    offset: int,
    size: int,
    is_first: bool,
    new_buffer: Callable[[int], bytearray],
    check_line: Callable[[int], None],
) -> Chunk:
    """The lines that start in the `size` bytes from `offset`."""
    origin = offset if is_first else offset - 1
    own_bytes = offset + size - origin
    rest_of_file = source.size() - origin
    overhang = _FIRST_OVERHANG
    while True:
        count = min(own_bytes + overhang, rest_of_file)
        text = new_buffer(count + 2 * PADDING + PAGE_BYTES)
        first = place_in_step(text, origin)
        filled = first + count
        last = first + own_bytes - 1  # the first newline from here on ends the chunk
        text[first - 1] = NEWLINE
        source.read_into(origin, memoryview(text)[first:filled])
        start = first if is_first else text.find(b"\n", first, min(last, filled)) + 1
        if not start:
            return Chunk(text, first, first, is_last=False)
        if end := text.find(b"\n", last, filled) + 1:
            return Chunk(text, start, end, is_last=end - first == rest_of_file)
        if count == rest_of_file:
            return _closed(text, start, filled)
        check_line(overhang)
        overhang = 8 * overhang if overhang < CHUNK_BYTES else overhang + overhang // 2


def _stream_chunks(
    source: Source, offset: int, size: int, new_buffer: Callable[[int], bytearray], check_line: Callable[[int], None]
) -> Iterator[Chunk]:
    stream = source.stream(last_use=True)
    stream.read(offset)
    rest = bytearray()
    while True:
        kept = PADDING + len(rest)
        wanted = kept + max(size, len(rest) // 2)  # so that a long line is copied only a few times
        text = new_buffer(wanted + PADDING)
        text[PADDING - 1 : kept] = b"\n" + rest
        filled = kept + stream.readinto(memoryview(text)[kept:wanted])  # type: ignore[attr-defined]
        if filled < wanted:
            yield _closed(text, PADDING, filled)
            return
        end = max(text.rfind(b"\n", PADDING, filled) + 1, PADDING)
        rest = text[end:filled]
        check_line(len(rest))
        yield Chunk(text, PADDING, end, is_last=False)


def _closed(text: bytearray, start: int, size: int) -> Chunk:
    if size > start and text[size - 1] != NEWLINE:
        text[size] = NEWLINE
        return Chunk(text, start, size + 1, is_last=True, is_unended=True)
    return Chunk(text, start, size, is_last=True)
