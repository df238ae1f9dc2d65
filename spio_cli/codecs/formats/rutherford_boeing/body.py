"""Parse the blocks of numbers on threads.

Only a line's number tells which block it belongs to. So each chunk is first loaded and its lines are counted, and
then, when those before it have been counted too, it is parsed. Empty lines do not count.
"""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.formats.rutherford_boeing import fortran
from spio_cli.codecs.formats.rutherford_boeing.header import Cards, NumberBlock
from spio_cli.codecs.text.lines.chunks import Chunk, chunk_loaders
from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import FileSource, Source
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
    source: Source, preamble: Cards, wanted: Collection[str], findings: Findings
) -> Iterator[tuple[str, Array]]:
    """The numbers of the wanted blocks in pieces, each with its block's name. It also sees that the rest is there."""
    blocks = list(preamble.blocks.values())
    offset = preamble.last_line.end
    line = preamble.last_line.number
    in_flight = max(source.context.budget.chunks_in_flight // 2, 1)  # for each of the two stages
    loaded = source.context.threads.in_order(_count, chunk_loaders(source, offset), in_flight)
    parse = partial(_parse_chunk, blocks=blocks, wanted=wanted)
    total = source.size() - offset if isinstance(source, FileSource) else None
    due = sum(block.lines for block in blocks)
    filled = 0
    done = 0
    for parsed in source.context.threads.in_order(parse, _numbered(loaded, line + 1), in_flight):
        counted = parsed.counted
        if parsed.with_blanks:
            places = map(counted.place, parsed.with_blanks)
            findings.warn(
                Rule.BLANK_FIELD, "a blank field is read as 0, as Fortran does", places, len(parsed.with_blanks)
            )
        yield from parsed.numbers
        line += counted.lines
        filled += counted.filled
        done += counted.chunk.end - counted.chunk.start
        source.context.progress("reading", done, total)
        if filled > due:
            if preamble.is_whole:
                place = counted.place(parsed.rest)
                findings.warn(Rule.TRAILING_BYTES, "text follows the last number; it is ignored", [place])
            return
        if total is None and done > limits.SLACK_BYTES + limits.ENTRY_BYTES * filled:
            raise InputError(f"{done:,} bytes of text hold only {filled:,} lines of numbers", rule=Rule.LIMIT)
    if filled < due:
        message = f"the header implies {due:,} lines of numbers, but there are only {filled:,}"
        raise InputError(message, rule=Rule.TRUNCATED, place=Place(line=line), hint="the file may be cut short")


def _count(load: Callable[[], Chunk]) -> _Counted:
    chunk = load()
    text = np.frombuffer(chunk.text, np.uint8)
    counts = np.zeros(2, np.int64)
    kernels.skip_lines(text=text, at=chunk.start, end=chunk.end, most=chunk.end, counts=counts)
    lines, filled = counts.tolist()
    return _Counted(chunk=chunk, lines=lines, filled=filled)


def _numbered(chunks: Iterator[_Counted], line: int) -> Iterator[_Counted]:
    filled = 0
    for counted in chunks:
        yield counted._replace(first_line=line, filled_before=filled)
        line += counted.lines
        filled += counted.filled


def _parse_chunk(counted: _Counted, blocks: list[NumberBlock], wanted: Collection[str]) -> _Parsed:
    chunk = counted.chunk
    text = np.frombuffer(chunk.text, np.uint8)
    parsed = _Parsed(counted=counted, numbers=[], with_blanks=[], rest=0)
    at = chunk.start
    before = counted.filled_before
    for block in blocks:
        # The lines of this block that lie in the chunk.
        first = max(before, 0)
        last = min(before + counted.filled, block.lines)
        before -= block.lines
        if first >= last:
            continue
        if block.name in wanted:
            count = min(last * block.form.per_line, block.size) - first * block.form.per_line
            at = _parse_lines(parsed, at, block, count)
        else:
            at = kernels.skip_lines(text=text, at=at, end=chunk.end, most=last - first, counts=np.zeros(2, np.int64))
    return parsed._replace(rest=at)


def _parse_lines(parsed: _Parsed, at: int, block: NumberBlock, count: int) -> int:
    """Add `count` numbers to `parsed`, and return where they end."""
    chunk = parsed.counted.chunk
    form = block.form
    if count > chunk.end - at + fortran.CARD_COLUMNS:
        message = f"the lines are too short to hold {form.per_line:,} numbers each"
        raise InputError(message, rule=Rule.INVALID_ENTRY, place=parsed.counted.place(at), hint="check line 4")
    text = np.frombuffer(chunk.text, np.uint8)
    words = np.empty(count, np.int64)
    numbers = words if form.is_integer else words.view(np.float64)
    reached = np.zeros(1, np.int64)
    while True:
        at = kernels.read_lines(
            text=text,
            at=at,
            count=count,
            per_line=form.per_line,
            width=form.width,
            decimals=form.decimals,
            scale=form.scale,
            is_integer=form.is_integer,
            out=words,
            progress=reached,
        )
        done = int(reached[0])
        if done == count:
            break
        end = chunk.text.index(b"\n", at) + 1
        due = min(form.per_line, count - done)
        line = fortran.as_columns(bytes(chunk.text[at:end])).rstrip()
        is_last = chunk.is_last and not chunk.text[end : chunk.end].strip()
        try:
            found, has_blank = fortran.parse_line(line, form, due, is_last)
        except InputError as error:
            error.place = parsed.counted.place(at)
            raise
        numbers[done : done + due] = found
        if has_blank:
            parsed.with_blanks.append(at)
        reached[0] += due
        at = end
    if chunk.is_unended and at == chunk.end:
        fields_in_last_line = (count - 1) % form.per_line + 1
        _require_whole_line(parsed.counted, fields_in_last_line * form.width)
    parsed.numbers.append((block.name, numbers))
    return at


def _require_whole_line(counted: _Counted, length: int) -> None:
    """A number that lost its last digits is still a number, and only the last line's length gives it away."""
    chunk = counted.chunk
    end = chunk.end - 1
    start = max(chunk.text.rfind(b"\n", 0, end) + 1, chunk.start)
    if end - start < length:
        hint = "if it is whole, end it with a newline"
        raise InputError(
            "the file ends inside its last field", rule=Rule.TRUNCATED, place=counted.place(start), hint=hint
        )
