"""The lower or the upper triangle, with the diagonal. No symmetry survives."""

import numpy as np

from spio_cli.matrix import derive
from spio_cli.matrix.matrix import Matrix


def one_triangle(matrix: Matrix, triangle: str) -> Matrix:
    is_inside = np.less_equal if triangle == "lower" else np.greater_equal
    return derive.edited(matrix, lambda band: band.select(is_inside(band.indices, band.entry_rows())))
