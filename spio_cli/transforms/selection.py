"""A[rows][:, cols]. A symmetry survives if both axes get the same selection."""

import numpy as np

from spio_cli.matrix import derive
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.selecting import as_array, taken
from spio_cli.matrix.steps import Positions, Selected
from spio_cli.transforms.shared.positions import Axis, positions_of


def selected(matrix: Matrix, rows: str | None, cols: str | None) -> Matrix:
    row_axis = Axis("row", matrix.shape[0], matrix.notes.row_labels)
    col_axis = Axis("column", matrix.shape[1], matrix.notes.col_labels)
    kept_rows = positions_of(rows, row_axis, matrix.context)
    kept_cols = positions_of(cols, col_axis, matrix.context)
    for axis, kept in ((row_axis, kept_rows), (col_axis, kept_cols)):
        if axis.size and not len(kept):
            matrix.context.findings.caution("empty_selection", f"none of the {axis.size:,} {axis.noun}s is selected")
    option = "--rows" if cols is None else "--cols"
    step = Selected(option, kept_rows, kept_cols, keeps_solution=_has_each_once(kept_cols, col_axis.size))
    return derive.after(step, taken(matrix, kept_rows, kept_cols))


def _has_each_once(positions: Positions, size: int) -> bool:
    return len(positions) == size and (isinstance(positions, range) or len(np.unique(as_array(positions))) == size)
