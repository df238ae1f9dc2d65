"""The matrix without its stored zeros. Every symmetry survives, since the mirror of a zero is a zero."""

from spio_cli.matrix import derive
from spio_cli.matrix.matrix import Matrix


def without_zeros(matrix: Matrix) -> Matrix:
    return derive.edited(matrix, lambda band: band.select(band.values != 0), symmetry=matrix.symmetry)
