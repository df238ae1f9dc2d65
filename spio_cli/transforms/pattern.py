"""The positions without their values. The pattern of a matrix with any symmetry is symmetric."""

import numpy as np

from spio_cli.matrix import derive
from spio_cli.matrix.matrix import Matrix


def pattern_of(matrix: Matrix) -> Matrix:
    symmetry = "general" if matrix.symmetry == "general" else "symmetric"
    return derive.revalued(matrix, lambda values: np.ones(len(values), bool), np.dtype(bool), symmetry=symmetry)
