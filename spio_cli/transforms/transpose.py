"""Aᵀ. Every symmetry survives."""

from spio_cli.matrix import derive
from spio_cli.matrix.matrix import Matrix


def transposed(matrix: Matrix) -> Matrix:
    return derive.transpose_of(matrix)
