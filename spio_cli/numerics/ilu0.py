"""ILU(0): A ≈ LU on A's pattern."""

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.kernels import Kernels
from spio_cli.numerics.pivots import Factors
from spio_cli.numerics.triangular import Triangle

kernels = Kernels("spio_cli.numerics.ilu0_kernels")


def ilu0(matrix: Matrix) -> Factors:
    """L is the strict lower triangle of the factors with a unit diagonal, and U is the rest."""
    factors = Factors.starting_from(matrix)
    eliminate(factors)
    return factors


def solve(factors: Factors, x: Array) -> Array:
    """x ← (LU)⁻¹x, which is also returned."""
    Triangle(factors.pattern, factors.values, lower=True, unit=True).solve(x)
    Triangle(factors.pattern, factors.values, lower=False).solve(x)
    return x


def eliminate(factors: Factors) -> None:
    """The arithmetic alone, in place, which is what `bench` times."""
    place = np.full(factors.pattern.rows, -1, np.int64)
    kernels.ilu0(**factors.pattern._asdict(), values=factors.values, place=place, states=factors.states)
