"""DIA: the occupied diagonals, whole. Row i of diagonal d is at `d * rows + i`, and its offset is column − row."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.options import LayoutOptions
from spio_cli.layouts.row_bands import RowBands
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types
from spio_cli.layouts.shared.reading import (
    Entries,
    Reading,
    check_order,
    first_places,
    in_array,
    report_padding,
    require_size,
    through,
    windows,
)
from spio_cli.matrix.band import Band, Triplets, index_dtype, is_not_fill
from spio_cli.native import threads
from spio_cli.native.kernels import Kernels, as_bits

kernels = Kernels("spio_cli.layouts.shared.filled_kernels")

_occupied: WeakKeyDictionary[RowBands, Array] = WeakKeyDictionary()


@dataclass(frozen=True, kw_only=True, eq=False)
class Dia(Layout):
    name = "dia"
    offsets: Array
    values: Array


def occupied_diagonals(matrix: RowBands) -> Array:
    """Their offsets, ascending. `info` needs them twice, so they are remembered while the matrix lives."""
    if matrix not in _occupied:
        _occupied[matrix] = _find_diagonals(matrix)
    return _occupied[matrix]


def _find_diagonals(matrix: RowBands) -> Array:
    rows, cols = matrix.shape
    if rows + cols > 16 * matrix.nnz:
        found = np.empty(0, np.int64)
        for band in matrix.bands():
            found = np.union1d(found, band.indices - band.entry_rows())
        return found
    matrix.budget.require(rows + cols, "marking the diagonals")
    marks = np.zeros(rows + cols, bool)

    def mark(band: Band, row_ids: Array, first: int, last: int) -> None:
        kernels.mark_diagonals(row_ids, band.pointers, band.indices, first, last, -rows, marks)

    for band in matrix.bands():
        threads.run(partial(mark, band, band.row_ids()), band.spans())
    return np.flatnonzero(marks) - rows


def plan(matrix: RowBands, options: LayoutOptions, types: Types) -> Plan:
    rows, offsets = matrix.shape[0], occupied_diagonals(matrix)
    index = types.index_for(matrix.shape, max(matrix.shape))

    def pieces() -> Iterator[Piece]:
        yield Piece("offsets", 0, offsets.astype(index))
        if matrix.nnz:
            band, values = matrix.whole(), np.zeros(len(offsets) * rows, matrix.dtype)
            source, target = (
                (band.pointers, band.indices, as_bits(band.values)),
                (offsets, len(offsets), as_bits(values)),
            )
            threads.run(lambda *span: kernels.fill_diagonals(*source, *span, rows, *target), band.spans())
            yield Piece("values", 0, values)

    arrays = {"offsets": ArraySpec(index, len(offsets)), "values": ArraySpec(types.value, len(offsets) * rows)}
    return Plan("dia", matrix.shape, types.base, matrix.nnz, {}, arrays, pieces)


def scan(dia: Dia, reading: Reading) -> Iterator[Entries]:
    (rows, cols), findings, index = dia.shape, reading.findings, index_dtype(*dia.shape)
    require_size("values", dia.values, len(dia.offsets) * rows)
    offsets = dia.offsets[:].astype(np.int64)
    if len(bad := np.flatnonzero((offsets <= -rows) | (offsets >= cols))):
        message = f"diagonal {offsets[bad[0]]} lies outside the matrix"
        findings.fail("invalid_index", message, first_places(bad, in_array("offsets")), len(bad))
        return
    check_order(np.array([0, len(offsets)]), offsets, findings, in_array("offsets"), blocks=True)
    for start, stop in windows(len(dia.values), reading.limit):
        values, locate = dia.values[start:stop], in_array("values", start)
        kept = np.flatnonzero(is_not_fill(values))
        diagonals, entry_rows = np.divmod(kept + start, rows)
        entry_cols = entry_rows + offsets[diagonals]
        inside = (entry_cols >= 0) & (entry_cols < cols)
        if findings.thorough:
            report_padding(kept[~inside], "a slot outside the matrix holds a value other than 0", findings, locate)
        entries = Triplets(entry_rows.astype(index), entry_cols.astype(index), values[kept])
        yield Entries(entries.select(inside), through(kept[inside], locate))
