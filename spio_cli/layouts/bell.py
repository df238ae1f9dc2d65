"""Blocked ELL: every block row padded to `width` square blocks, with index -1 for padding.

Before version 5, rocSPARSE numbered block k of block row i `k * block_rows + i` in both arrays.
cuSPARSE and later rocSPARSE go row by row: their indices are a row-major (block rows × width) table, and
their values a row-major (rows × width · block size) one.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, UsageError
from spio_cli.core.rules import Rule
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.blocks import Block, block_entries, count_blocks, fill_blocks
from spio_cli.layouts.shared.grid import PADDING_INDEX
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types
from spio_cli.layouts.shared.scanning import Entries, Reading, in_array, through
from spio_cli.layouts.shared.validation import (
    check_order,
    checked_indices,
    report_padding,
    require_parameter,
    require_size,
)
from spio_cli.matrix.band import Shape, prefix_sums
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.values import is_not_fill


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Bell(Layout):
    name = "bell"
    block_size: int
    width: int
    order: str = "row"
    dialect: str = "rocsparse"
    indices: Array
    values: Array


def plan(matrix: Matrix, types: Types, *, block: Shape, order: str) -> Plan:
    side = block[0]
    # Only the old form has another order, so asking for that is asking for it.
    is_by_rows = types.dialect == "cusparse" or (types.dialect is None and order == "row")
    if block[1] != side:
        raise UsageError("Blocked ELL has square blocks", hint=f"try --block {side}x{side}")
    if is_by_rows and order != "row":
        raise UsageError(
            "cuSPARSE's Blocked ELL has row order only", hint="leave out --order; --dialect rocsparse has both"
        )
    threads = matrix.context.threads
    square = Block(side, side, order)
    shape = square.padded(matrix.shape)
    down, across = square.counts(matrix.shape)
    width = max((int(count_blocks(band, square, threads).max()) for band in matrix.covering_bands(side)), default=0)
    index = types.index_for(shape, across)

    def pieces() -> Iterator[Piece]:
        indices, values = fill_blocks(
            matrix.whole(),
            square,
            threads,
            starts=np.arange(down) * (width if is_by_rows else 1),
            step=1 if is_by_rows else down,
            count=down * width,
            base=types.base,
            index=index,
        )
        if is_by_rows:
            values = values.reshape(down, width, side, side).swapaxes(1, 2).ravel()
        yield Piece("indices", 0, indices)
        yield Piece("values", 0, values)

    arrays = {"indices": ArraySpec(index, down * width), "values": ArraySpec(types.value, down * width * square.size)}
    dialect = "cusparse" if is_by_rows else "rocsparse"
    parameters = {"block_size": side, "width": width, "order": order, "dialect": dialect}
    return Plan("bell", shape, types.base, matrix.nnz, arrays, pieces, parameters)


def scan(bell: Bell, reading: Reading) -> Iterator[Entries]:
    findings = reading.findings
    block = Block(bell.block_size, bell.block_size, bell.order)
    block.require_tiling(bell.shape)
    require_parameter("width", bell.width, 0)
    if bell.dialect not in ("rocsparse", "cusparse"):
        raise InputError(f"the dialect {bell.dialect!r} is unknown", rule=Rule.INVALID_HEADER)
    down, across = block.counts(bell.shape)
    require_size("indices", bell.indices, down * bell.width)
    require_size("values", bell.values, down * bell.width * block.size)
    if not len(bell.indices):
        return
    index_slots, value_slots = _slots(bell, down)
    stored = bell.indices[:][index_slots]
    values = bell.values[:]
    is_used = stored != PADDING_INDEX
    locate = through(index_slots[is_used], in_array("indices"))
    indices = checked_indices(stored[is_used], bell.base, across, bell.shape, findings, locate)
    check_order(prefix_sums(is_used.sum(axis=1)), indices, findings, locate, blocks=True)
    if findings.thorough:
        late = index_slots[:, 1:][is_used[:, 1:] & ~is_used[:, :-1]]
        report_padding(late, "a block comes after padding in its row", findings, in_array("indices"))
        padding = value_slots[~is_used].ravel()
        filled = padding[is_not_fill(values[padding])]
        report_padding(filled, "a padding block holds a value other than 0", findings, in_array("values"))
    positions = value_slots[is_used].ravel()
    entries, kept = block_entries(np.nonzero(is_used)[0], indices, values[positions], block, bell.shape)
    yield Entries(entries, through(positions[kept], in_array("values")))


def _slots(bell: Bell, down: int) -> tuple[Array, Array]:
    """Where each block's index, and each of its values, is stored: both by block row first."""
    side = bell.block_size
    indices = np.arange(len(bell.indices))
    values = np.arange(len(bell.values))
    if bell.dialect == "cusparse":
        return indices.reshape(down, bell.width), values.reshape(down, side, bell.width, side).swapaxes(1, 2)
    return indices.reshape(bell.width, down).T, values.reshape(bell.width, down, side, side).swapaxes(0, 1)
