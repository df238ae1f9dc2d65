"""Parse the blocks of numbers on threads.

Only a line's number tells which block it belongs to. So each chunk is first loaded and its lines are counted, and
then, when those before it have been counted too, it is parsed. Empty lines do not count.
"""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.formats.rutherford_boeing import fortran
from spio_cli.codecs.formats.rutherford_boeing.header import Block, Preamble
from spio_cli.codecs.text.chunks import Chunk, chunk_loaders
from spio_cli.core import limits, progress
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.files.sources import FileSource, Source
from spio_cli.native import threads
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.codecs.formats.rutherford_boeing.field_kernels")


class _Counted(NamedTuple):
    chunk: Chunk
    lines: int
    filled: int  # those that are not empty
    first_line: int = 0
    filled_before: int = 0

    def place(self, at: int) -> Place:
        return Place(line=self.first_line + self.chunk.text.count(b"\n", self.chunk.start, at))


class _Parsed(NamedTuple):
    counted: _Counted
    numbers: list[tuple[str, Array]]
    with_blanks: list[int]  # where the lines start that have a blank field
    rest: int  # where the text after the last block starts


def read_blocks(
    source: Source, preamble: Preamble, wanted: Collection[str], findings: Findings
) -> Iterator[tuple[str, Array]]:
    """The numbers of the wanted blocks in pieces, each with its block's name. It also sees that the rest is there."""
    blocks, start, in_flight = list(preamble.blocks.values()), preamble.last_line, source.budget.chunks_in_flight // 2
    loaded = threads.in_order(_count, chunk_loaders(source, start.end), in_flight or 1)
    parse = partial(_parse_chunk, blocks=blocks, wanted=wanted)
    total = source.size() - start.end if isinstance(source, FileSource) else None
    due, line, filled, done = sum(block.lines for block in blocks), start.number, 0, 0
    for counted, numbers, with_blanks, rest in threads.in_order(parse, _numbered(loaded, line + 1), in_flight or 1):
        if with_blanks:
            places = map(counted.place, with_blanks)
            findings.warn("blank_field", "a blank field is read as 0, as Fortran does", places, len(with_blanks))
        yield from numbers
        line, filled = line + counted.lines, filled + counted.filled
        done += counted.chunk.end - counted.chunk.start
        progress.report("reading", done, total)
        if filled > due:
            if preamble.is_whole:
                findings.warn("trailing_bytes", "text follows the last number; it is ignored", [counted.place(rest)])
            return
        if total is None and done > limits.SLACK_BYTES + limits.ENTRY_BYTES * filled:
            raise InputError(f"{done:,} bytes of text hold only {filled:,} lines of numbers", rule="limit")
    if filled < due:
        message = f"the header implies {due:,} lines of numbers, but there are only {filled:,}"
        raise InputError(message, rule="truncated", place=Place(line=line), hint="the file may be cut short")


def _count(load: Callable[[], Chunk]) -> _Counted:
    chunk, counts = load(), np.zeros(2, np.int64)
    kernels.skip_lines(np.frombuffer(chunk.text, np.uint8), chunk.start, chunk.end, chunk.end, counts)
    return _Counted(chunk, *counts.tolist())


def _numbered(chunks: Iterator[_Counted], line: int) -> Iterator[_Counted]:
    filled = 0
    for counted in chunks:
        yield counted._replace(first_line=line, filled_before=filled)
        line, filled = line + counted.lines, filled + counted.filled


def _parse_chunk(counted: _Counted, blocks: list[Block], wanted: Collection[str]) -> _Parsed:
    chunk, parsed = counted.chunk, _Parsed(counted, [], [], 0)
    text, at, before = np.frombuffer(chunk.text, np.uint8), chunk.start, counted.filled_before
    for block in blocks:
        first, last = max(before, 0), min(before + counted.filled, block.lines)
        before -= block.lines
        if first >= last:
            continue
        if block.name in wanted:
            count = min(last * block.form.per_line, block.count) - first * block.form.per_line
            at = _parse_lines(parsed, at, block, count)
        else:
            at = kernels.skip_lines(text, at, chunk.end, last - first, np.zeros(2, np.int64))
    return parsed._replace(rest=at)


def _parse_lines(parsed: _Parsed, at: int, block: Block, count: int) -> int:
    """Add `count` numbers to `parsed`, and return where they end."""
    chunk, form, done = parsed.counted.chunk, block.form, np.zeros(1, np.int64)
    if count > chunk.end - at + 80:
        message = f"the lines are too short to hold {form.per_line:,} numbers each"
        raise InputError(message, rule="invalid_entry", place=parsed.counted.place(at), hint="check line 4")
    text, words = np.frombuffer(chunk.text, np.uint8), np.empty(count, np.int64)
    numbers = words if form.is_integer else words.view(np.float64)
    while True:
        at = kernels.read_lines(text, at, count, *form, words, done)
        if done[0] == count:
            break
        end, due = chunk.text.index(b"\n", at) + 1, min(form.per_line, count - int(done[0]))
        line = chunk.text[at:end].decode("latin-1").rstrip()
        try:
            found, has_blank = fortran.parse_line(
                line, form, due, chunk.is_last and not chunk.text[end : chunk.end].strip()
            )
        except InputError as error:
            error.place = parsed.counted.place(at)
            raise
        numbers[done[0] :][:due] = found
        parsed.with_blanks.extend([at] * has_blank)
        done, at = done + due, end
    # A number that lost its last digits is still a number, and only the line's length gives it away.
    if chunk.is_unended and at == chunk.end:
        start = max(chunk.text.rfind(b"\n", 0, at - 1) + 1, chunk.start)
        if at - 1 - start < ((count - 1) % form.per_line + 1) * form.width:
            message, hint = "the file ends inside its last field", "if it is whole, end it with a newline"
            raise InputError(message, rule="truncated", place=parsed.counted.place(start), hint=hint)
    parsed.numbers.append((block.name, numbers))
    return at
