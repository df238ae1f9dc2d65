"""The entries gathered in a grid of bounded size, from which every spy plot is drawn."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from spio_cli.analysis.rows import magnitudes
from spio_cli.core.arrays import Array
from spio_cli.matrix.band import Band, Shape
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.analysis.survey_kernels")

SIDE = 480
_BAND_ENTRIES = 1 << 19

# What a cell holds, as bits. A complex value has the sign of its real part.
POSITIVE = 1
NEGATIVE = 2
INFINITE = 4
NAN = 8


class Cells(NamedTuple):
    """Some neighbouring rows of the grid. `kinds` and `largest` stay zero unless the values were looked at."""

    top: int
    counts: Array
    kinds: Array
    largest: Array  # the greatest finite magnitude
    filled_rows: Array  # for each row of cells, how many rows of the matrix have an entry


class Spy(NamedTuple):
    rows: range  # the part of the matrix that it shows
    cols: range
    shade: str
    counts: Array  # a cell for each position of a small matrix, and SIDE a side at most
    kinds: Array
    largest: Array
    densities: Array  # the share of a cell's positions that hold an entry
    has_empty_row: Array  # for each row of cells

    @property
    def shape(self) -> Shape:
        return len(self.rows), len(self.cols)

    def resampled(self, height: int, width: int) -> "Spy":
        """On another grid. Cells are merged to make it coarser, and repeated to make it finer."""
        own_height, own_width = self.counts.shape
        row_starts = np.arange(height) * own_height // height
        col_starts = np.arange(width) * own_width // width

        def merged(operation: np.ufunc, cells: Array) -> Array:
            return operation.reduceat(operation.reduceat(cells, row_starts, axis=0), col_starts, axis=1)

        return self._replace(
            counts=merged(np.add, self.counts),
            kinds=merged(np.bitwise_or, self.kinds),
            largest=merged(np.maximum, self.largest),
            densities=merged(np.add, self.densities) / merged(np.add, np.ones(self.counts.shape)),
            has_empty_row=np.logical_or.reduceat(self.has_empty_row, row_starts),
        )

    def no_finer_than(self, side: int) -> "Spy":
        height, width = self.counts.shape
        return self.resampled(min(height, side), min(width, side))


class Raster:
    """Cells over a rectangle of a matrix. `cells_of` may run on any thread."""

    def __init__(self, rows: range, cols: range, shade: str, *, reads_values: bool) -> None:
        self._rows = rows
        self._cols = cols
        self._shade = shade
        self._reads_values = reads_values or shade != "density"
        self._height = min(len(rows), SIDE)
        self._width = min(len(cols), SIDE)

    def cells_of(self, band: Band) -> Cells:
        """The band has entries, and all lie in the rectangle."""
        row_cells = _cells_along(self._rows, band.row_ids(), self._height)
        top = int(row_cells[0])
        row_cells -= top
        cells = self._blank(top, height=int(row_cells[-1]) + 1)
        kernels.count_cells(
            row_cells=row_cells,
            pointers=band.pointers,
            indices=band.indices - self._cols.start if self._cols.start else band.indices,
            height=band.height,
            scale=self._width / len(self._cols),
            width=self._width,
            cells=cells.counts,
        )
        lengths = band.lengths()
        cells.filled_rows[:] = np.bincount(row_cells[lengths > 0], minlength=len(cells.counts))
        if self._reads_values:
            places = np.repeat(row_cells * self._width, lengths) + _cells_along(self._cols, band.indices, self._width)
            _note_values(band.values, places, cells)
        return cells

    def spy_of(self, parts: Iterable[Cells], *, marks_empty_rows: bool) -> Spy:
        whole = self._blank(0, self._height)
        for part in parts:
            lines = slice(part.top, part.top + len(part.counts))
            whole.counts[lines] += part.counts
            whole.kinds[lines] |= part.kinds
            whole.largest[lines] = np.maximum(whole.largest[lines], part.largest)
            whole.filled_rows[lines] += part.filled_rows
        heights = _cell_sizes(len(self._rows), self._height)
        widths = _cell_sizes(len(self._cols), self._width)
        return Spy(
            rows=self._rows,
            cols=self._cols,
            shade=self._shade,
            counts=whole.counts,
            kinds=whole.kinds,
            largest=whole.largest,
            densities=np.minimum(whole.counts / np.outer(heights, widths), 1),
            has_empty_row=(whole.filled_rows < heights) & marks_empty_rows,
        )

    def _blank(self, top: int, height: int) -> Cells:
        shape = (height, self._width)
        return Cells(
            top=top,
            counts=np.zeros(shape, np.int64),
            kinds=np.zeros(shape, np.uint8),
            largest=np.zeros(shape),
            filled_rows=np.zeros(height, np.int64),
        )


def spy(matrix: Matrix, shade: str, *, is_finite: bool) -> Spy | None:
    rows, cols = matrix.shape
    return _gathered(matrix, matrix.small_bands(_BAND_ENTRIES), range(rows), range(cols), shade, is_finite=is_finite)


def zoomed(matrix: Matrix, shade: str, rows: range, cols: range) -> Spy | None:
    def inside(band: Band) -> Band:
        part = band.part(band.rows_below(rows.start), band.rows_below(rows.stop))
        return part.select((part.indices >= cols.start) & (part.indices < cols.stop))

    return _gathered(matrix, map(inside, matrix.small_bands(_BAND_ENTRIES)), rows, cols, shade, is_finite=False)


def _gathered(
    matrix: Matrix, bands: Iterable[Band], rows: range, cols: range, shade: str, *, is_finite: bool
) -> Spy | None:
    if not (rows and cols):
        return None
    grid = Raster(rows, cols, shade, reads_values=not is_finite)
    parts = matrix.context.in_order(grid.cells_of, (band for band in bands if band.nnz))
    # A row that is empty only between these columns is no empty row.
    return grid.spy_of(parts, marks_empty_rows=len(cols) == matrix.shape[1] > 1)


def _cells_along(extent: range, indices: Array, cells: int) -> Array:
    """An index belongs to the cell that holds its centre."""
    centres = (indices - extent.start + 0.5) * (cells / len(extent))
    return np.minimum(centres.astype(np.int64), cells - 1)


def _cell_sizes(length: int, cells: int) -> Array:
    """How many indices `_cells_along` puts into each cell."""
    scale = cells / length
    boundaries = np.arange(cells + 1)
    firsts = np.round(boundaries / scale - 0.5)
    firsts += (firsts + 0.5) * scale < boundaries
    return np.diff(firsts)


def _note_values(values: Array, places: Array, cells: Cells) -> None:
    sizes = magnitudes(values)
    is_finite = np.isfinite(sizes)
    is_nan = np.isnan(values)
    masks = {
        POSITIVE: is_finite & (values.real > 0),
        NEGATIVE: is_finite & (values.real < 0),
        INFINITE: ~is_finite & ~is_nan,
        NAN: is_nan,
    }
    for kind, mask in masks.items():
        cells.kinds.reshape(-1)[places[mask]] |= kind
    np.maximum.at(cells.largest.reshape(-1), places, np.where(is_finite, sizes, 0))
