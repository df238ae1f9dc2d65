"""A[rows][:, cols]. A symmetry survives if both axes get the same selection."""

from spio_cli.core.options.positions import Listing, Slices
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.selecting import taken
from spio_cli.transforms.shared.effects import Reshaped, Selected
from spio_cli.transforms.shared.positions import Side, positions_of


def selected(matrix: Matrix, rows: Slices | Listing | None, cols: Slices | Listing | None) -> Reshaped:
    row_side = Side("row", matrix.shape[0], matrix.notes.row_labels)
    col_side = Side("column", matrix.shape[1], matrix.notes.col_labels)
    kept_rows = positions_of(rows, row_side, matrix.context)
    kept_cols = positions_of(cols, col_side, matrix.context)
    for side, kept in ((row_side, kept_rows), (col_side, kept_cols)):
        if side.size and not len(kept):
            matrix.context.findings.caution("empty_selection", f"none of the {side.size:,} {side.noun}s is selected")
    return Reshaped(taken(matrix, kept_rows, kept_cols), Selected(kept_rows, kept_cols))
