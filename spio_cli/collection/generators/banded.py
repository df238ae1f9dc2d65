"""Every position within `bandwidth` of the diagonal, with values between -1 and 1, and a dominant diagonal."""

import numpy as np

from spio_cli.collection.generators.shared.hashing import signed_fractions
from spio_cli.collection.generators.shared.rows import Slots, generated, shape_of
from spio_cli.core.arrays import Array
from spio_cli.core.context import Context
from spio_cli.matrix.matrix import Matrix


def generate(size: tuple[int, ...], context: Context, *, bandwidth: int, seed: int) -> Matrix:
    height, width = shape_of(size, "banded")
    below = min(bandwidth, height - 1)
    above = min(bandwidth, width - 1)

    def compute(rows: Array) -> Slots:
        cols = rows[:, None] + np.arange(-below, above + 1)
        values = signed_fractions(seed, rows[:, None], cols)
        values[:, below] = below + above + 1
        return Slots(cols=cols, values=values, is_used=(cols >= 0) & (cols < width))

    outside = _corner(height, width, above) + _corner(width, height, below)
    return generated(compute, context, shape=(height, width), width=below + above + 1, nnz=height * width - outside)


def _corner(height: int, width: int, diagonals: int) -> int:
    """The positions more than so many diagonals above the main one."""

    def triangle(side: int) -> int:
        return max(side, 0) * (side + 1) // 2

    in_first_row = width - 1 - diagonals
    return triangle(in_first_row) - triangle(in_first_row - height)
