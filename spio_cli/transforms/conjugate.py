"""The complex conjugate of every value. Every symmetry survives."""

import numpy as np

from spio_cli.matrix import derive
from spio_cli.matrix.matrix import Matrix


def conjugated(matrix: Matrix) -> Matrix:
    if matrix.dtype.kind != "c":
        return matrix
    return derive.revalued(matrix, np.conj, matrix.dtype, symmetry=matrix.symmetry)
