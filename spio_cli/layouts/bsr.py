"""BSR: CSR over dense blocks, each stored by rows or by columns."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.options import LayoutOptions
from spio_cli.layouts.row_bands import RowBands
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.blocks import Block, block_entries, count_blocks, fill_blocks, total_blocks
from spio_cli.layouts.shared.compressed import scan_runs
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types, shifted
from spio_cli.layouts.shared.reading import Entries, Reading, in_array, require_size, through
from spio_cli.matrix.band import prefix_sums


@dataclass(frozen=True, kw_only=True, eq=False)
class Bsr(Layout):
    """`shape` counts scalars; pointers and indices count blocks."""

    name = "bsr"
    block_rows: int
    block_cols: int
    order: str = "row"
    pointers: Array
    indices: Array
    values: Array


def plan(matrix: RowBands, options: LayoutOptions, types: Types) -> Plan:
    block, base = Block.asked(options), types.base
    shape, (down, across), count = block.padded(matrix.shape), block.counts(matrix.shape), total_blocks(matrix, block)
    index, pointer = types.index_for(shape, across), types.pointer_for(shape, count + base)

    def pieces() -> Iterator[Piece]:
        band = matrix.whole()
        pointers = prefix_sums(count_blocks(band, block))
        yield Piece("pointers", 0, shifted(pointers, base, pointer))
        indices, values = fill_blocks(band, block, pointers[:-1], 1, count, base, index)
        yield Piece("indices", 0, indices)
        yield Piece("values", 0, values)

    arrays = {
        "pointers": ArraySpec(pointer, down + 1),
        "indices": ArraySpec(index, count),
        "values": ArraySpec(types.value, count * block.size),
    }
    parameters = {"block_rows": block.rows, "block_cols": block.cols, "order": block.order}
    return Plan("bsr", shape, base, matrix.nnz, parameters, arrays, pieces)


def scan(bsr: Bsr, reading: Reading) -> Iterator[Entries]:
    block = Block(bsr.block_rows, bsr.block_cols, bsr.order)
    block.require_tiling(bsr.shape)
    require_size("values", bsr.values, len(bsr.indices) * block.size)
    reading = reading._replace(limit=max(reading.limit // block.size, 1))
    structure = (bsr.pointers, bsr.indices, block.counts(bsr.shape), bsr.shape, bsr.base)
    for first, pointers, indices, stored in scan_runs(*structure, reading, blocks=True):
        start = stored.start * block.size
        block_rows = np.repeat(np.arange(first, first + len(pointers) - 1), np.diff(pointers))
        entries, kept = block_entries(
            block_rows, indices, bsr.values[start : stored.stop * block.size], block, bsr.shape
        )
        yield Entries(entries, through(kept, in_array("values", start)))
