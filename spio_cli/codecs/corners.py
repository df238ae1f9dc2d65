"""A format that records neither base nor shape shows them by stored zeros in the corners, as MATLAB's users do."""

from typing import NamedTuple

import numpy as np

from spio_cli.codecs.contract import Writing
from spio_cli.core.errors import RequestError
from spio_cli.core.units import counted
from spio_cli.matrix.band import Band, Shape
from spio_cli.matrix.matrix import Matrix


class Borders(NamedTuple):
    """Which of a matrix's outermost rows and columns have an entry."""

    top: bool
    bottom: bool
    left: bool
    right: bool

    def with_band(self, band: Band, shape: Shape) -> "Borders":
        if not band.nnz:
            return self
        occupied = band.occupied_rows()
        return Borders(
            top=self.top or bool(occupied[0] == 0),
            bottom=self.bottom or bool(occupied[-1] == shape[0] - 1),
            left=self.left or bool(band.indices.min() == 0),
            right=self.right or bool(band.indices.max() == shape[1] - 1),
        )


NO_BORDERS = Borders(top=False, bottom=False, left=False, right=False)


def borders_of(matrix: Matrix) -> Borders:
    """It takes a pass."""
    borders = NO_BORDERS
    for band in matrix.small_bands():
        borders = borders.with_band(band, matrix.shape)
    return borders


def require_corners(matrix: Matrix, format_name: str) -> None:
    rows, cols = matrix.shape
    if not (rows and cols):
        raise RequestError(f"{format_name} cannot show the shape {rows:,} × {cols:,}", hint="--to mtx or npz can")


class Corners(NamedTuple):
    """Which of the first and the last position need a zero."""

    first: bool
    last: bool

    @classmethod
    def added(cls, matrix: Matrix, writing: Writing, *, first: bool, last: bool) -> "Corners":
        """It tells the summary."""
        corners = cls(first and matrix.shape != (1, 1), last)
        if count := sum(corners):
            writing.remarks.append(f"{counted(count, 'zero')} added to fix the shape")
        return corners

    def within(self, band: Band, matrix: Matrix) -> Band:
        """The band with those that fall into it. It must list its empty rows too."""
        if self.first and band.first_row == 0:
            band = _with_zero(band, row=0, col=0, position=0)
        if self.last and band.end_row == matrix.shape[0]:
            band = _with_zero(band, row=band.height - 1, col=matrix.shape[1] - 1, position=band.nnz)
        return band


def _with_zero(band: Band, *, row: int, col: int, position: int) -> Band:
    return band._replace(
        pointers=band.pointers + (np.arange(band.height + 1) > row),
        indices=np.insert(band.indices, position, col),
        values=np.insert(band.values, position, 0),
    )
