"""Blocked ELL: every block row padded to `width` square blocks, with index -1 for padding.

rocSPARSE numbers block k of block row i `k * block_rows + i` in both arrays. cuSPARSE goes row by row: its indices
are a row-major (block rows × width) table, and its values a row-major (rows × width · block size) one.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, UsageError
from spio_cli.core.options import LayoutOptions
from spio_cli.layouts.row_bands import RowBands
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.blocks import Block, block_entries, count_blocks, fill_blocks
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types
from spio_cli.layouts.shared.reading import (
    Entries,
    Reading,
    check_order,
    checked_indices,
    in_array,
    report_padding,
    require_parameter,
    require_size,
    through,
)
from spio_cli.matrix.band import is_not_fill, prefix_sums


@dataclass(frozen=True, kw_only=True, eq=False)
class Bell(Layout):
    name = "bell"
    block_size: int
    width: int
    order: str = "row"
    dialect: str = "rocsparse"
    indices: Array
    values: Array


def plan(matrix: RowBands, options: LayoutOptions, types: Types) -> Plan:
    block, by_rows = Block.asked(options), options.dialect == "cusparse"
    if block.rows != block.cols:
        raise UsageError("Blocked ELL has square blocks", hint=f"try --block {block.rows}x{block.rows}")
    if by_rows and block.order != "row":
        raise UsageError("cuSPARSE's Blocked ELL has row order only", hint="leave out --order")
    side, shape, (down, across) = block.rows, block.padded(matrix.shape), block.counts(matrix.shape)
    width = max((int(count_blocks(band, block).max()) for band in matrix.blocks(side)), default=0)
    index = types.index_for(shape, across)

    def pieces() -> Iterator[Piece]:
        starts, step = (np.arange(down) * width, 1) if by_rows else (np.arange(down), down)
        indices, values = fill_blocks(matrix.whole(), block, starts, step, down * width, types.base, index)
        yield Piece("indices", 0, indices)
        yield Piece("values", 0, values.reshape(down, width, side, side).swapaxes(1, 2).ravel() if by_rows else values)

    arrays = {"indices": ArraySpec(index, down * width), "values": ArraySpec(types.value, down * width * block.size)}
    dialect = "cusparse" if by_rows else "rocsparse"
    parameters = {"block_size": side, "width": width, "order": block.order, "dialect": dialect}
    return Plan("bell", shape, types.base, matrix.nnz, parameters, arrays, pieces)


def scan(bell: Bell, reading: Reading) -> Iterator[Entries]:
    side, width, findings = bell.block_size, bell.width, reading.findings
    block = Block(side, side, bell.order)
    block.require_tiling(bell.shape)
    require_parameter("width", width, 0)
    if bell.dialect not in ("rocsparse", "cusparse"):
        raise InputError(f"the dialect {bell.dialect!r} is unknown", rule="invalid_header")
    down, across = block.counts(bell.shape)
    require_size("indices", bell.indices, down * width)
    require_size("values", bell.values, down * width * block.size)
    if not len(bell.indices):
        return

    # Where each block, and each value of it, is stored: both by block row first.
    blocks: Array = np.arange(len(bell.indices))
    slots: Array = np.arange(len(bell.values))
    if bell.dialect == "cusparse":
        blocks, slots = blocks.reshape(down, width), slots.reshape(down, side, width, side).swapaxes(1, 2)
    else:
        blocks, slots = blocks.reshape(width, down).T, slots.reshape(width, down, side, side).swapaxes(0, 1)
    stored, values = bell.indices[:][blocks], bell.values[:]
    used = stored != -1
    locate = through(blocks[used], in_array("indices"))
    indices = checked_indices(stored[used], bell.base, across, bell.shape, findings, locate)
    check_order(prefix_sums(used.sum(axis=1)), indices, findings, locate, blocks=True)
    if findings.thorough:
        late, padding = blocks[:, 1:][used[:, 1:] & ~used[:, :-1]], slots[~used].ravel()
        report_padding(late, "a block comes after padding in its row", findings, in_array("indices"))
        filled = padding[is_not_fill(values[padding])]
        report_padding(filled, "a padding block holds a value other than 0", findings, in_array("values"))
    positions = slots[used].ravel()
    entries, kept = block_entries(np.nonzero(used)[0], indices, values[positions], block, bell.shape)
    yield Entries(entries, through(positions[kept], in_array("values")))
