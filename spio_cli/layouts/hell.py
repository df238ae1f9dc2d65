"""HELL, spGPU's hacked ELL: rows in hacks of `hack_size`, each hack an ELL as wide as its longest row."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError
from spio_cli.core.findings import Findings
from spio_cli.core.options import LayoutOptions
from spio_cli.layouts.ell import Ell
from spio_cli.layouts.row_bands import RowBands
from spio_cli.layouts.shared import grid, slices
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types
from spio_cli.layouts.shared.reading import Entries, Reading, first_places, in_array, require_parameter, require_size
from spio_cli.matrix.band import index_dtype

DEFAULT_HACK_SIZE = 32


@dataclass(frozen=True, kw_only=True, eq=False)
class Hell(Layout):
    """With `row_order`, stored row i is row `row_order[i]` of the matrix. Neither it nor the offsets add `base`."""

    name = "hell"
    hack_size: int
    hack_offsets: Array
    row_lengths: Array
    indices: Array
    values: Array
    row_order: Array | None = None


def plan(matrix: RowBands, options: LayoutOptions, types: Types) -> Plan:
    rows, height = matrix.shape[0], options.hack_size or DEFAULT_HACK_SIZE
    if options.reorder_rows:
        slots = height * int(np.sort(_row_lengths(matrix))[::-height].sum())
    else:
        slots = height * slices.total_width(matrix, height)
    index = types.index_for(matrix.shape, max(matrix.shape) if options.reorder_rows else matrix.shape[1])
    pointer = types.pointer_for(matrix.shape, slots)

    def pieces() -> Iterator[Piece]:
        order = np.argsort(-_row_lengths(matrix), kind="stable") if options.reorder_rows else None
        for name, start, data in slices.slice_pieces(
            _rows(matrix, height, order), height, matrix.window, types.base, index
        ):
            name = "hack_offsets" if name == "offsets" else name
            yield Piece(name, start, data.astype(arrays[name].dtype, copy=False))
        if order is not None:
            yield Piece("row_order", 0, order.astype(index))

    arrays = {
        "hack_offsets": ArraySpec(pointer, -(-rows // height)),
        "row_lengths": ArraySpec(index, rows),
        "indices": ArraySpec(index, slots),
        "values": ArraySpec(types.value, slots),
    } | ({"row_order": ArraySpec(index, rows)} if options.reorder_rows else {})
    return Plan("hell", matrix.shape, types.base, matrix.nnz, {"hack_size": height}, arrays, pieces)


def _row_lengths(matrix: RowBands) -> Array:
    matrix.budget.require_extent(matrix.shape[0], matrix.nnz, "rows")
    matrix.budget.require(32 * matrix.shape[0], "--reorder-rows")
    return np.concatenate([np.empty(0, np.int64), *(band.lengths() for band in matrix.blocks(outline=True))])


def _rows(matrix: RowBands, height: int, order: Array | None) -> Iterator[tuple[int, grid.Rows]]:
    """The rows in stored order. In memory they are read where they lie, in the input's ELL or in the band."""
    if not matrix.in_memory:
        if order is not None:
            place = np.empty(len(order), index_dtype(*matrix.shape))
            place[order] = np.arange(len(order))
            matrix = matrix.rearranged(lambda entries: entries._replace(rows=place[entries.rows]), matrix.shape)
        return slices.rows_of(matrix, height)
    if order is None and not isinstance(matrix.as_stored, Ell):
        return slices.rows_of(matrix, height)
    rows = grid.Rows.of(matrix.whole())
    if isinstance(ell := matrix.as_stored, Ell):
        starts, pitch = np.arange(matrix.shape[0], dtype=np.int64), ell.pitch or matrix.shape[0]
        rows = grid.Rows(starts, rows.lengths, pitch, ell.indices, ell.values, ell.base)
    if order is not None:
        rows = rows._replace(starts=rows.starts[order], lengths=rows.lengths[order])
    return iter([(0, rows)])


def scan(hell: Hell, reading: Reading) -> Iterator[Entries]:
    rows, height = hell.shape[0], hell.hack_size
    require_parameter("hack_size", height, 1)
    if height % 32:
        raise InputError(f"the hack size {height} is no multiple of 32", rule="invalid_header")
    require_size("hack_offsets", hell.hack_offsets, -(-rows // height))
    require_size("row_lengths", hell.row_lengths, rows)
    order = None if hell.row_order is None else _checked_order(hell, hell.row_order, reading.findings)
    stored = (hell.indices, hell.values, hell.row_lengths)
    for part in slices.scan_slices(hell, height, "hack_offsets", hell.hack_offsets, 0, *stored, reading):
        if order is not None:
            entries = part.data.triplets()
            part = part._replace(data=entries._replace(rows=order[entries.rows]))
        yield part


def _checked_order(hell: Hell, stored: Array, findings: Findings) -> Array | None:
    rows = hell.shape[0]
    require_size("row_order", stored, rows)
    order = stored[:].astype(np.int64)
    outside = (order < 0) | (order >= rows)
    first_use = np.empty(rows + 1, np.int64)
    order[outside] = rows
    first_use[order[::-1]] = np.arange(rows)[::-1]
    if len(bad := np.flatnonzero(outside | (first_use[order] != np.arange(rows)))):
        message = "the row order is no permutation: a row is out of range or comes twice"
        findings.fail("invalid_row_order", message, first_places(bad, in_array("row_order")), len(bad))
        return None
    return order.astype(index_dtype(*hell.shape))
