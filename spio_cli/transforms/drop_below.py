"""The matrix without its entries of small magnitude. NaN stays. Every symmetry survives."""

import numpy as np

from spio_cli.matrix import derive
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.values import magnitudes


def without_small(matrix: Matrix, drop_below: float) -> Matrix:
    def large_part(band: Band) -> Band:
        return band.select(~np.less(magnitudes(band.values), drop_below))

    return derive.edited(matrix, large_part, symmetry=matrix.symmetry)
