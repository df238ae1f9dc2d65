"""What a step did to the rows and columns of a matrix, so that all which runs along them can follow."""

from typing import NamedTuple, TypeAlias

from spio_cli.core.arrays import Array
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.selecting import Positions
from spio_cli.numerics.scaling import Scaled


class Selected(NamedTuple):
    rows: Positions
    cols: Positions
    were_empty: bool = False  # the rows and columns that went had no entry


class Reordered(NamedTuple):
    order: Array
    bandwidth_before: int
    bandwidth_after: int


Effect: TypeAlias = Selected | Reordered | Scaled


class Reshaped(NamedTuple):
    """What a transform returns if it has such an effect."""

    matrix: Matrix
    effect: Effect
