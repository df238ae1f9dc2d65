"""What a step did to the rows and columns of a matrix, so that all which runs along them can follow."""

from typing import NamedTuple, TypeAlias

from spio_cli.core.arrays import Array
from spio_cli.matrix.matrix import NO_LABELS, LabelPair, Matrix
from spio_cli.matrix.selecting import Positions
from spio_cli.numerics.scaling import Scaled


class Selected(NamedTuple):
    rows: Positions
    cols: Positions
    is_decoupled: bool = False  # no entry ties what is kept to what went
    were_empty: bool = False  # what went had no entry at all
    labels: LabelPair = NO_LABELS  # where the new places have ids that the old ones cannot give

    def along(self, axis: str) -> Positions:
        return self.cols if axis == "cols" else self.rows


class Reordered(NamedTuple):
    order: Array
    bandwidth_before: int
    bandwidth_after: int


Effect: TypeAlias = Selected | Reordered | Scaled


class Reshaped(NamedTuple):
    """What a transform returns if it has such an effect."""

    matrix: Matrix
    effect: Effect
    remarks: tuple[str, ...] = ()  # for the summary


def as_selection(effect: Effect | None) -> Selected | None:
    if isinstance(effect, Reordered):
        return Selected(effect.order, effect.order)
    return effect if isinstance(effect, Selected) else None
