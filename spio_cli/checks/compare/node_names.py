"""A list of named edges numbers its nodes as they appear, so two such matrices can be compared only by name."""

from typing import TYPE_CHECKING

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.matrix import derive
from spio_cli.matrix.band import Triplets, index_dtype
from spio_cli.matrix.matrix import Matrix

if TYPE_CHECKING:
    from spio_cli.matrix.labels import Labels


def numbered_like(matrix: Matrix, model: Matrix) -> Matrix:
    """The matrix with each name at its place in the model. Names that the model lacks come after its own.

    It keeps its labels only if the two have the same names.
    """
    new_rows, new_cols = map(_places, matrix.notes.labels, model.notes.labels)
    if new_rows is None or new_cols is None:
        return matrix
    rows = max(model.shape[0], int(new_rows.max(initial=-1)) + 1)
    cols = max(model.shape[1], int(new_cols.max(initial=-1)) + 1)
    index = index_dtype(rows, cols)

    def renumbered(entries: Triplets) -> Triplets:
        return entries._replace(rows=new_rows[entries.rows].astype(index), cols=new_cols[entries.cols].astype(index))

    moved = derive.moved(matrix, renumbered, (rows, cols))
    row_names, col_names = matrix.notes.labels
    if not (row_names and col_names and matrix.shape == model.shape == moved.shape):
        return moved
    return derive.with_labels(moved, (row_names.taken(np.argsort(new_rows)), col_names.taken(np.argsort(new_cols))))


def _places(names: "Labels | None", model: "Labels | None") -> Array | None:
    """None unless both have names, and none of them twice."""
    if names is None or model is None:
        return None
    places = {name: place for place, name in enumerate(model)}
    if len(places) < len(model) or len(set(names)) < len(names):
        return None
    return np.array([places.setdefault(name, len(places)) for name in names], np.int64)
