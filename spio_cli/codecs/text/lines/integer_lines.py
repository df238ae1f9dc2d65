"""Text that holds a few sizes and then whole arrays of integers, a line each, as smtx and bsmtx do."""

import codecs
from itertools import islice

import numpy as np

from spio_cli.codecs.text.lines.encoding import TextLine, head_lines
from spio_cli.codecs.text.lines.line_cursor import Passage
from spio_cli.codecs.text.lines.parsing import parse_words
from spio_cli.codecs.text.lines.words import EVERY_WORD, Syntax
from spio_cli.codecs.text.numbers.characters import BLANK
from spio_cli.codecs.text.printing import printer
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sinks import Sink
from spio_cli.files.sources import Source

MOST_ENTRY_FIELDS = 4
"""A line with more numbers than this cannot be an entry of an edge list."""

_SYNTAX = Syntax(has_long_lines=True)
_SAMPLE_BYTES = 1 << 16
_MOST_DIGITS = 18  # any number of so many fits an int64


def first_lines(source: Source, count: int) -> list[list[bytes]]:
    """The words of the first lines that are no comments; the last may be cut, and missing ones are empty."""
    lines = source.read(0, _SAMPLE_BYTES).removeprefix(codecs.BOM_UTF8).splitlines()
    filled = (line for line in lines if line.strip()[:1] not in (b"", b"%"))
    kept = [line.split() for line in islice(filled, count)]
    while len(kept) < count:
        kept.append([])
    return kept


def as_sizes(words: list[bytes], count: int) -> list[int] | None:
    words = b" ".join(words).replace(b",", b" ").split()
    is_valid = len(words) == count and all(word.isdigit() and len(word) <= _MOST_DIGITS for word in words)
    return [int(word) for word in words] if is_valid else None


def read_sizes(source: Source, *names: tuple[str, ...]) -> tuple[list[int], list[str], TextLine]:
    """The numbers of one line for each tuple of `names`, the comments before them, and the last of those lines."""
    sizes: list[int] = []
    comments = []
    wanted = list(names)
    for line in head_lines(source):
        text = line.raw.decode(errors="replace").strip()
        if not text:
            continue
        if text.startswith("%"):
            comments.append(text[1:])
            continue
        found = as_sizes(line.raw.split(), len(wanted[0]))
        if found is None:
            message = f"this line must hold whole numbers: {', '.join(wanted[0])}"
            raise InputError(message, rule=Rule.INVALID_HEADER, place=Place(line=line.number), excerpt=(text[:200], 0))
        sizes += found
        del wanted[0]
        if not wanted:
            return sizes, comments, line
    raise InputError("the file ends before its sizes", rule=Rule.TRUNCATED, hint="it is cut short; fetch it again")


def read_arrays(
    source: Source, after: TextLine, pointers: int, indices: int, findings: Findings
) -> tuple[Array, Array]:
    """So many pointers and so many indices from the rest of the file, however they are spread over lines."""
    parts = [np.empty(0, np.int64)]
    found = 0
    wanted = pointers + indices
    passage = Passage(source, after.end, after.number + 1)
    for part in parse_words(
        passage, _SYNTAX, lambda lines: lines.wholes(EVERY_WORD, "the index", is_index=True), findings
    ):
        parts.append(part)
        found += len(part)
        if found > wanted:
            message = f"there are more than the {pointers:,} pointers and {indices:,} indices that the sizes imply"
            findings.fail(Rule.COUNT_MISMATCH, message, [Place(line=after.number)], hint="correct the sizes")
            break
        source.context.budget.require(2 * found * part.itemsize, "reading these arrays")  # joining them makes a copy
    if found < wanted:
        message = f"the sizes imply {pointers:,} pointers and {indices:,} indices, but {found:,} numbers follow"
        raise InputError(message, rule=Rule.TRUNCATED, place=Place(line=after.number), hint="the file may be cut short")
    numbers = np.concatenate(parts)
    return numbers[:pointers], numbers[pointers:wanted]


def write_line(sink: Sink, numbers: Array) -> None:
    """Each number is followed by a blank, the last one too, as in DLMC's files."""

    def format_part(start: int) -> Array:
        text = printer.format_lines((), numbers[start : start + printer.CHUNK_ENTRIES])
        return np.maximum(text, BLANK)  # each newline becomes a blank

    printer.write_in_order(sink, format_part, range(0, len(numbers), printer.CHUNK_ENTRIES), len(numbers))
    sink.write(b"\n")
