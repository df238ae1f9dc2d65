"""What triangular solves and incomplete factorisations share: where the pivots are, and the verdict on each row."""

from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.numerics.pivot_kernels")

FINE, MISSING, ZERO, NEGATIVE, OVERFLOW, BLOCKED = range(6)
"""The states of a row. A blocked row needs one that is not fine, so it is not judged."""


class Pattern(NamedTuple):
    """Of a square matrix, by the names that the kernels give their parameters."""

    rows: int
    pointers: Array
    indices: Array
    diagonal: Array  # where each row's diagonal entry is, or would be

    @classmethod
    def of(cls, matrix: Matrix) -> "Pattern":
        band = matrix.whole()
        pattern = cls(band.height, band.pointers, band.indices, diagonal=np.empty(band.height, np.int64))
        kernels.find_diagonal(**pattern._asdict())
        return pattern


class Factors(NamedTuple):
    """Incomplete factors, on the pattern of their matrix."""

    pattern: Pattern
    values: Array
    states: Array

    @classmethod
    def starting_from(cls, matrix: Matrix) -> "Factors":
        """A copy of the matrix's floating-point values, for an elimination to work on."""
        pattern = Pattern.of(matrix)
        return cls(pattern, values=matrix.whole().values.copy(), states=np.full(pattern.rows, FINE, np.uint8))
