"""The ways in which words make entries that several formats share."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from spio_cli.codecs.text.lines.chunk_parser import plain_entries
from spio_cli.codecs.text.lines.chunks import Chunk
from spio_cli.codecs.text.lines.form import INTEGER, REAL, Form
from spio_cli.codecs.text.lines.line_cursor import Passage
from spio_cli.codecs.text.lines.parsing import Shortcut, parse_words
from spio_cli.codecs.text.lines.words import CUT_SHORT, Counted, Lines, Syntax, Words
from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.core.units import entries
from spio_cli.layouts.shared.scanning import Entries, Locate, Reading, through
from spio_cli.matrix.band import Shape, Triplets, index_dtype, owners
from spio_cli.matrix.values import is_not_fill

_WIDE_TYPES = ("bool", "int64", "float64", "complex128")


def value_fields(dtype: DType) -> int:
    return {"b": 0, "c": 2}.get(dtype.kind, 1)


def triplets_of(rows: Array, cols: Array, values: Array, shape: Shape) -> Triplets:
    index = index_dtype(*shape)
    return Triplets(rows.astype(index), cols.astype(index), values)


def complex_values(real: Array, imaginary: Array) -> Array:
    """The parts are put side by side and not added up, which would spoil infinities and the sign of zero."""
    return np.stack([real, imaginary], axis=1).view(np.complex128).ravel()


def values_of(lines: Lines, fields: Sequence[Words], dtype: DType) -> Array:
    """A value from one field, or a complex one from two."""
    if dtype.kind == "i":
        values = lines.wholes(fields[0], "the value")
        narrow = values.astype(dtype)
        lines.require(fields[0], narrow == values, f"{{}} does not fit {dtype}")
        return narrow
    values = complex_values(*map(lines.reals, fields)) if dtype.kind == "c" else lines.reals(fields[0])
    with np.errstate(all="ignore"):
        return values.astype(dtype, copy=False)


def coordinates(lines: Lines, *, shape: Shape, dtype: DType, base: int) -> Entries:
    """Lines of `row column value`."""
    row_words, col_words, *fields = lines.columns(2 + value_fields(dtype))
    rows = lines.indices(row_words, "row", base=base, extent=shape[0])
    cols = lines.indices(col_words, "column", base=base, extent=shape[1])
    values = values_of(lines, fields, dtype) if fields else np.ones(len(rows), bool)
    return Entries(triplets_of(rows, cols, values, shape), lines.locate(row_words))


def plain_coordinates(*, shape: Shape, dtype: DType, base: int, lead: str = "") -> Shortcut[Entries] | None:
    """For chunks with nothing but `row column value`, which Matrix Market's kernel reads in one pass instead of two.

    `lead` is a letter in front of each line. Narrow types have no shortcut, since their values need a check.
    """
    if dtype.name not in _WIDE_TYPES:
        return None
    form = Form(
        index_fields=2,
        value_fields=value_fields(dtype),
        kind=INTEGER if dtype.kind == "i" else REAL,
        base=base,
        rows=shape[0],
        cols=shape[1],
        lead=ord(lead) if lead else 0,
    )
    words_a_line = len(lead) + form.index_fields + form.value_fields

    def shortcut(chunk: Chunk) -> tuple[Counted, Entries] | None:
        found = plain_entries(chunk, form)
        if found is None:
            return None
        counted = Counted(chunk, line_count=found.nnz, word_count=words_a_line * found.nnz)
        return counted, Entries(found, lambda entry: Place(line=counted.first_line + entry))

    return shortcut


def ranges(starts: Array, counts: Array, step: int = 1) -> Array:
    """For each start in turn, so many words from there on."""
    before = np.cumsum(counts) - counts
    return np.repeat(starts - step * before, counts) + np.arange(0, step * counts.sum(), step)


def rows_of_words(words: Array, pointers: Array) -> Array:
    """The row of each of these ascending words. `pointers` has the first word of each row, and then the end."""
    counts = np.diff(np.searchsorted(words, pointers))
    return owners(counts)


def without_fill(part: Entries) -> Entries:
    """A zero in a dense array is no entry."""
    kept = np.flatnonzero(is_not_fill(part.data.values))
    return Entries(part.data.triplets().select(kept), through(kept, part.locate), part.extent)


def dense_entries(values: Array, locate: Locate, *, before: int, shape: Shape, order: str = "row") -> Entries:
    """The values of a dense array that follow its first `before`."""
    by_rows = order == "row"
    slow, fast = np.divmod(np.arange(before, before + len(values)), max(shape[1] if by_rows else shape[0], 1))
    rows, cols = (slow, fast) if by_rows else (fast, slow)
    return without_fill(Entries(triplets_of(rows, cols, values, shape), locate))


def scan_dense(
    passage: Passage, reading: Reading, *, syntax: Syntax, shape: Shape, dtype: DType, order: str, on_a_line: int
) -> Iterator[Entries]:
    """A passage that holds every value of an array."""
    findings = reading.findings
    declared = shape[0] * shape[1]
    header = [Place(line=max(passage.first_line - 1, 1))]
    found = 0
    interpret = partial(_dense_values, dtype=dtype, on_a_line=on_a_line)
    for values, locate in parse_words(passage, syntax, interpret, findings):
        if found + len(values) > declared:
            message = f"there are more than the {declared:,} values that the header declares"
            findings.fail(Rule.COUNT_MISMATCH, message, [locate(declared - found)], hint="correct the header")
            return
        yield dense_entries(values, locate, before=found, shape=shape, order=order)
        found += len(values)
    if found < declared:
        findings.fail(Rule.TRUNCATED, f"{declared:,} values declared, but only {found:,} found", header, hint=CUT_SHORT)


def _dense_values(lines: Lines, *, dtype: DType, on_a_line: int) -> tuple[Array, Locate]:
    step = value_fields(dtype)
    lines.require_width(step * on_a_line)
    fields = [slice(field, None, step) for field in range(step)]
    return values_of(lines, fields, dtype), lines.locate(fields[0])


def as_declared(parts: Iterable[Entries], declared: int, line: int, findings: Findings) -> Iterator[Entries]:
    """The entries, which must be as many as that line says."""
    found = 0
    for part in parts:
        if found + part.data.nnz > declared:
            message = f"there are more than the {entries(declared)} that line {line} declares"
            findings.fail(Rule.COUNT_MISMATCH, message, [part.locate(declared - found)], hint=f"correct line {line}")
            return
        found += part.data.nnz
        yield part
    if found < declared and not findings.damaged:
        message = f"{entries(declared)} declared, but only {found:,} found"
        findings.fail(Rule.TRUNCATED, message, [Place(line=line)], hint=CUT_SHORT)
