"""The body of a Matrix Market file, coordinate or array."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from spio_cli.codecs.formats.matrix_market.header import Preamble, read_preamble
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.text.lines import body, lenient
from spio_cli.codecs.text.lines import form as marks
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.codecs.text.lines.form import INTEGER, ONE, REAL, Form
from spio_cli.codecs.text.numbers.characters import COMMA
from spio_cli.core.arrays import DType
from spio_cli.core.errors import Place, UsageError
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.core.units import entries
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.scanning import Entries, Reading, through
from spio_cli.matrix.band import Triplets, index_dtype
from spio_cli.matrix.values import is_not_fill

_DTYPES = {"real": "float64", "integer": "int64", "complex": "complex128", "pattern": "bool"}
_WARNINGS = body.WARNINGS | {
    marks.FLOAT_INTEGER: (Rule.INTEGER_AS_FLOAT, "an integer is written as a floating-point number"),
    marks.SEPARATED: (Rule.COMMAS, "fields are separated by commas"),
    marks.WITH_ONE: (Rule.PATTERN_WITH_VALUES, "the matrix is a pattern, but its entries carry the value 1"),
}
_THOROUGH_WARNINGS = _WARNINGS | {
    marks.COMMENT: (Rule.COMMENT_IN_BODY, "a comment comes after the size line"),
    marks.SPELLING: (Rule.NUMBER_SPELLING, "a number is spelt in a way that C's strtod may not read"),
}


def objects(
    source: Source, findings: Findings, *, input_base: int | None, input_dtype: str | None
) -> list[StoredObject]:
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
    return [StoredObject(header, partial(_scan, source, preamble, header), comments=preamble.comments)]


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


def _form(preamble: Preamble, header: Header, dtype: DType) -> Form:
    """The first data line shows whether commas, or a pattern's needless ones, run through the file."""
    banner = preamble.banner
    if banner.is_array:
        index_fields = 0
    elif banner.is_vector:
        index_fields = 1
    else:
        index_fields = 2
    value_fields = {"pattern": 0, "complex": 2}.get(banner.field, 1)
    rows, cols = preamble.shape
    kind = INTEGER if dtype.kind == "i" else REAL
    form = Form(index_fields=index_fields, value_fields=value_fields, kind=kind, base=header.base, rows=rows, cols=cols)
    if preamble.first_data:
        fields, found = lenient.split(lenient.decoded(preamble.first_data.raw), form)
        if found & marks.SEPARATED:
            form = form._replace(separator=COMMA)
        if not value_fields and len(fields) == index_fields + 1:
            form = form._replace(value_fields=1, kind=ONE)
    return form


def _scan(source: Source, preamble: Preamble, header: Header, reading: Reading) -> Iterator[Entries]:
    findings = reading.findings
    declared = preamble.lines
    size_line = preamble.size_line
    dtype = header.dtype
    warnings = _THOROUGH_WARNINGS if findings.thorough else _WARNINGS
    if preamble.banner.field == "integer":
        warnings = warnings | body.ROUNDING
    form = _form(preamble, header, dtype)
    found = 0
    for part in body.parse_body(source, size_line.end, size_line.number + 1, form, findings, warnings):
        assert isinstance(part.data, Triplets)
        if found + part.data.nnz > declared:
            message = f"there are more than the {entries(declared)} that line {size_line.number} declares"
            findings.fail(Rule.COUNT_MISMATCH, message, [part.locate(declared - found)], hint="correct the size line")
            return
        part = part._replace(data=part.data._replace(values=body.narrowed(part, dtype)))
        yield _positioned(part, found, preamble) if preamble.banner.is_array else part
        found += part.data.nnz
    if found < declared and not findings.damaged:
        message = f"{entries(declared)} declared, but only {found:,} found"
        findings.fail(Rule.TRUNCATED, message, [Place(line=size_line.number)], hint="the file may be cut short")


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
