"""Dense blocks, as BSR, BSC and Blocked ELL have them: counting, filling, and reading entries back out."""

from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import InputError
from spio_cli.core.options import LayoutOptions
from spio_cli.layouts.row_bands import RowBands
from spio_cli.layouts.shared.reading import require_order, require_parameter
from spio_cli.matrix.band import Band, Triplets, index_dtype, is_not_fill
from spio_cli.native import threads
from spio_cli.native.kernels import Kernels, as_bits

kernels = Kernels("spio_cli.layouts.shared.filled_kernels")

DEFAULT_BLOCK = (2, 2)


class Block(NamedTuple):
    rows: int
    cols: int
    order: str

    @classmethod
    def asked(cls, options: LayoutOptions) -> "Block":
        return cls(*(options.block or DEFAULT_BLOCK), options.order or "row")

    @property
    def size(self) -> int:
        return self.rows * self.cols

    def transposed(self) -> "Block":
        return Block(self.cols, self.rows, "column" if self.order == "row" else "row")

    def counts(self, shape: tuple[int, int]) -> tuple[int, int]:
        """How many blocks cover the shape, down and across."""
        return -(-shape[0] // self.rows), -(-shape[1] // self.cols)

    def padded(self, shape: tuple[int, int]) -> tuple[int, int]:
        down, across = self.counts(shape)
        return down * self.rows, across * self.cols

    def require_tiling(self, shape: tuple[int, int]) -> None:
        require_parameter("block height", self.rows, 1)
        require_parameter("block width", self.cols, 1)
        require_order(self.order)
        if self.padded(shape) != shape:
            message = f"{self.rows} × {self.cols} blocks do not divide the shape {shape[0]} × {shape[1]}"
            raise InputError(message, rule="invalid_header")


def count_blocks(band: Band, block: Block) -> Array:
    """The number of occupied blocks in each block row."""
    counts = np.empty(-(-band.height // block.rows), np.int64)

    def count(first: int, last: int) -> None:
        cursors = np.empty(min(block.rows, band.height), np.int64)
        kernels.count_blocks(band.pointers, band.indices, band.height, first, last, *block[:2], cursors, counts)

    threads.split(count, len(counts), band.nnz)
    return counts


def total_blocks(matrix: RowBands, block: Block) -> int:
    return sum(int(count_blocks(band, block).sum()) for band in matrix.blocks(block.rows))


def fill_blocks(
    band: Band, block: Block, starts: Array, step: int, count: int, base: int, index: DType
) -> tuple[Array, Array]:
    """Indices and values of `count` blocks; block k of block row i is number `starts[i] + k * step`."""
    indices, values = np.full(count, -1).astype(index), np.zeros(count * block.size, band.values.dtype)
    steps = (block.cols, 1) if block.order == "row" else (1, block.rows)

    def fill(first: int, last: int) -> None:
        source = (band.pointers, band.indices, as_bits(band.values), band.height)
        cursors = np.empty(min(block.rows, band.height), np.int64)
        kernels.fill_blocks(
            *source, first, last, *block[:2], cursors, starts, step, *steps, base, indices, as_bits(values)
        )

    threads.split(fill, len(starts), band.nnz)
    return indices, values


def block_entries(
    block_rows: Array, block_cols: Array, values: Array, block: Block, shape: tuple[int, int]
) -> tuple[Triplets, Array]:
    """The entries of blocks with these coordinates, and their positions in `values`."""
    kept, index = np.flatnonzero(is_not_fill(values)), index_dtype(*shape)
    if not len(kept):
        return Triplets(np.empty(0, index), np.empty(0, index), values[:0]), kept
    number, inner = np.divmod(kept, block.size)
    down, across = np.divmod(inner, block.cols) if block.order == "row" else np.divmod(inner, block.rows)[::-1]
    rows, cols = block_rows[number] * block.rows + down, block_cols[number] * block.cols + across
    return Triplets(rows.astype(index), cols.astype(index), values[kept]), kept
