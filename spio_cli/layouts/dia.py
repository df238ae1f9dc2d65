"""DIA: the occupied diagonals, whole. Row i of diagonal d is at `d * rows + i`, and its offset is column − row."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.rules import Rule
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types
from spio_cli.layouts.shared.scanning import Entries, Reading, first_places, in_array, stretches, through
from spio_cli.layouts.shared.validation import check_order, report_padding, require_size
from spio_cli.matrix.band import Band, Triplets, index_dtype
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.values import is_not_fill
from spio_cli.native.kernels import Kernels, as_bits
from spio_cli.native.threads import Threads

kernels = Kernels("spio_cli.layouts.shared.filled_kernels")

# With more diagonals than this for each entry, sorting the entries' offsets is cheaper than marking.
_MARKS_AN_ENTRY = 16


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Dia(Layout):
    name = "dia"
    offsets: Array
    values: Array


def occupied_diagonals(matrix: Matrix) -> Array:
    """Their offsets, ascending."""
    rows, cols = matrix.shape
    threads = matrix.context.threads
    if rows + cols > _MARKS_AN_ENTRY * matrix.nnz:
        found = np.empty(0, np.int64)
        for band in matrix.bands():
            found = np.union1d(found, band.indices - band.entry_rows())
        return found
    matrix.context.budget.require(rows + cols, "marking the diagonals")
    marks = np.zeros(rows + cols, bool)

    def mark(band: Band, row_ids: Array, first: int, last: int) -> None:
        kernels.mark_diagonals(
            row_ids=row_ids,
            pointers=band.pointers,
            indices=band.indices,
            first=first,
            last=last,
            lowest=-rows,
            marks=marks,
        )

    for band in matrix.bands():
        threads.run(partial(mark, band, band.row_ids()), band.spans(threads))
    return np.flatnonzero(marks) - rows


def plan(matrix: Matrix, types: Types) -> Plan:
    return plan_diagonals(matrix, types, occupied_diagonals(matrix))


def plan_diagonals(matrix: Matrix, types: Types, offsets: Array) -> Plan:
    """For a caller that knows the occupied diagonals already."""
    index = types.index_for(matrix.shape, max(matrix.shape))

    def pieces() -> Iterator[Piece]:
        yield Piece("offsets", 0, offsets.astype(index))
        if matrix.nnz:
            yield Piece("values", 0, _filled(matrix.whole(), offsets, matrix.context.threads))

    slots = len(offsets) * matrix.shape[0]
    arrays = {"offsets": ArraySpec(index, len(offsets)), "values": ArraySpec(types.value, slots)}
    return Plan("dia", matrix.shape, types.base, matrix.nnz, arrays, pieces)


def _filled(band: Band, offsets: Array, threads: Threads) -> Array:
    values = np.zeros(len(offsets) * band.height, band.values.dtype)

    def fill(first: int, last: int) -> None:
        kernels.fill_diagonals(
            pointers=band.pointers,
            indices=band.indices,
            values=as_bits(band.values),
            first=first,
            last=last,
            rows=band.height,
            offsets=offsets,
            count=len(offsets),
            out=as_bits(values),
        )

    threads.run(fill, band.spans(threads))
    return values


def scan(dia: Dia, reading: Reading) -> Iterator[Entries]:
    findings = reading.findings
    rows, cols = dia.shape
    index = index_dtype(rows, cols)
    require_size("values", dia.values, len(dia.offsets) * rows)
    offsets = dia.offsets[:].astype(np.int64)
    if len(bad := np.flatnonzero((offsets <= -rows) | (offsets >= cols))):
        message = f"diagonal {offsets[bad[0]]} lies outside the matrix"
        findings.fail(Rule.INVALID_INDEX, message, first_places(bad, in_array("offsets")), len(bad))
        return
    check_order(np.array([0, len(offsets)]), offsets, findings, in_array("offsets"), blocks=True)
    for start, stop in stretches(len(dia.values), reading.limit):
        values = dia.values[start:stop]
        locate = in_array("values", start)
        kept = np.flatnonzero(is_not_fill(values))
        diagonals, entry_rows = np.divmod(kept + start, rows)
        entry_cols = entry_rows + offsets[diagonals]
        is_inside = (entry_cols >= 0) & (entry_cols < cols)
        if findings.thorough:
            report_padding(kept[~is_inside], "a slot outside the matrix holds a value other than 0", findings, locate)
        entries = Triplets(entry_rows.astype(index), entry_cols.astype(index), values[kept])
        yield Entries(entries.select(is_inside), through(kept[is_inside], locate))
