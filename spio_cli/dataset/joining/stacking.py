"""Matrices below each other, beside each other, along a diagonal, or added up."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from spio_cli.assembly.assemble import assemble
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.core.context import Context
from spio_cli.core.errors import RequestError, naming
from spio_cli.core.limits import INT64_MAX
from spio_cli.layouts.shared.scanning import Entries, Reading, in_array
from spio_cli.matrix import derive
from spio_cli.matrix.band import Band, Shape, Triplets, as_one, entry_bytes, index_dtype
from spio_cli.matrix.combining import summing_dtype, total
from spio_cli.matrix.matrix import NO_LABELS, Matrix
from spio_cli.matrix.sorting import row_sort
from spio_cli.matrix.sorting.spill import Spill
from spio_cli.matrix.stores import RecomputedStore
from spio_cli.transforms.shared.operands import require_single_entries
from spio_cli.transforms.value_type import retyped

NOUNS = ("row", "column")
PICKS = ("last", "min", "max")
"""Values of --duplicates that take the place of a sum: where inputs share a position, one entry stays."""
GROWING_AXES = {"rows": (0,), "cols": (1,), "diagonal": (0, 1), "sum": (), **dict.fromkeys(PICKS, ())}


class NamedMatrix(NamedTuple):
    path: str
    matrix: Matrix


def stacked(pieces: list[NamedMatrix], along: str, context: Context) -> Matrix:
    """Without labels, and with the first's name and comments. A sum or a diagonal keeps a symmetry that all have."""
    for axis in {0, 1}.difference(GROWING_AXES[along]):
        _require_one_length(pieces, axis)
    if all(derive.is_turned(piece.matrix) for piece in pieces):
        back = [NamedMatrix(path, derive.transpose_of(matrix)) for path, matrix in pieces]
        return derive.turned(stacked(back, {"rows": "cols", "cols": "rows"}.get(along, along), context))
    matrices = _in_one_type(pieces, along, context)
    symmetries = {matrix.symmetry for matrix in matrices}
    symmetry = symmetries.pop() if len(symmetries) == 1 and along in ("diagonal", "sum") else "general"
    if along == "sum":
        result = reduce(lambda left, right: total(left, right, symmetry=symmetry), matrices)
    elif along in PICKS:
        result = _overlaid(matrices, along, context)
    else:
        result = derive.with_symmetry(_side_by_side(matrices, along), symmetry)
    has_duplicates = any(matrix.has_duplicates for matrix in matrices)
    return replace(result, notes=matrices[0].notes.with_labels(NO_LABELS), has_duplicates=has_duplicates)


def widened(matrix: Matrix, width: int) -> Matrix:
    """With empty columns at its right. It must have no column labels."""
    shape = (matrix.shape[0], width)
    bands = (_placed(band, top=0, left=0, shape=shape) for band in matrix.bands())
    return derive.rebuilt(matrix, bands, shape=shape, labels=matrix.notes.labels)


def _require_one_length(pieces: list[NamedMatrix], axis: int) -> None:
    side = pieces[0].matrix.shape[axis]
    for path, matrix in pieces:
        if matrix.shape[axis] != side:
            message = f"it has {matrix.shape[axis]:,} {NOUNS[axis]}s, but {pieces[0].path} has {side:,}"
            raise RequestError(message, file=path, hint="check --along; for edge lists, --input-shape sets the shape")


def _overlaid(matrices: list[Matrix], pick: str, context: Context) -> Matrix:
    def scan(reading: Reading) -> Iterator[Entries]:
        bands = (band for matrix in matrices for band in matrix.small_bands())
        return (Entries(band.triplets(), in_array("entries")) for band in bands)

    header = Header("coo", matrices[0].shape, matrices[0].dtype, stored=sum(matrix.nnz for matrix in matrices))
    return assemble(StoredObject(header, scan), context, pick)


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

    def placed() -> Iterator[Band]:
        for matrix, top, left in zip(matrices, tops, lefts, strict=True):
            yield from (_placed(band, top, left, shape) for band in matrix.bands() if band.nnz)

    if along != "cols" and not fits:
        return Matrix(shape=shape, dtype=first.dtype, nnz=nnz, rows=RecomputedStore(placed), context=context)
    bands: Iterable[Band] = placed()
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
