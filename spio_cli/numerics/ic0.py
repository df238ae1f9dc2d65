"""IC(0): A ≈ LLᴴ on the pattern of A's lower triangle."""

import numpy as np

from spio_cli.matrix.matrix import Matrix
from spio_cli.native.kernels import Kernels
from spio_cli.numerics.pivots import Factors

kernels = Kernels("spio_cli.numerics.ic0_kernels")


def ic0(matrix: Matrix) -> Factors:
    """L is the lower triangle of the factors. Nothing above the diagonal is read or changed."""
    factors = Factors.starting_from(matrix)
    eliminate(factors)
    return factors


def eliminate(factors: Factors) -> None:
    """The arithmetic alone, in place, which is what `bench` times."""
    place = np.full(factors.pattern.rows, -1, np.int64)
    kernels.ic0(**factors.pattern._asdict(), values=factors.values, place=place, states=factors.states)
