"""A[rows][:, cols]. A symmetry survives if both axes get the same selection."""

from collections.abc import Sequence

import numpy as np

from spio_cli.core.options.conditions import Condition
from spio_cli.core.options.positions import Criteria, InMemory, conditions_in
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.selecting import Positions, as_array, taken
from spio_cli.transforms.shared.effects import Reshaped, Selected
from spio_cli.transforms.shared.judging import Judge, judge_of
from spio_cli.transforms.shared.positions import positions_of, sides_of


def selected(matrix: Matrix, rows: Criteria | None, cols: Criteria | None) -> Reshaped:
    """Every condition is judged on the matrix as it comes."""
    judge = judge_of(matrix)
    kept_rows = _kept(matrix, rows or Criteria(), judge, axis=0)
    kept_cols = _kept(matrix, cols or Criteria(), judge, axis=1)
    return Reshaped(taken(matrix, kept_rows, kept_cols), Selected(kept_rows, kept_cols))


def _kept(matrix: Matrix, choice: Criteria, judge: Judge, axis: int) -> Positions:
    side = sides_of(matrix)[axis]
    places, conditions = choice
    if isinstance(places, InMemory) and (meant := _as_conditions(places, side.labels or ())):
        places, conditions = None, meant
    kept = positions_of(places, side, matrix.context)
    if conditions:
        holds = np.logical_and.reduce([judge(condition, axis) for condition in conditions])
        kept = as_array(kept)
        kept = kept[holds[kept]]
    if side.size and not len(kept):
        matrix.context.findings.caution("empty_selection", f"none of the {side.size:,} {side.noun}s is selected")
    return kept


def _as_conditions(listing: InMemory, ids: Sequence[str]) -> tuple[Condition, ...]:
    """A Python caller's list of strings holds ids, if the first of them is one."""
    conditions = conditions_in(listing.items) if isinstance(listing.items, list) else ()
    return conditions if conditions and listing.items[0] not in ids else ()
