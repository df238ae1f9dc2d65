"""BSR: CSR over dense blocks, each stored by rows or by columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.blocks import Block, block_entries, count_blocks, fill_blocks, total_blocks
from spio_cli.layouts.shared.compressed import scan_compressed
from spio_cli.layouts.shared.plan import SLOTS_AT_ONCE, ArraySpec, Piece, Plan, Types, shifted
from spio_cli.layouts.shared.scanning import Entries, Reading, in_array, through
from spio_cli.layouts.shared.validation import require_size
from spio_cli.matrix.band import Band, Shape, prefix_sums
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.threads import ALONE, Threads


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Bsr(Layout):
    """`shape` counts scalars; pointers and indices count blocks."""

    name = "bsr"
    block_rows: int
    block_cols: int
    order: str = "row"
    pointers: Array
    indices: Array
    values: Array

    def _in_scipy(self, sparse: Any) -> Any:
        if self.order == "row":
            blocks = self.values.reshape(-1, self.block_rows, self.block_cols)
        else:
            blocks = self.values.reshape(-1, self.block_cols, self.block_rows).mT
        return sparse.bsr_array((blocks, self._from_zero(self.indices), self._from_zero(self.pointers)), self.shape)


def plan(matrix: Matrix, types: Types, *, block: Shape, order: str) -> Plan:
    return plan_blocks(matrix, types, Block(*block, order))


def plan_blocks(matrix: Matrix, types: Types, block: Block) -> Plan:
    context = matrix.context
    base = types.base
    shape = block.padded(matrix.shape)
    down, across = block.counts(matrix.shape)
    count = total_blocks(matrix, block)
    index = types.index_for(shape, across)
    pointer = types.pointer_for(shape, count + base)

    def in_blocks(band: Band, threads: Threads) -> Band:
        """Its rows and pointers count blocks, and each index has a block of values."""
        pointers = prefix_sums(count_blocks(band, block, threads))
        indices, values = fill_blocks(
            band, block, threads, starts=pointers[:-1], step=1, count=int(pointers[-1]), base=base, index=index
        )
        return Band(band.first_row // block.rows, pointers, indices, values)

    def pieces(at_once: bool = False) -> Iterator[Piece]:
        if at_once:
            bands: Iterable[Band] = [in_blocks(matrix.whole(), context.threads)]
        else:
            most_rows = SLOTS_AT_ONCE * matrix.shape[0] // max(count * block.size, down, 1)
            bands = context.in_order(partial(in_blocks, threads=ALONE), matrix.covering_bands(block.rows, most_rows))
        done = 0
        yield Piece("pointers", 0, np.full(1, base, pointer))
        for band in bands:
            yield Piece("pointers", band.first_row + 1, shifted(band.pointers[1:], done + base, pointer))
            yield Piece("indices", done, band.indices)
            yield Piece("values", done * block.size, band.values)
            done += band.nnz

    arrays = {
        "pointers": ArraySpec(pointer, down + 1),
        "indices": ArraySpec(index, count),
        "values": ArraySpec(types.value, count * block.size),
    }
    fewest_pieces = partial(pieces, at_once=True)
    return Plan("bsr", shape, base, matrix.nnz, arrays, pieces, block.parameters, fewest_pieces=fewest_pieces)


def scan(bsr: Bsr, reading: Reading) -> Iterator[Entries]:
    block = Block(bsr.block_rows, bsr.block_cols, bsr.order)
    block.require_tiling(bsr.shape)
    require_size("values", bsr.values, len(bsr.indices) * block.size)
    counts = block.counts(bsr.shape)
    for band, start in scan_compressed(
        bsr.pointers, bsr.indices, bsr.values, reading, shape=bsr.shape, base=bsr.base, block_counts=counts
    ):
        block_rows = np.repeat(band.row_ids(), band.lengths())
        entries, kept = block_entries(block_rows, band.indices, band.values, block, bsr.shape)
        yield Entries(entries, through(kept, in_array("values", start * block.size)))
