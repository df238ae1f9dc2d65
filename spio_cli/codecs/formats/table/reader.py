"""Read a dense table on threads. Only its last line shows how many rows it has."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from spio_cli.codecs.formats.edges.named import is_word
from spio_cli.codecs.formats.table.head import Head, read_head
from spio_cli.codecs.formats.table.rows import RowParser, Rows
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.text import body, lenient
from spio_cli.codecs.text.chunks import chunk_loaders
from spio_cli.codecs.text.encoding import plain_text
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

_EDGE_ROLES = {2: "_,row,col", 3: "_,row,col,value"}


def objects(
    source: Source, findings: Findings, is_guessed: bool = True, *, input_dtype: str | None, input_skip: int | None
) -> list[StoredObject]:
    source = plain_text(source, findings)
    head = read_head(source, input_skip or 0)
    dtype = _dtype(head, input_dtype)
    header = Header(
        layout="dense", shape=None, dtype=dtype, stored=None, parameters={"order": "row"}, is_vector=head.width == 1
    )
    reader = _Reader(source, RowParser(head, point=_decimal_mark(head), is_integer=dtype.kind == "i"), dtype)
    _state_assumptions(head, findings, is_guessed=is_guessed, may_skip=input_skip is None)
    return [StoredObject(header, reader.scan, comments=head.comments, labels=reader.labels)]


class _Reader:
    def __init__(self, source: Source, parser: RowParser, dtype: DType) -> None:
        self._source = source
        self._parser = parser
        self._head = parser.head
        self._dtype = dtype
        self._row_labels: list[str] = []  # as the last scan found them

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
        self._row_labels = []
        for rows in source.context.in_order(self._parser.parse, chunk_loaders(source, first.start)):
            _report(rows, line, reading.findings)
            shape = (height + len(rows.row_lines), width)
            done += rows.size
            if total is None and done > limits.SLACK_BYTES + limits.ENTRY_BYTES * shape[0] * width:
                raise InputError(f"{done:,} bytes of text hold only {shape[0]:,} rows", rule=Rule.LIMIT)
            source.context.progress("reading", done, total)
            self._row_labels += rows.labels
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
    if rows.rounded_lines:
        places = [Place(line=first_line + line) for line in rows.rounded_lines[:PLACES_KEPT]]
        findings.warn(Rule.INTEGER_ROUNDED, "an integer is too long for float64, and is rounded", places, len(places))


def _dtype(head: Head, asked: str | None) -> DType:
    if asked == "float128" or "complex" in (asked or ""):
        raise UsageError(f"a table cannot be read as {asked}", hint="--dtype changes the type after reading")
    cells = head.first_numbers()
    are_integers = all(re.fullmatch(r"[+-]?[0-9]{1,19}", cell) for cell in cells)
    would_round = are_integers and 2**53 < max((abs(int(cell)) for cell in cells), default=0) <= 2**63
    return np.dtype(asked or ("int64" if would_round else "float64"))


def _decimal_mark(head: Head) -> str:
    cells = head.first_numbers()
    with_comma = [cell for cell in cells if "," in cell and lenient.real(cell.replace(",", "."))]
    if not with_comma or sum("." in cell for cell in cells) > len(with_comma):
        return "."
    if all(re.fullmatch(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}", cell) for cell in with_comma):
        hint = "save the numbers with a decimal point, and without grouping"
        message = f"the comma in {with_comma[0]} could mark decimals or thousands"
        raise InputError(message, rule=Rule.INVALID_ENTRY, hint=hint)
    return ","


def _state_assumptions(head: Head, findings: Findings, *, is_guessed: bool, may_skip: bool) -> None:
    if head.titles:
        findings.note("assumed", f"{counted(len(head.titles), 'line')} of text above the table, ignored")
    if not head.sample:
        return
    first = head.sample[0]
    has_numbered_top = first.cells[-head.width :] == list(map(str, range(head.width))) and head.width > 1
    # Above labelled rows, "id,2019,2020" is as likely a header as a row.
    could_be_header = has_numbered_top or head.has_row_labels
    if may_skip and not head.header and could_be_header and len(head.sample) > 1:
        hint = f"pass --input-skip {first.place.number} if it is a header"
        findings.alert("assumed", f"line {first.place.number} is read as a row of values", hint=hint)
    if is_guessed and head.header and head.has_row_labels and head.width in _EDGE_ROLES:
        has_indices = all(lenient.whole(cell) is not None for line in head.sample for cell in line.cells[1:3])
        if has_indices and not is_word(first.cells[0]):
            options = f"--from edges --input-skip {head.header.place.number} --input-columns {_EDGE_ROLES[head.width]}"
            findings.alert("assumed", "read as a dense table with labels", hint=f"pass {options} if it lists edges")
