"""The body of a Matrix Market file, coordinate or array."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.formats.matrix_market.header import Preamble, read_preamble
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.codecs.text.lines.entry_lines import Form, read_entries, value_fields
from spio_cli.codecs.text.lines.line_cursor import Passage
from spio_cli.codecs.text.lines.word_entries import as_declared
from spio_cli.codecs.text.lines.words import Syntax
from spio_cli.codecs.text.tables.columns import as_told
from spio_cli.core.arrays import DType
from spio_cli.core.errors import Place, UsageError
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.scanning import Entries, Reading, through
from spio_cli.matrix.band import Triplets, index_dtype
from spio_cli.matrix.values import is_not_fill

_DTYPES = {"real": "float64", "integer": "int64", "complex": "complex128", "pattern": "bool"}
_SYNTAX = Syntax(comments=b"%", separator=" ")


def objects(
    source: Source, findings: Findings, *, input_base: int | None, input_columns: str | None, input_dtype: str | None
) -> list[StoredObject | Extra]:
    source = plain_text(source, findings)
    preamble = read_preamble(source, findings)
    banner = preamble.banner
    header = Header(
        layout="dense" if banner.is_array else "coo",
        shape=preamble.shape,
        dtype=_dtype(preamble, input_dtype),
        stored=preamble.lines,
        base=1 if input_base is None else input_base,
        symmetry=banner.symmetry,
        parameters={"order": "column"} if banner.is_array else {},
        is_vector=banner.is_vector or (banner.is_array and preamble.shape[1] == 1 and banner.symmetry == "general"),
    )
    form = _form(preamble, header, input_columns)
    left_out = [
        Extra(f"column {at + 1}", "column") for at in range(form.width) if at not in (*form.indices, *form.values)
    ]
    return [StoredObject(header, partial(_scan, source, preamble, form), comments=preamble.comments), *left_out]


def _dtype(preamble: Preamble, asked: str | None) -> DType:
    field = preamble.banner.field

    def suits(name: str | None) -> bool:
        if name is None or name == "float128" or field == "pattern":
            return False
        return ("complex" in name) == (field == "complex")

    if asked and not suits(asked):
        raise UsageError(f"a {field} matrix cannot be read as {asked}", hint="--dtype changes the type after reading")
    declared = preamble.dtype if suits(preamble.dtype) else _DTYPES[field]
    return np.dtype(asked or declared)


def _form(preamble: Preamble, header: Header, told_columns: str | None) -> Form:
    """The first data line shows whether commas, or a pattern's needless ones, run through the file."""
    banner = preamble.banner
    indices = 0 if banner.is_array else 1 if banner.is_vector else 2
    fields = indices + value_fields(header.dtype)
    first = preamble.first_data.raw.partition(b"%")[0] if preamble.first_data else b""
    cells = first.rstrip(b", \t").split(b",")
    has_commas = b"," in first and len(cells) >= fields and all(len(cell.split()) == 1 for cell in cells)
    width = len(cells if has_commas else first.split())
    if banner.field == "pattern" and width == fields + 1:
        fields += 1
    form = Form(
        _SYNTAX._replace(separator=",") if has_commas and (fields > 1 or len(cells) == 1) else _SYNTAX,
        shape=preamble.shape,
        dtype=header.dtype,
        base=header.base,
        indices=tuple(range(indices)),
        values=tuple(range(indices, fields)),
        is_strict=True,
    )
    if not (told_columns and first):
        return form
    told = as_told(told_columns, width)
    if indices != 2 or len(told.picked) != indices + value_fields(header.dtype):
        raise UsageError(
            f"--input-columns {told_columns} does not suit the banner", hint="name the columns that it declares"
        )
    return form._replace(indices=told.picked[:2], values=told.picked[2:], width=told.width)


def _scan(source: Source, preamble: Preamble, form: Form, reading: Reading) -> Iterator[Entries]:
    findings = reading.findings
    size_line = preamble.size_line
    first = [Place(line=preamble.first_data.number)] if preamble.first_data else []
    if form.syntax.separator == ",":
        findings.warn(Rule.COMMAS, "fields are separated by commas", first, preamble.lines)
    if form.dtype.kind == "b" and form.values:
        message = "the matrix is a pattern, but its entries carry the value 1"
        findings.warn(Rule.PATTERN_WITH_VALUES, message, first, preamble.lines)
    parts = read_entries(Passage(source, size_line.end, size_line.number + 1), form, findings)
    found = 0
    for part in as_declared(parts, preamble.lines, size_line.number, findings):
        yield _positioned(part, found, preamble) if preamble.banner.is_array else part
        found += part.data.nnz


def _positioned(part: Entries, before: int, preamble: Preamble) -> Entries:
    """An array's values, which go down each column in turn: from the diagonal, if one triangle is stored."""
    values = part.data.values
    size = preamble.shape[0]
    kept = np.flatnonzero(is_not_fill(values))
    if preamble.banner.symmetry == "general":
        cols, rows = np.divmod(kept + before, size)
    else:
        skipped = preamble.banner.symmetry == "skew"
        # The columns reached so far, which on average are at least half as tall as the matrix.
        reached = min(size, (before + len(values)) * 2 // max(size - 1, 1) + 2)
        heights = size - skipped - np.arange(reached)
        ends = np.cumsum(heights)
        cols = np.searchsorted(ends, kept + before, "right")
        rows = size - (ends[cols] - kept - before)
    index = index_dtype(*preamble.shape)
    return Entries(Triplets(rows.astype(index), cols.astype(index), values[kept]), through(kept, part.locate))
