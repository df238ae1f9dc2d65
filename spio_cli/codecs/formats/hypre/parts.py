"""One rank's file: its header, and its entries with the indices that the file gives them."""

import re
import struct
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.binary.cursor import Cursor
from spio_cli.codecs.text.lines import word_entries
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.codecs.text.lines.entry_lines import numbers_as, value_fields
from spio_cli.codecs.text.lines.line_cursor import LineCursor, sample_of
from spio_cli.codecs.text.lines.parsing import parse_words
from spio_cli.codecs.text.lines.words import CUT_SHORT, Lines, Syntax
from spio_cli.core import limits
from spio_cli.core.arrays import DType
from spio_cli.core.findings import Findings
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.scanning import Entries, Reading, in_array, stretches
from spio_cli.matrix.band import Triplets

VERSION = 1
MATRIX_HEADER = "<11q"
VECTOR_HEADER = "<8q"

_SYNTAX = Syntax(gaps=b",")
_RANGES = re.compile(rb"\s*-?\d{1,18}[ \t]+-?\d{1,18}([ \t]+-?\d{1,18}[ \t]+-?\d{1,18})?\s*")
_BINARY_START = re.compile(rb"\x01\0{7}[\x04\x08]\0{7}")
_WIDTHS = (4, 8)
_ENTRIES_AT_ONCE = 1 << 18


class RankPart(NamedTuple):
    rows: range
    cols: range | None  # this rank's share, which does not bound its entries; a vector has none
    dtype: DType | None  # a text file without entries does not show it
    index_bytes: int = 0  # in a binary matrix
    stored: int | None = None  # entries, in a binary file
    all_rows: int | None = None  # of all ranks, in a binary file


def recognise(source: Source) -> bool:
    if _is_binary(source):
        return True
    header, *lines = sample_of(source).lstrip().split(b"\n", 2)
    if not _RANGES.fullmatch(header):
        return False
    first, last = map(int, header.split()[:2])
    first_entry = lines[0] if lines else b""
    fields = len(first_entry.replace(b",", b" ").split())
    is_vector = len(header.split()) == 2
    index_fields = 1 if is_vector else 2
    most_fields = index_fields + (2 if b"," in first_entry else 1)  # a comma divides a complex value
    return first <= last + 1 and fields <= most_fields


def read_part(source: Source, findings: Findings) -> RankPart:
    return _binary_part(source, findings) if _is_binary(source) else _text_part(LineCursor(plain_text(source)))


def scan_part(source: Source, part: RankPart, reading: Reading) -> Iterator[Entries]:
    """The indices are int64, as stored and unchecked. A vector's columns are 0."""
    if part.dtype is None:
        return iter(())
    if part.stored is not None:
        return _scan_binary(source, part, reading)
    cursor = LineCursor(plain_text(source, reading.findings))
    _text_part(cursor)
    interpret = partial(_text_entries, is_vector=part.cols is None, dtype=part.dtype)
    any_shape = (limits.DIMENSION, limits.DIMENSION)
    shortcut = None if part.cols is None else word_entries.plain_coordinates(shape=any_shape, dtype=part.dtype, base=0)
    return parse_words(cursor.rest(), _SYNTAX, interpret, reading.findings, shortcut)


def _is_binary(source: Source) -> bool:
    return bool(_BINARY_START.match(source.read(0, 16)))


def _text_part(cursor: LineCursor) -> RankPart:
    cursor.until(rb"[ \t]*\S")
    header = cursor.take("its header")
    if not _RANGES.fullmatch(header):
        raise cursor.error("a hypre file starts with its first and last row and, for a matrix, column")
    ends = [int(word) for word in header.split()]
    rows, *cols = (range(first, last + 1) for first, last in zip(ends[::2], ends[1::2], strict=True))
    if any(span.stop < span.start for span in (rows, *cols)):
        raise cursor.error("a range ends before it starts")
    cursor.until(rb"[ \t]*\S")
    first_entry = cursor.peek()
    dtype = "float64"
    if b"," in first_entry:
        dtype = "complex128"
    elif cols and len(first_entry.split()) == 2:
        dtype = "bool"
    return RankPart(rows, cols[0] if cols else None, np.dtype(dtype) if first_entry else None)


def _text_entries(lines: Lines, *, is_vector: bool, dtype: DType) -> Entries:
    index_fields = 1 if is_vector else 2
    columns = lines.columns(index_fields + value_fields(dtype))
    rows = lines.wholes(columns[0], "row")
    cols = np.zeros_like(rows) if is_vector else lines.wholes(columns[1], "column")
    fields = columns[index_fields:]
    values = numbers_as(lines, fields, dtype) if fields else np.ones(len(rows), bool)
    return Entries(Triplets(rows, cols, values), lines.locate(columns[0]))


def _binary_part(source: Source, findings: Findings) -> RankPart:
    """Nothing but its length tells a vector from a matrix."""
    cursor = Cursor(source)
    _, value_bytes, first, stop, all_rows, count, components, _ = cursor.unpack(VECTOR_HEADER, "the header")
    size = cursor.offset + value_bytes * count * components
    if count == stop - first >= 0 and components > 0 and source.size_up_to(size + 1) == size:
        if components > 1:
            raise cursor.error(f"this vector has {components:,} components", hint="print each as a vector of its own")
        return RankPart(range(first, stop), None, np.dtype(f"f{value_bytes}"), stored=count, all_rows=all_rows)
    cursor = Cursor(source)
    _, index_bytes, value_bytes, all_rows, _, _, count, *ends = cursor.unpack(MATRIX_HEADER, "the header")
    rows = range(ends[0], ends[1] + 1)
    cols = range(ends[2], ends[3] + 1)
    is_ordered = all(0 <= span.start <= span.stop for span in (rows, cols))
    if value_bytes not in _WIDTHS or not is_ordered:
        message = "the header and the length fit neither a hypre matrix nor a vector"
        raise cursor.error(message, back=cursor.offset, hint=CUT_SHORT)
    cursor.array(np.uint8, count * (2 * index_bytes + value_bytes), "the entries")
    cursor.expect_end(findings)
    return RankPart(rows, cols, np.dtype(f"f{value_bytes}"), index_bytes, stored=count, all_rows=all_rows)


def _scan_binary(source: Source, part: RankPart, reading: Reading) -> Iterator[Entries]:
    assert part.stored is not None and part.dtype
    is_vector = part.cols is None
    cursor = Cursor(source, struct.calcsize(VECTOR_HEADER if is_vector else MATRIX_HEADER))
    names = () if is_vector else ("the rows", "the columns")
    indices = [cursor.array(f"<i{part.index_bytes}", part.stored, name) for name in names]
    values = cursor.array(part.dtype.newbyteorder("<"), part.stored, "the values")
    for start, stop in stretches(part.stored, min(reading.limit, _ENTRIES_AT_ONCE)):
        if is_vector:
            rows = np.arange(start, stop) + part.rows.start
            cols = np.zeros_like(rows)
        else:
            rows, cols = (array[start:stop].astype(np.int64) for array in indices)
        yield Entries(Triplets(rows, cols, values[start:stop]), in_array("entries", start))
