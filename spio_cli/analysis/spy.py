"""The entries counted in a grid of fixed size, from which every spy plot is drawn."""

from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.layouts.row_bands import RowBands
from spio_cli.matrix.band import Band
from spio_cli.native import threads
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.analysis.survey_kernels")

SIDE = 480


class Spy(NamedTuple):
    shape: tuple[int, int]
    counts: Array  # a cell for each position of a small matrix, and SIDE a side at most

    def densities(self, height: int, width: int) -> Array:
        """The share of positions that hold an entry, in a grid no finer than the counts."""
        counts, areas = self.counts, np.full(self.counts.shape, self.shape[0] * self.shape[1] / self.counts.size)
        for axis, side in enumerate((height, width)):
            starts = np.unique(np.arange(side) * counts.shape[axis] // side)
            counts, areas = np.add.reduceat(counts, starts, axis), np.add.reduceat(areas, starts, axis)
        return np.minimum(counts / areas, 1)


def spy(matrix: RowBands) -> Spy | None:
    if 0 in matrix.shape:
        return None
    (rows, cols), (height, width) = matrix.shape, (min(side, SIDE) for side in matrix.shape)

    def count(band: Band) -> tuple[int, Array]:
        row_cells = np.minimum(((band.row_ids() + 0.5) * (height / rows)).astype(np.int64), height - 1)
        top = int(row_cells[0])
        cells = np.zeros((row_cells[-1] + 1 - top, width), np.int64)
        kernels.count_cells(row_cells - top, band.pointers, band.indices, band.height, width / cols, width, cells)
        return top, cells

    counts, bands = np.zeros((height, width), np.int64), (band for band in matrix.small_bands(1 << 19) if band.nnz)
    for top, cells in threads.in_order(count, bands, matrix.budget.chunks_in_flight):
        counts[top : top + len(cells)] += cells
    return Spy(matrix.shape, counts)
