"""The matrix without the rows or columns that have no entry. With `both`, a square one keeps each index in use."""

import numpy as np

from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.selecting import occupied, taken
from spio_cli.transforms.shared.effects import Reshaped, Selected


def without_empty(matrix: Matrix, drop_empty: str) -> Matrix | Reshaped:
    height, width = matrix.shape
    used_rows, used_cols = occupied(matrix)
    if drop_empty == "both" and height == width:
        used_rows = used_cols = np.union1d(used_rows, used_cols)
    rows = range(height) if drop_empty == "cols" else used_rows
    cols = range(width) if drop_empty == "rows" else used_cols
    if (len(rows), len(cols)) == matrix.shape:
        return matrix
    return Reshaped(taken(matrix, rows, cols), Selected(rows, cols, is_decoupled=True, were_empty=True))
