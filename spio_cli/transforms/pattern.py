"""The positions without their values."""

from spio_cli.matrix import derive
from spio_cli.matrix.matrix import Matrix


def pattern_of(matrix: Matrix) -> Matrix:
    return derive.pattern_of(matrix)
