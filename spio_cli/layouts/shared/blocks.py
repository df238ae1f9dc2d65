"""Dense blocks, as BSR, BSC and Blocked ELL have them: counting, filling, and reading entries back out."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import InputError
from spio_cli.core.integers import ceil_div, round_up
from spio_cli.core.rules import Rule
from spio_cli.layouts.shared.validation import require_order, require_parameter
from spio_cli.matrix import derive
from spio_cli.matrix.band import Band, Shape, Triplets, index_dtype, is_hypersparse
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.sorting.outline import Outline
from spio_cli.matrix.values import is_not_fill
from spio_cli.native.kernels import Kernels, as_bits
from spio_cli.native.threads import Threads

kernels = Kernels("spio_cli.layouts.shared.filled_kernels")


class Block(NamedTuple):
    rows: int
    cols: int
    order: str

    @property
    def size(self) -> int:
        return self.rows * self.cols

    @property
    def parameters(self) -> dict[str, Any]:
        """As BSR and BSC name them."""
        return {"block_rows": self.rows, "block_cols": self.cols, "order": self.order}

    def transposed(self) -> "Block":
        return Block(rows=self.cols, cols=self.rows, order="column" if self.order == "row" else "row")

    def counts(self, shape: Shape) -> Shape:
        """How many blocks cover the shape, down and across."""
        return ceil_div(shape[0], self.rows), ceil_div(shape[1], self.cols)

    def padded(self, shape: Shape) -> Shape:
        return round_up(shape[0], self.rows), round_up(shape[1], self.cols)

    def require_tiling(self, shape: Shape) -> None:
        require_parameter("block height", self.rows, 1)
        require_parameter("block width", self.cols, 1)
        require_order(self.order)
        if self.padded(shape) != shape:
            message = f"{self.rows} × {self.cols} blocks do not divide the shape {shape[0]} × {shape[1]}"
            raise InputError(message, rule=Rule.INVALID_HEADER)


def count_blocks(band: Band, block: Block, threads: Threads) -> Array:
    """The number of occupied blocks in each block row."""
    counts = np.empty(ceil_div(band.height, block.rows), np.int64)

    def count(first: int, last: int) -> None:
        kernels.count_blocks(first=first, last=last, counts=counts, **_walk(band, block))

    threads.split(count, len(counts), band.nnz)
    return counts


def bands_with_blocks(matrix: Matrix, height: int, most_rows: int | None = None) -> Iterator[Band]:
    """Bands for counting blocks of this height. Where rows far outnumber entries, empty block rows are left out."""
    matrix.context.budget.require_extent(matrix.shape[0], matrix.nnz, "rows")
    if is_hypersparse(matrix.shape[0], matrix.nnz):
        matrix = _without_empty_block_rows(matrix, height)
    return matrix.covering_bands(height, most_rows=most_rows)


def _without_empty_block_rows(matrix: Matrix, height: int) -> Matrix:
    bands = [band.occupied_rows() // height for band in matrix.bands(outline=True)]
    occupied = np.unique(np.concatenate([np.empty(0, np.int64), *bands]))

    def squeezed(band: Band) -> Band:
        outline = Outline.of_rows(band)
        block_rows, lanes = np.divmod(outline.ids, height)
        rows = np.searchsorted(occupied, block_rows) * height + lanes
        return outline._replace(ids=rows).band(band.indices, band.values)

    shape = (len(occupied) * height, matrix.shape[1])
    return derive.rebuilt(matrix, (squeezed(band) for band in matrix.bands() if band.nnz), shape=shape)


def total_blocks(matrix: Matrix, block: Block) -> int:
    bands = bands_with_blocks(matrix, block.rows)
    return sum(int(count_blocks(band, block, matrix.context.threads).sum()) for band in bands)


def fill_blocks(
    band: Band, block: Block, threads: Threads, *, starts: Array, step: int, count: int, base: int, index: DType
) -> tuple[Array, Array]:
    """Indices and values of `count` blocks; block k of block row i is number `starts[i] + k * step`."""
    indices = np.full(count, -1).astype(index)
    values = np.zeros(count * block.size, band.values.dtype)
    is_by_rows = block.order == "row"

    def fill(first: int, last: int) -> None:
        kernels.fill_blocks(
            values=as_bits(band.values),
            first=first,
            last=last,
            starts=starts,
            step=step,
            row_step=block.cols if is_by_rows else 1,
            col_step=1 if is_by_rows else block.rows,
            base=base,
            out_indices=indices,
            out_values=as_bits(values),
            **_walk(band, block),
        )

    threads.split(fill, len(starts), band.nnz)
    return indices, values


def _walk(band: Band, block: Block) -> dict[str, Any]:
    """The arguments with which one thread's kernel goes through the blocks of a band."""
    return {
        "pointers": band.pointers,
        "indices": band.indices,
        "rows": band.height,
        "block_rows": block.rows,
        "block_cols": block.cols,
        "cursors": np.empty(min(block.rows, band.height), np.int64),
    }


def block_entries(
    block_rows: Array, block_cols: Array, values: Array, block: Block, shape: Shape
) -> tuple[Triplets, Array]:
    """The entries of blocks with these coordinates, and their positions in `values`."""
    kept = np.flatnonzero(is_not_fill(values))
    index = index_dtype(*shape)
    if not len(kept):
        return Triplets(np.empty(0, index), np.empty(0, index), values[:0]), kept
    number, inner = np.divmod(kept, block.size)
    if block.order == "row":
        down, across = np.divmod(inner, block.cols)
    else:
        across, down = np.divmod(inner, block.rows)
    rows = block_rows[number] * block.rows + down
    cols = block_cols[number] * block.cols + across
    return Triplets(rows.astype(index), cols.astype(index), values[kept]), kept
