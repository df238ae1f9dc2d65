"""The matrix with exactly the ids of another's rows or columns. An id that it lacks is empty."""

import re

import numpy as np

from spio_cli.codecs.features import GENE_FACTS
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError
from spio_cli.core.units import counted
from spio_cli.matrix import derive
from spio_cli.matrix.aligning import merged_column, places_like
from spio_cli.matrix.labels import ABSENT, Labels
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.selecting import Positions, taken
from spio_cli.transforms.shared.effects import Reshaped, Selected
from spio_cli.transforms.shared.positions import Side, sides_of

_INDEX = re.compile(r"0|[1-9][0-9]{0,17}")


def likened(matrix: Matrix, rows_like: Labels | None, cols_like: Labels | None) -> Reshaped:
    positions: list[Positions] = []
    labels = list(matrix.notes.labels)
    remarks = []
    for axis, (side, model) in enumerate(zip(sides_of(matrix), (rows_like, cols_like), strict=True)):
        if model is None:
            positions.append(range(side.size))
            continue
        places = _indices(model, side) if side.labels is None else places_like(model, side.labels, side.noun)
        positions.append(places)
        labels[axis] = _labels(side.labels, model, places)
        found = places[places != ABSENT]
        left_out = side.size - len(np.unique(found))
        remarks.append(f"{counted(len(places) - len(found), f'empty {side.noun}')} added and {left_out:,} left out")
        if len(places) and not len(found):
            message = f"no {side.noun} has any of the ids that are asked for, such as {model[0][:40]!r}"
            matrix.context.findings.caution("empty_selection", message, hint="--save-labels PREFIX lists its own")
    rows, cols = positions
    result = derive.with_labels(taken(matrix, rows, cols), (labels[0], labels[1]))
    return Reshaped(result, Selected(rows, cols, labels=result.notes.labels), remarks=tuple(remarks))


def _indices(model: Labels, side: Side) -> Array:
    """Without labels, a row's id is its index."""
    if (name := next((name for name in model if not _INDEX.fullmatch(name)), None)) is not None:
        message = f"the {side.noun}s have no labels to match with {name[:40]!r}"
        raise RequestError(message, hint="give them with --row-labels or --col-labels")
    indices = np.fromiter(map(int, model), np.int64, count=len(model))
    return np.where(indices < side.size, indices, ABSENT)


def _labels(own: Labels | None, model: Labels, places: Array) -> Labels:
    """A gene's name and type go with its id. Any other column is about one data set, and gets gaps."""
    if own is None:
        return model.with_columns({})
    columns = own.taken(places).columns
    for name in columns.keys() & model.columns.keys():
        if not own.has_own_names or name in GENE_FACTS:
            columns[name], _ = merged_column([own.columns[name], model.columns[name]], [places, np.arange(len(model))])
    return own.with_columns(columns, ids=model.ids)
