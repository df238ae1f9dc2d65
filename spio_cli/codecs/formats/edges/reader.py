"""Read an edge list on the threaded parser, and state all that had to be assumed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spio_cli.codecs import registry
from spio_cli.codecs.formats.edges import columns, dialects, rewriting
from spio_cli.codecs.formats.edges.table import Table, is_data, read_table
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.text import body, lenient
from spio_cli.codecs.text.encoding import plain_text
from spio_cli.codecs.text.form import INTEGER, REAL, Form
from spio_cli.core import limits
from spio_cli.core.arrays import DType
from spio_cli.core.errors import InputError, Place, UsageError
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.core.units import counted, entries
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.scanning import Entries, Extent, Reading
from spio_cli.layouts.shared.validation import require_shape
from spio_cli.matrix.band import Shape, Triplets, index_dtype

_MEANINGS = ("the row", "the column", "the value", "its imaginary part")


def recognise(source: Source) -> bool:
    source = plain_text(source)
    if b"\0" in source.read(0, 1024):
        return False
    table = read_table(source)
    named = registry.for_path(source.name)
    is_named_so = named and named.last_resort
    if any(map(dialects.is_own, table.comments)) or (is_named_so and (table.titles or table.sample)):
        return True
    # Most lines must be data, and a title counts as a quarter of a line.
    data_lines = sum(is_data(row.cells) for row in table.sample)
    return 2 * data_lines > len(table.sample) + len(table.titles) // 4


class _Told(NamedTuple):
    """What the reading options say."""

    base: int | None
    dtype: str | None
    dialect: str | None
    shape: Shape | str | None


def objects(
    source: Source,
    findings: Findings,
    *,
    input_base: int | None,
    input_dtype: str | None,
    input_dialect: str | None,
    input_shape: Shape | str | None,
) -> list[StoredObject]:
    told = _Told(base=input_base, dtype=input_dtype, dialect=input_dialect, shape=input_shape)
    reader = _Reader(plain_text(source, findings), told)
    return [StoredObject(reader.header, reader.scan, comments=reader.comments)]


class _Reader:
    def __init__(self, source: Source, told: _Told) -> None:
        table = read_table(source)
        known = dialects.known(table, told.dialect)
        if known.has_size_line:
            table = table._replace(sample=table.sample[1:])
        self._source = source
        self._table = table
        self._known = known
        self._shape = told.shape or known.shape
        self._is_base_assumed = told.base is None and known.base is None
        asked = told.dtype or known.dtype
        if not table.sample:
            self._require_shape_alone()
            self._columns = columns.Columns(picked=(0, 1), width=2)
        else:
            is_complex = "complex" in asked if asked else known.is_complex
            self._columns = columns.choose(table, is_complex)
        self._point = _decimal_mark(table, self._columns.picked[2:])
        shape = None if self._shape is None or isinstance(self._shape, str) else (self._shape[0], self._shape[1])
        require_shape(shape or (0, 0))
        has_zero = any("0" in row.cells[:2] for row in table.sample)
        usual_base = int(known.has_size_line and not has_zero) if known.base is None else known.base
        names, names_line = columns.header_of(table)
        names_are_last_comment = names and not names_line
        comments = table.comments[:-1] if names_are_last_comment else table.comments
        self.header = Header(
            layout="coo",
            shape=shape,
            dtype=self._dtype(told.dtype, known.dtype),
            stored=known.entries if known.is_binding else None,
            base=usual_base if told.base is None else told.base,
            symmetry=known.symmetry,
            triangle=known.triangle,
        )
        self.comments = [comment for comment in comments if not dialects.is_own(comment)]

    def _require_shape_alone(self) -> None:
        titles = self._table.titles
        if len(titles) > 1:
            hint = "each line must start with two whole numbers; ids that are names have to be numbered first"
            place = Place(line=titles[1].line.number)
            excerpt = (titles[1].text, 0)
            raise InputError("no line holds an entry", rule=Rule.INVALID_ENTRY, place=place, excerpt=excerpt, hint=hint)
        if not isinstance(self._shape, tuple | list):
            hint = "if the matrix is empty, give its shape with --input-shape RxC"
            raise InputError("the file holds no entries", rule=Rule.TRUNCATED, hint=hint)

    def _dtype(self, asked: str | None, declared: str | None) -> DType:
        picked = self._columns.picked[2:]
        sample = self._table.sample
        found = ("bool", "float64", "complex128")[len(picked)]
        is_unsuited = asked and sample and (not picked or ("complex" in asked) != (len(picked) == 2))
        if asked == "float128" or is_unsuited:
            message = f"lines with {counted(len(picked), 'number')} for a value cannot be read as {asked}"
            raise UsageError(message, hint="--dtype changes the type after reading")
        if declared and sample and len(picked) != {"bool": 0, "complex128": 2}.get(declared, 1):
            place = Place(line=sample[0].line.number)
            raise InputError(
                "the columns do not suit the dtype in spio's comment", rule=Rule.INVALID_HEADER, place=place
            )
        cells = [row.cells[k] for row in sample for k in picked if k < len(row.cells)]
        is_integer = found == "float64" and all(re.fullmatch(r"[+-]?[0-9]{1,19}", cell) for cell in cells)
        if is_integer and 2**53 < max((abs(int(cell)) for cell in cells), default=0) < 2**63:
            found = "int64"  # a double would round them
        return np.dtype(asked or declared or found)

    def scan(self, reading: Reading) -> Iterator[Entries]:
        header = self.header
        findings = reading.findings
        is_sized = header.shape is not None
        count = 0
        reach = (0, 0)
        has_zero = False
        self._state_assumptions(findings)
        shape = header.shape or reach
        for part in self._parts(header.shape, findings):
            rows, cols, _ = part.data.triplets()
            if self._is_base_assumed and not has_zero:
                has_zero = not (rows.all() and cols.all())
            if not is_sized:
                reach = (max(reach[0], int(rows.max()) + 1), max(reach[1], int(cols.max()) + 1))
                shape = reach if self._shape == "fit" and header.symmetry == "general" else (max(reach),) * 2
                index = index_dtype(*reach)
                rows = rows.astype(index, copy=False)
                cols = cols.astype(index, copy=False)
            count += len(rows)
            yield Entries(
                Triplets(rows, cols, body.narrowed(part, header.dtype)), part.locate, Extent(shape, stored=count)
            )
        self._check_count(count, findings)
        if self._is_base_assumed and count:
            _state_base(header.base, has_zero, findings)
        if not is_sized and self._shape is None:
            message = f"the matrix is taken to be square, {max(reach):,} × {max(reach):,}, by its largest index"
            findings.note("assumed", message, hint="--input-shape takes RxC, or fit for the largest of each column")

    def _parts(self, shape: tuple[int, int] | None, findings: Findings) -> Iterator[Entries]:
        table = self._table
        if not table.sample:
            return iter(())
        source = self._source
        first = table.sample[0].line
        offset = first.start
        separator = table.separator
        picked = self._columns.picked
        has_rest = self._columns.width > len(picked)
        are_leading = picked == tuple(range(len(picked)))
        # The parser takes a run of tabs for one, so an empty cell would let an ignored column slip into its place.
        could_slip = has_rest and separator == "\t"
        if not are_leading or self._point == separator or could_slip:
            source = rewriting.rewritten(source, offset, separator, picked)
            offset = 0
            separator = rewriting.SEPARATOR
        header = self.header
        rows, cols = shape or (limits.DIMENSION, limits.DIMENSION)
        form = Form(
            index_fields=2,
            value_fields=len(picked) - 2,
            kind=INTEGER if header.dtype.kind == "i" else REAL,
            base=header.base,
            rows=rows,
            cols=cols,
            separator=0 if separator in " \t" else ord(separator),
            point=ord(self._point),
            quotes=True,
            ignores_rest=has_rest,
            other_comment=ord("#"),
        )
        warnings = body.WARNINGS | body.ROUNDING
        is_own = any(map(dialects.is_own, table.comments))
        return body.parse_body(source, offset, first.number, form, findings, warnings, needs_last_newline=is_own)

    def _state_assumptions(self, findings: Findings) -> None:
        names, line = columns.header_of(self._table)
        if titles := [row for row in self._table.titles if row is not line]:
            lines = counted(len(titles), "line")
            findings.note("assumed", f"{lines} of text above the data, from line {titles[0].line.number}, ignored")
        picked = self._columns.picked
        if line and self._table.sample and not all(columns.role_of(names[k]) for k in picked):
            readings = [f"{names[k]!r} is read as {meaning}" for k, meaning in zip(picked, _MEANINGS, strict=False)]
            findings.note("assumed", ", ".join(readings))
        if self._columns.remark:
            findings.note("assumed", self._columns.remark)
        if self._point == ",":
            findings.note("assumed", "commas in values are read as decimal marks")
        if self._known.is_undirected and self.header.symmetry == "general":
            message = "the graph is undirected, and each edge is read in the direction listed"
            findings.note("assumed", message, hint="--input-dialect undirected adds the other direction")

    def _check_count(self, count: int, findings: Findings) -> None:
        declared = self._known.entries
        if declared is None or declared == count or findings.damaged:
            return
        message = f"the header declares {entries(declared)}, and there are {count:,}"
        if self._known.is_binding:
            hint = "the file may be cut short; if lines were added or removed on purpose, correct the header"
            findings.fail(Rule.TRUNCATED if count < declared else Rule.COUNT_MISMATCH, message, hint=hint)
        else:
            findings.warn(Rule.COUNT_MISMATCH, message)


def _state_base(base: int, has_zero: bool, findings: Findings) -> None:
    message = f"indices are taken to count from {base}"
    if base == 1:
        findings.note("assumed", message, hint="--input-base 0 counts from 0")
    elif has_zero:
        findings.note("assumed", message)
    else:
        findings.note("assumed", f"{message}, though none is 0", hint="--input-base 1 counts from 1")


def _decimal_mark(table: Table, value_columns: tuple[int, ...]) -> str:
    cells = [(row, row.cells[k]) for row in table.sample for k in value_columns if k < len(row.cells)]
    with_comma = [(row, cell) for row, cell in cells if "," in cell and lenient.real(cell.replace(",", "."))]
    if not with_comma or sum("." in cell for _, cell in cells) > len(with_comma):
        return "."
    if all(re.fullmatch(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}", cell) for _, cell in with_comma):
        row, cell = with_comma[0]
        raise InputError(
            f"the comma in {cell} could mark decimals or thousands",
            rule=Rule.INVALID_ENTRY,
            place=Place(line=row.line.number),
            hint="save the numbers with a decimal point, and without grouping",
        )
    return ","
