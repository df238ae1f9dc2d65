"""The entries counted in a grid of fixed size, from which every spy plot is drawn."""

from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.analysis.survey_kernels")

SIDE = 480
_BAND_ENTRIES = 1 << 19


class Spy(NamedTuple):
    shape: tuple[int, int]
    counts: Array  # a cell for each position of a small matrix, and SIDE a side at most

    def densities(self, height: int, width: int) -> Array:
        """The share of positions that hold an entry, in a grid no finer than the counts."""
        rows, cols = self.shape
        counts = self.counts
        areas = np.full(counts.shape, rows * cols / counts.size)
        for axis, side in enumerate((height, width)):
            starts = np.unique(np.arange(side) * counts.shape[axis] // side)
            counts = np.add.reduceat(counts, starts, axis)
            areas = np.add.reduceat(areas, starts, axis)
        return np.minimum(counts / areas, 1)


def spy(matrix: Matrix) -> Spy | None:
    if 0 in matrix.shape:
        return None
    rows, cols = matrix.shape
    height = min(rows, SIDE)
    width = min(cols, SIDE)

    def count(band: Band) -> tuple[int, Array]:
        centres = (band.row_ids() + 0.5) * (height / rows)
        row_cells = np.minimum(centres.astype(np.int64), height - 1)
        top = int(row_cells[0])
        cells = np.zeros((row_cells[-1] + 1 - top, width), np.int64)
        kernels.count_cells(
            row_cells=row_cells - top,
            pointers=band.pointers,
            indices=band.indices,
            height=band.height,
            scale=width / cols,
            width=width,
            cells=cells,
        )
        return top, cells

    counts = np.zeros((height, width), np.int64)
    bands = (band for band in matrix.small_bands(_BAND_ENTRIES) if band.nnz)
    for top, cells in matrix.context.in_order(count, bands):
        counts[top : top + len(cells)] += cells
    return Spy(shape=matrix.shape, counts=counts)
