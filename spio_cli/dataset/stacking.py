"""Matrices below each other, beside each other, along a diagonal, or added up."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from spio_cli.core.context import Context
from spio_cli.core.errors import RequestError, naming
from spio_cli.core.limits import INT64_MAX
from spio_cli.matrix import derive
from spio_cli.matrix.band import Band, Shape, Triplets, entry_bytes, index_dtype
from spio_cli.matrix.combining import as_one, summing_dtype, total
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.sorting import row_sort
from spio_cli.matrix.sorting.spill import Spill
from spio_cli.transforms.shared.operands import require_single_entries
from spio_cli.transforms.value_type import retyped

_NOUNS = ("row", "column")
_GROWING_AXES = {"rows": (0,), "cols": (1,), "diagonal": (0, 1), "sum": ()}


class NamedMatrix(NamedTuple):
    path: str
    matrix: Matrix


def stacked(pieces: list[NamedMatrix], along: str, context: Context) -> Matrix:
    """It has the name and the comments of the first. A sum or a diagonal keeps a symmetry that all pieces have."""
    row_labels, col_labels = (
        _chained_labels(pieces, axis, context) if axis in _GROWING_AXES[along] else _shared_labels(pieces, axis)
        for axis in (0, 1)
    )
    matrices = _in_one_type(pieces, along, context)
    symmetries = {matrix.symmetry for matrix in matrices}
    symmetry = symmetries.pop() if len(symmetries) == 1 and along in ("diagonal", "sum") else "general"
    if along == "sum":
        result = reduce(lambda left, right: total(left, right, symmetry=symmetry), matrices)
    else:
        result = derive.with_symmetry(_side_by_side(matrices, along), symmetry)
    has_duplicates = any(matrix.has_duplicates for matrix in matrices)
    return replace(result, notes=result.notes.with_labels((row_labels, col_labels)), has_duplicates=has_duplicates)


def widened(piece: NamedMatrix, width: int) -> NamedMatrix:
    """With empty columns at its right. It must have no column labels."""
    matrix = piece.matrix
    shape = (matrix.shape[0], width)
    bands = (_placed(band, top=0, left=0, shape=shape) for band in matrix.bands())
    return NamedMatrix(piece.path, derive.rebuilt(matrix, bands, shape=shape, labels=matrix.notes.labels))


def _in_one_type(pieces: list[NamedMatrix], along: str, context: Context) -> list[Matrix]:
    dtype = np.result_type(*(piece.matrix.dtype for piece in pieces))
    matrices = []
    for path, matrix in pieces:
        with naming(path):
            if along == "sum":
                require_single_entries(matrix, "--along sum")
                dtype = summing_dtype(dtype)
            matrices.append(retyped(replace(matrix, context=context), dtype.name))
    return matrices


def _side_by_side(matrices: list[Matrix], along: str) -> Matrix:
    first = matrices[0]
    context = first.context
    tops, height = _offsets([matrix.shape[0] for matrix in matrices], grows=along != "cols")
    lefts, width = _offsets([matrix.shape[1] for matrix in matrices], grows=along != "rows")
    shape = (height, width)
    size = entry_bytes(shape, first.dtype)
    nnz = sum(matrix.nnz for matrix in matrices)
    fits = nnz <= context.budget.capacity(size)
    bands: Iterable[Band] = (
        _placed(band, top, left, shape)
        for matrix, top, left in zip(matrices, tops, lefts, strict=True)
        for band in matrix.bands()
        if band.nnz
    )
    if along == "cols" and nnz:
        # Grouping by row is stable, so the columns come out sorted.
        parts = (band.triplets() for band in bands)
        if fits:
            bands = [row_sort.group_rows(Triplets.joined(parts), 0, height, context.threads)]
        else:
            bands = Spill(context, size).extend(parts).bands()
    return derive.rebuilt(first, as_one(bands) if fits else bands, shape=shape, in_memory=fits)


def _offsets(sides: list[int], *, grows: bool) -> tuple[list[int], int]:
    """Where each piece starts along an axis, and the length of the axis."""
    if not grows:
        return [0] * len(sides), sides[0]
    *starts, length = accumulate(sides, initial=0)
    if length > INT64_MAX:
        raise RequestError(f"a side of {length:,} does not fit 64-bit indices")
    return starts, length


def _placed(band: Band, top: int, left: int, shape: Shape) -> Band:
    return band._replace(
        first_row=band.first_row + top,
        indices=np.add(band.indices, left, dtype=index_dtype(*shape)),
        listed_rows=None if band.listed_rows is None else band.listed_rows + top,
    )


def _shared_labels(pieces: list[NamedMatrix], axis: int) -> Labels | None:
    """Along this axis the pieces must have one length, and the same labels where they have any."""
    noun = _NOUNS[axis]
    side = pieces[0].matrix.shape[axis]
    shared = None
    shared_path = None
    for path, matrix in pieces:
        if matrix.shape[axis] != side:
            message = f"it has {matrix.shape[axis]:,} {noun}s, but {pieces[0].path} has {side:,}"
            raise RequestError(message, file=path, hint="check --along; for edge lists, --input-shape sets the shape")
        labels = matrix.notes.labels[axis]
        if shared is None:
            shared = labels
            shared_path = path
        elif labels is not None and labels.ids != shared.ids:
            at = next(at for at in range(side) if labels[at] != shared[at])
            message = f"{noun} {at} has the label {labels[at][:40]!r}, but {shared[at][:40]!r} in {shared_path}"
            hint = f"`spio convert --{('rows', 'cols')[axis]} @FILE` puts them in the order of a list of labels"
            raise RequestError(message, file=path, hint=hint)
    return shared


def _chained_labels(pieces: list[NamedMatrix], axis: int, context: Context) -> Labels | None:
    noun = _NOUNS[axis]
    tables = [labels for _, matrix in pieces if (labels := matrix.notes.labels[axis])]
    if not tables:
        return None
    if bare := [path for path, matrix in pieces if matrix.shape[axis] and not matrix.notes.labels[axis]]:
        context.findings.note("labels_left", f"the {noun} labels are left out, because {bare[0]} has none")
        return None
    names = dict.fromkeys(name for table in tables for name in table.columns)
    columns = {
        name: [text for table in tables for text in table.columns.get(name, [""] * len(table))] for name in names
    }
    chained = Labels((label for table in tables for label in table), columns)
    if shared := sum(len(set(table)) for table in tables) - len(set(chained)):
        message = f"a {noun} label occurs in more than one input, so it no longer tells them apart"
        context.findings.caution("labels_repeated", message, count=shared)
    return chained
