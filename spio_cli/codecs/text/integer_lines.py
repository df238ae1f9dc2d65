"""Text that holds a few sizes and then whole arrays of integers, a line each, as smtx and bsmtx do."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from spio_cli.codecs.text import printer
from spio_cli.codecs.text.encoding import TextLine, head_lines
from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.files.sinks import Sink
from spio_cli.files.sources import Source

_BLOCK_BYTES = 1 << 22
_ALLOWED = b"0123456789 \t\r\n"


def first_lines(source: Source, count: int) -> list[list[bytes]]:
    """The words of the first lines that are no comments; the last may be cut, and missing ones are empty."""
    lines = source.read(0, 1 << 16).removeprefix(b"\xef\xbb\xbf").splitlines()
    kept = [line.split() for line in islice((line for line in lines if line.strip()[:1] not in b"%"), count)]
    return kept + [[]] * (count - len(kept))


def as_sizes(words: list[bytes], count: int) -> list[int] | None:
    words = b" ".join(words).replace(b",", b" ").split()
    is_valid = len(words) == count and all(word.isdigit() and len(word) < 19 for word in words)
    return [int(word) for word in words] if is_valid else None


def read_sizes(source: Source, *names: tuple[str, ...]) -> tuple[list[int], list[str], TextLine]:
    """The numbers of one line for each tuple of `names`, the comments before them, and the last of those lines."""
    sizes, comments, wanted = list[int](), list[str](), list(names)
    for line in head_lines(source):
        text = line.raw.decode(errors="replace").strip()
        if text[:1] in "%":
            comments += [text[1:]] if text else []
            continue
        found = as_sizes(line.raw.split(), len(wanted[0]))
        if found is None:
            message = f"this line must hold whole numbers: {', '.join(wanted[0])}"
            raise InputError(message, rule="invalid_header", place=Place(line=line.number), excerpt=(text[:200], 0))
        sizes += found
        if not (wanted := wanted[1:]):
            return sizes, comments, line
    raise InputError("the file ends before its sizes", rule="truncated", hint="it is cut short; fetch it again")


def read_arrays(
    source: Source, after: TextLine, pointers: int, indices: int, findings: Findings
) -> tuple[Array, Array]:
    """So many pointers and so many indices from the rest of the file, however they are spread over lines."""
    parts, found, wanted = [np.empty(0, np.int64)], 0, pointers + indices
    for part in _numbers(source, after, limits.SLACK_BYTES + limits.ENTRY_BYTES * wanted):
        parts.append(part)
        found += len(part)
        if found > wanted:
            message = f"there are more than the {pointers:,} pointers and {indices:,} indices that the sizes imply"
            findings.fail("count_mismatch", message, [Place(line=after.number)], hint="correct the sizes")
            break
        source.budget.require(16 * found, "reading these arrays")
    if found < wanted:
        message = f"the sizes imply {pointers:,} pointers and {indices:,} indices, but {found:,} numbers follow"
        raise InputError(message, rule="truncated", place=Place(line=after.number), hint="the file may be cut short")
    numbers = np.concatenate(parts)
    return numbers[:pointers], numbers[pointers:wanted]


def _numbers(source: Source, after: TextLine, most_bytes: int) -> Iterator[Array]:
    stream, rest, line = source.stream(last_use=True), b"", after.number + 1
    stream.read(after.end)
    while text := rest + (more := stream.read(_BLOCK_BYTES)):
        if (most_bytes := most_bytes - len(more)) < 0:
            raise InputError("the text is far longer than its sizes allow", rule="limit")
        whole = text.rstrip(b"0123456789") if more else text
        rest = text[len(whole) :]
        # NumPy would stop at an odd character, and cap a long number, without a word.
        has_odd = bool(text.translate(None, _ALLOWED)) or len(rest) > 18
        numbers = np.fromstring(whole, np.int64, sep=" ") if whole.strip() and not has_odd else np.empty(0, np.int64)
        if has_odd or numbers.max(initial=0) >= 10**18:
            odd = re.search(rb"[^0-9 \t\r\n]\S{0,20}|[0-9]{19}", text)
            assert odd
            place = Place(line=line + text.count(b"\n", 0, odd.start()))
            message = f"{odd[0].decode(errors='replace')!r} cannot be part of a pointer or an index"
            raise InputError(message, rule="invalid_entry", place=place)
        line += whole.count(b"\n")
        yield numbers


def write_line(sink: Sink, numbers: Array) -> None:
    """Each number is followed by a blank, the last one too, as in DLMC's files."""

    def format_part(start: int) -> Array:
        text = printer.format_lines((), numbers[start : start + printer.CHUNK_ENTRIES])
        return np.maximum(text, ord(" "))

    printer.write_in_order(sink, format_part, range(0, len(numbers), printer.CHUNK_ENTRIES), len(numbers))
    sink.write(b"\n")
