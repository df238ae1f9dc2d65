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


def plan(matrix: Matrix, types: Types, *, hack_size: int, reorder_rows: bool, sort_window: int | None) -> Plan:
    rows, cols = matrix.shape
    is_sorted = reorder_rows or sort_window is not None
    if is_sorted:
        _require_room_to_sort(matrix, "--reorder-rows" if reorder_rows else "--sort-window")
        lengths = _row_lengths(matrix)
        slots = hack_size * int(slices.slice_widths(lengths[_longest_first(lengths, sort_window)], hack_size).sum())
    else:
        slots = slices.total_slots(matrix, hack_size)
    index = types.index_for(matrix.shape, max(rows, cols) if is_sorted else cols)
    arrays = {
        "hack_offsets": ArraySpec(types.pointer_for(matrix.shape, slots), ceil_div(rows, hack_size)),
        "row_lengths": ArraySpec(index, rows),
        "indices": ArraySpec(index, slots),
        "values": ArraySpec(types.value, slots),
    }
    if is_sorted:
        arrays["row_order"] = ArraySpec(index, rows)

    def pieces() -> Iterator[Piece]:
        source = matrix
        order = _longest_first(_row_lengths(matrix), sort_window) if is_sorted else None
        if order is not None:
            yield Piece("row_order", 0, order.astype(index))
            if not matrix.in_memory:
                source = _with_rows_in(order, matrix)
                order = None
        for piece in slices.slice_pieces(source, hack_size, base=types.base, index=index, row_order=order):
            name = "hack_offsets" if piece.array == "offsets" else piece.array
            yield Piece(name, piece.start, piece.data.astype(arrays[name].dtype, copy=False))

    return Plan("hell", matrix.shape, types.base, matrix.nnz, arrays, pieces, {"hack_size": hack_size})


def _longest_first(lengths: Array, window: int | None) -> Array:
    """The rows by falling length, inside each window if there is one. Rows of one length keep their order."""
    longest = int(lengths.max(initial=0))
    keys = (longest - lengths).astype(np.min_scalar_type(longest))  # NumPy sorts narrow keys in linear time
    if window is None or window >= len(keys):
        return np.argsort(keys, kind="stable")
    whole = len(keys) - len(keys) % window
    windows = np.argsort(keys[:whole].reshape(-1, window), kind="stable")
    windows += np.arange(0, whole, window)[:, None]
    return np.concatenate([windows.ravel(), whole + np.argsort(keys[whole:], kind="stable")])


def _require_room_to_sort(matrix: Matrix, flag: str) -> None:
    rows = matrix.shape[0]
    matrix.context.budget.require_extent(rows, matrix.nnz, "rows")
    matrix.context.budget.require(_SORTING_BYTES_A_ROW * rows, flag)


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
