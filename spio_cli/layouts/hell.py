"""HELL, spGPU's hacked ELL: rows in hacks of `hack_size`, each hack an ELL as wide as its longest row."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError
from spio_cli.core.findings import Findings
from spio_cli.core.integers import ceil_div
from spio_cli.core.rules import Rule
from spio_cli.layouts.shared import slices
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types
from spio_cli.layouts.shared.scanning import Entries, Reading, first_places, in_array
from spio_cli.layouts.shared.validation import require_parameter, require_size
from spio_cli.matrix import derive
from spio_cli.matrix.band import Shape, index_dtype
from spio_cli.matrix.matrix import Matrix

_WARP = 32
_SORTING_BYTES_A_ROW = 32


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Hell(Layout):
    """With `row_order`, stored row i is row `row_order[i]` of the matrix. Neither it nor the offsets add `base`."""

    name = "hell"
    hack_size: int
    hack_offsets: Array
    row_lengths: Array
    indices: Array
    values: Array
    row_order: Array | None = None


def plan(matrix: Matrix, types: Types, *, hack_size: int, reorder_rows: bool) -> Plan:
    rows, cols = matrix.shape
    if reorder_rows:
        _require_room_to_sort(matrix)
        lengths = [band.lengths() for band in matrix.bands(outline=True)]
        widths = np.sort(np.concatenate([np.empty(0, np.int64), *lengths]))[::-hack_size]
        slots = hack_size * int(widths.sum())
    else:
        slots = slices.total_slots(matrix, hack_size)
    index = types.index_for(matrix.shape, max(rows, cols) if reorder_rows else cols)
    arrays = {
        "hack_offsets": ArraySpec(types.pointer_for(matrix.shape, slots), ceil_div(rows, hack_size)),
        "row_lengths": ArraySpec(index, rows),
        "indices": ArraySpec(index, slots),
        "values": ArraySpec(types.value, slots),
    }
    if reorder_rows:
        arrays["row_order"] = ArraySpec(index, rows)

    def pieces() -> Iterator[Piece]:
        source = matrix
        order = np.argsort(-_row_lengths(matrix), kind="stable") if reorder_rows else None
        if order is not None:
            yield Piece("row_order", 0, order.astype(index))
            if not matrix.in_memory:
                source = _with_rows_in(order, matrix)
                order = None
        for piece in slices.slice_pieces(source, hack_size, base=types.base, index=index, row_order=order):
            name = "hack_offsets" if piece.array == "offsets" else piece.array
            yield Piece(name, piece.start, piece.data.astype(arrays[name].dtype, copy=False))

    return Plan("hell", matrix.shape, types.base, matrix.nnz, arrays, pieces, {"hack_size": hack_size})


def _require_room_to_sort(matrix: Matrix) -> None:
    rows = matrix.shape[0]
    matrix.context.budget.require_extent(rows, matrix.nnz, "rows")
    matrix.context.budget.require(_SORTING_BYTES_A_ROW * rows, "--reorder-rows")


def _row_lengths(matrix: Matrix) -> Array:
    lengths = [band.lengths() for band in matrix.covering_bands(outline=True)]
    return np.concatenate([np.empty(0, np.int64), *lengths])


def _with_rows_in(order: Array, matrix: Matrix) -> Matrix:
    new_row = np.empty(len(order), index_dtype(*matrix.shape))
    new_row[order] = np.arange(len(order))
    return derive.moved(matrix, lambda entries: entries._replace(rows=new_row[entries.rows]), matrix.shape)


def scan(hell: Hell, reading: Reading) -> Iterator[Entries]:
    rows = hell.shape[0]
    require_parameter("hack_size", hell.hack_size, 1)
    if hell.hack_size % _WARP:
        raise InputError(f"the hack size {hell.hack_size} is no multiple of {_WARP}", rule=Rule.INVALID_HEADER)
    require_size("hack_offsets", hell.hack_offsets, ceil_div(rows, hell.hack_size))
    require_size("row_lengths", hell.row_lengths, rows)
    order = None if hell.row_order is None else _checked_order(hell.row_order, hell.shape, reading.findings)
    parts = slices.scan_slices(
        hell,
        reading,
        height=hell.hack_size,
        offsets=slices.Offsets("hack_offsets", hell.hack_offsets, base=0),
        indices=hell.indices,
        values=hell.values,
        lengths=hell.row_lengths,
    )
    for part in parts:
        if order is not None:
            entries = part.data.triplets()
            part = part._replace(data=entries._replace(rows=order[entries.rows]))
        yield part


def _checked_order(stored: Array, shape: Shape, findings: Findings) -> Array | None:
    rows = shape[0]
    require_size("row_order", stored, rows)
    order = stored[:].astype(np.int64)
    is_outside = (order < 0) | (order >= rows)
    order[is_outside] = rows
    first_use = np.empty(rows + 1, np.int64)
    first_use[order[::-1]] = np.arange(rows)[::-1]
    is_repeat = first_use[order] != np.arange(rows)
    if len(bad := np.flatnonzero(is_outside | is_repeat)):
        message = "the row order is no permutation: a row is out of range or comes twice"
        findings.fail(Rule.INVALID_ROW_ORDER, message, first_places(bad, in_array("row_order")), len(bad))
        return None
    return order.astype(index_dtype(*shape))
