"""Read a dense table on threads. Only its last line shows how many rows it has."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from spio_cli.codecs.beside import FORM, Extra
from spio_cli.codecs.formats.table import guessing
from spio_cli.codecs.formats.table.head import TableHead, read_head
from spio_cli.codecs.formats.table.rows import RowParser, Rows
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.registry import TABLE_CORNER
from spio_cli.codecs.text.lines import body
from spio_cli.codecs.text.lines.chunks import chunk_loaders
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.codecs.text.lines.form import ROUNDED
from spio_cli.codecs.text.numbers.decimal_mark import decimal_mark
from spio_cli.codecs.text.tables.sample import need_int64
from spio_cli.core import limits
from spio_cli.core.arrays import DType
from spio_cli.core.errors import InputError, Place, UsageError
from spio_cli.core.findings import PLACES_KEPT, Findings
from spio_cli.core.rules import Rule
from spio_cli.core.units import counted
from spio_cli.files.sources import FileSource, Source
from spio_cli.layouts.shared.scanning import Entries, Extent, Reading
from spio_cli.matrix.band import Shape, Triplets, index_dtype
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import LabelPair
from spio_cli.matrix.texts import Texts


def objects(
    source: Source, findings: Findings, is_guessed: bool = True, *, input_dtype: str | None, input_skip: int | None
) -> list[StoredObject | Extra]:
    source = plain_text(source, findings)
    head = read_head(source, input_skip or 0)
    dtype = _dtype(head, input_dtype)
    header = Header(
        layout="dense", shape=None, dtype=dtype, stored=None, parameters={"order": "row"}, is_vector=head.width == 1
    )
    parser = RowParser(head, point=decimal_mark(head.numbers_by_line()), is_integer=dtype.kind == "i")
    may_skip = input_skip is None
    reader = _TableReader(source, parser, dtype, may_skip=may_skip)
    if not head.header or head.header.cells[0] != TABLE_CORNER:
        guessing.state_assumptions(head, findings, is_guessed=is_guessed, may_skip=may_skip)
    return [StoredObject(header, reader.scan, comments=head.comments, labels=reader.labels), *_extras(head, input_skip)]


def _extras(head: TableHead, skipped: int | None) -> Iterator[Extra]:
    if skipped:
        yield Extra(f"the first {counted(skipped, 'line')}", "text")
    yield from (Extra(f"line {title.place.number}", "title") for title in head.titles)
    if (
        head.header
        and len(head.header.cells) > head.width
        and (corner := head.header.cells[0]) not in ("", TABLE_CORNER)
    ):
        yield Extra(corner, "index name")
    if head.comments:
        yield Extra("comments in a table", FORM)


class _TableReader:
    def __init__(self, source: Source, parser: RowParser, dtype: DType, *, may_skip: bool) -> None:
        self._source = source
        self._parser = parser
        self._head = parser.head
        self._dtype = dtype
        self._may_skip = may_skip
        self._row_labels = Texts()  # as the last scan found them

    def labels(self, shape: Shape) -> LabelPair:
        head = self._head
        row_labels = Labels(self._row_labels) if head.has_row_labels else None
        return row_labels, Labels(head.column_names) if head.header else None

    def scan(self, reading: Reading) -> Iterator[Entries]:
        source = self._source
        width = self._head.width
        if not self._head.sample:
            raise InputError("the table has a header and no rows", rule=Rule.TRUNCATED, hint="it may be cut short")
        first = self._head.sample[0].place
        total = source.size() - first.start if isinstance(source, FileSource) else None
        line = first.number
        height = 0
        done = 0
        self._row_labels = Texts(budget=source.context.budget)
        for rows in source.context.in_order(self._parser.parse, chunk_loaders(source, first.start)):
            _report(rows, line, reading.findings)
            shape = (height + len(rows.row_lines), width)
            done += rows.size
            if total is None and done > limits.SLACK_BYTES + limits.ENTRY_BYTES * shape[0] * width:
                raise InputError(f"{done:,} bytes of text hold only {shape[0]:,} rows", rule=Rule.LIMIT)
            source.context.progress("reading", done, total)
            self._row_labels.extend(rows.labels)
            locate = partial(_locate, rows, line)
            index = index_dtype(*shape)
            data = Triplets(
                rows=np.add(rows.entries.rows, height, dtype=index),
                cols=rows.entries.cols.astype(index, copy=False),
                values=body.narrowed(Entries(rows.entries, locate), self._dtype),
            )
            yield Entries(data, locate, Extent(shape, stored=shape[0] * width))
            height = shape[0]
            line += rows.lines
        if self._may_skip:
            guessing.state_line_of_length(self._head, height, reading.findings)


def _locate(rows: Rows, first_line: int, entry: int) -> Place:
    return Place(line=first_line + int(rows.row_lines[rows.entries.rows[entry]]))


def _report(rows: Rows, first_line: int, findings: Findings) -> None:
    if rows.fault:
        assert rows.fault.place and rows.fault.place.line is not None
        rows.fault.place = Place(line=first_line + rows.fault.place.line)
        raise rows.fault
    if missing := int(rows.gaps.sum()):
        lines = rows.row_lines[rows.gaps > 0][:PLACES_KEPT].tolist()
        places = [Place(line=first_line + line) for line in lines]
        findings.warn(Rule.BLANK_FIELD, "a value is missing, and is read as NaN", places, missing)
    if rows.hollow_lines:
        message = f"line {first_line + rows.hollow_lines[0]} has only separators; such a line is read as no row"
        findings.alert("assumed", message, hint="if it is a row of missing values, write nan in its cells")
    if rows.rounded_lines:
        places = [Place(line=first_line + line) for line in rows.rounded_lines[:PLACES_KEPT]]
        rule, message = body.ROUNDING[ROUNDED]
        findings.warn(rule, message, places, len(rows.rounded_lines))


def _dtype(head: TableHead, asked: str | None) -> DType:
    if asked == "float128" or "complex" in (asked or ""):
        raise UsageError(f"a table cannot be read as {asked}", hint="--dtype changes the type after reading")
    found = "int64" if need_int64(head.first_numbers()) else "float64"
    return np.dtype(asked or found)
