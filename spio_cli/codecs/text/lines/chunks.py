"""Cut text into chunks of whole lines. A plain file is read by the thread that parses it, a stream by the caller."""

import ctypes
import threading
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from spio_cli.codecs.text.lines.encoding import long_line
from spio_cli.codecs.text.lines.word_kinds import PADDING
from spio_cli.codecs.text.numbers.characters import NEWLINE
from spio_cli.core import limits
from spio_cli.core.budget import Budget
from spio_cli.files.sources import FileSource, Source

CHUNK_BYTES = 1 << 20
# A large file gets larger chunks, so that the interpreter has less to do between them.
_MOST_CHUNKS = 64
_LARGEST_FACTOR = 4
_BYTES_TO_PARSE_A_BYTE = 12
_PAGE_BYTES = 4096
_FIRST_OVERHANG = 1024  # read past a chunk's end, to find the end of its last line
_CHUNKS_A_THREAD = 6

# bytearray(size) touches every page while it holds the GIL, for which all other threads then wait.
_uncleared = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_char_p, ctypes.c_ssize_t)(
    ("PyByteArray_FromStringAndSize", ctypes.pythonapi)
)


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


class _Buffers(threading.local):
    """One for each thread, which stays in its cache and needs no clearing."""

    def __init__(self) -> None:
        self._text = bytearray()

    def of_at_least(self, size: int) -> bytearray:
        if len(self._text) < size:
            self._text = _uncleared(None, size + PADDING)
        return self._text


class _SpareBuffers:
    """For a stream, whose chunks one thread fills and others parse. Each gives its last back as it loads the next."""

    def __init__(self) -> None:
        self._spare = deque[bytearray]()
        self._of_thread = threading.local()

    def of_at_least(self, size: int) -> bytearray:
        while self._spare:
            if len(text := self._spare.pop()) >= size:
                return text
        return _uncleared(None, size + _PAGE_BYTES)

    def load(self, chunk: Chunk) -> Chunk:
        if last := getattr(self._of_thread, "text", None):
            self._spare.append(last)
        self._of_thread.text = chunk.text
        return chunk


def chunk_loaders(
    source: Source, offset: int, *, are_fleeting: bool = False, has_long_lines: bool = False, are_small: bool = False
) -> Iterator[Callable[[], Chunk]]:
    """The chunks from `offset` on, each as a function that any thread may call.

    A fleeting chunk is valid only until its thread loads another.
    """
    check_line = partial(_check_row, source.context.budget) if has_long_lines else _check_line
    context = source.context
    # A large buffer that is not reused would be mapped and faulted in anew for each chunk.
    may_be_large = are_fleeting and not are_small
    if not isinstance(source, FileSource):
        spare = _SpareBuffers()
        size = CHUNK_BYTES * (context.task_factor if may_be_large else 1)
        chunks = _stream_chunks(source, offset, size, spare.of_at_least if are_fleeting else bytearray, check_line)
        return (partial(spare.load, chunk) if are_fleeting else partial(Chunk, *chunk) for chunk in chunks)
    largest_factor = min(_LARGEST_FACTOR * context.task_factor, context.budget.chunks_in_flight) if may_be_large else 1
    wanted_chunks = max(_MOST_CHUNKS, _CHUNKS_A_THREAD * context.threads.count)
    size = CHUNK_BYTES * min(max(source.size() // (wanted_chunks * CHUNK_BYTES), 1), largest_factor)
    new_buffer = _Buffers().of_at_least if are_fleeting else bytearray
    starts = range(offset, source.size(), size)
    return (partial(_read_chunk, source, at, size, at == offset, new_buffer, check_line) for at in starts)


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
        text = new_buffer(count + 2 * PADDING + _PAGE_BYTES)
        first = _place_in_step(text, origin)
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


def _place_in_step(buffer: bytearray, offset: int) -> int:
    """Where to read to, so that each byte has the same place in its page as in the file.

    AMD's Zen 3 and 4 copy seven times more slowly to a place that is a few bytes further on.
    """
    address = ctypes.addressof(ctypes.c_char.from_buffer(buffer))
    return PADDING + (offset - address - PADDING) % _PAGE_BYTES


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
