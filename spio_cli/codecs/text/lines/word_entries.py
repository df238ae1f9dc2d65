"""The ways in which words make entries that several formats share."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from spio_cli.codecs.text.lines.entry_lines import Form, numbers_as, plain_way, value_fields
from spio_cli.codecs.text.lines.line_cursor import Passage
from spio_cli.codecs.text.lines.parsing import Shortcut, parse_words
from spio_cli.codecs.text.lines.words import CUT_SHORT, Lines, Syntax, Words
from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.core.units import entries
from spio_cli.layouts.shared.scanning import Entries, Locate, Reading, through
from spio_cli.matrix.band import Shape, Triplets, index_dtype, owners
from spio_cli.matrix.values import is_not_fill


def triplets_of(rows: Array, cols: Array, values: Array, shape: Shape) -> Triplets:
    index = index_dtype(*shape)
    return Triplets(rows.astype(index), cols.astype(index), values)


def plain_coordinates(*, shape: Shape, dtype: DType, base: int, lead: str = "") -> Shortcut[Entries] | None:
    """For chunks with nothing but `row column value`. `lead` is a letter in front of each line."""
    return plain_way(Form.of(Syntax(), shape=shape, dtype=dtype, base=base, lead=lead))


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
    fields: list[Words] = [slice(field, None, step) for field in range(step)]
    return numbers_as(lines, fields, dtype), lines.locate(fields[0])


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
