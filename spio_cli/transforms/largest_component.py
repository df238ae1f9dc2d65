"""The largest connected piece of a square matrix, whichever way its entries point. Of equal ones, the first."""

import numpy as np

from spio_cli.core.units import counted
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.selecting import taken
from spio_cli.numerics.components import components
from spio_cli.transforms.shared.effects import Reshaped, Selected
from spio_cli.transforms.shared.operands import require_square


def largest_component(matrix: Matrix) -> Matrix | Reshaped:
    require_square(matrix, "--largest-component")
    pieces = components(matrix)
    sizes = np.bincount(pieces)
    if len(sizes) < 2:
        return matrix
    kept = np.flatnonzero(pieces == np.argmax(sizes))
    remark = f"{counted(len(sizes) - 1, 'smaller component')} left out"
    return Reshaped(taken(matrix, kept, kept), Selected(kept, kept, is_decoupled=True), remarks=(remark,))
