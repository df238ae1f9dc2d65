"""The three ways to make one matrix from another: change its values, edit its rows, or move its entries.

The result keeps the name and the comments. It is general unless the caller says which symmetry still holds.
Where entries may have moved, it has no labels unless the caller says what they become; `Labels.taken` helps there.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.matrix import values
from spio_cli.matrix.band import Band, Shape, Triplets, as_one
from spio_cli.matrix.matrix import NO_LABELS, LabelPair, Matrix
from spio_cli.matrix.sorting import row_sort
from spio_cli.matrix.stores import ComputedStore, RowStore


def revalued(matrix: Matrix, compute: Callable[[Array], Array], dtype: DType, *, symmetry: str = "general") -> Matrix:
    """The same positions, with `compute(values)` of type `dtype`. It runs whenever a band is asked for."""
    return with_symmetry(replace(matrix, rows=ComputedStore(matrix.rows, compute), dtype=dtype), symmetry)


def pattern_of(matrix: Matrix) -> Matrix:
    """The pattern of a matrix with any symmetry is symmetric."""
    symmetry = "general" if matrix.symmetry == "general" else "symmetric"
    return revalued(matrix, lambda own: np.ones(len(own), bool), np.dtype(bool), symmetry=symmetry)


def edited(matrix: Matrix, edit: Callable[[Band], Band], *, symmetry: str = "general") -> Matrix:
    """`edit` gives the same rows anew, still sorted."""
    return rebuilt(matrix, map(edit, matrix.bands()), symmetry=symmetry, labels=matrix.notes.labels)


def moved(
    matrix: Matrix,
    move: Callable[[Triplets], Triplets],
    shape: Shape,
    *,
    symmetry: str = "general",
    labels: LabelPair = NO_LABELS,
) -> Matrix:
    """`move` gives entries their new positions, and they are sorted again."""
    context = matrix.context
    parts = (move(band.triplets()) for band in matrix.bands())
    if matrix.in_memory:
        bands: Iterable[Band] = (row_sort.group_rows(part, 0, shape[0], context.threads) for part in parts)
    else:
        from spio_cli.matrix.sorting.spill import Spill

        bands = Spill(context, matrix.entry_bytes).extend(parts).bands()
    sorted_bands = (row_sort.sorted_rows(band, context.threads) for band in bands)
    return rebuilt(matrix, sorted_bands, shape=shape, symmetry=symmetry, labels=labels)


def rebuilt(
    matrix: Matrix,
    bands: Iterable[Band],
    *,
    shape: Shape | None = None,
    in_memory: bool | None = None,
    symmetry: str = "general",
    labels: LabelPair = NO_LABELS,
) -> Matrix:
    """These bands in the place of the matrix's own. Unless told otherwise, they are kept where those were."""
    result = Matrix.of(
        bands,
        shape=shape or matrix.shape,
        dtype=matrix.dtype,
        context=matrix.context,
        in_memory=matrix.in_memory if in_memory is None else in_memory,
    )
    assert all(axis is None or len(axis) == side for axis, side in zip(labels, result.shape, strict=True))
    notes = matrix.notes.with_labels(labels)
    return with_symmetry(replace(result, notes=notes, has_duplicates=matrix.has_duplicates), symmetry)


def with_symmetry(matrix: Matrix, symmetry: str) -> Matrix:
    """The caller knows that it holds. A real matrix that is Hermitian is called symmetric."""
    is_real_hermitian = symmetry == "hermitian" and matrix.dtype.kind != "c"
    return replace(matrix, symmetry="symmetric" if is_real_hermitian else symmetry)


def with_labels(matrix: Matrix, labels: LabelPair) -> Matrix:
    return replace(matrix, notes=matrix.notes.with_labels(labels))


def kept(matrix: Matrix, bands: Iterable[Band], shape: Shape, *, symmetry: str, labels: LabelPair) -> Matrix:
    """`rebuilt`, for bands that may or may not turn out to fit in memory."""
    budget = matrix.context.budget
    has_room_for_sides = budget.usable >= matrix.entry_bytes * sum(shape)
    room = budget.capacity(matrix.entry_bytes) if has_room_for_sides else 0
    waiting = iter(bands)
    held: deque[Band] = deque()
    for band in waiting:
        held.append(band)
        room -= band.nnz
        if room < 0:
            every = chain((held.popleft() for _ in range(len(held))), waiting)
            return rebuilt(matrix, every, shape=shape, in_memory=False, symmetry=symmetry, labels=labels)
    return rebuilt(matrix, as_one(held), shape=shape, in_memory=True, symmetry=symmetry, labels=labels)


class _TurnedStore(RowStore):
    def __init__(self, original: Matrix) -> None:
        self.in_memory = original.in_memory
        self._original = original
        self._sorted = cache(lambda: transpose_of(original).rows)

    def bands(self, *, entries: int | None = None, outline: bool = False) -> Iterator[Band]:
        return self._sorted().bands(entries=entries, outline=outline)

    def of_transpose(self) -> RowStore:
        return self._original.rows


def turned(matrix: Matrix) -> Matrix:
    """`transpose_of`, which sorts only when its rows are asked for. Turning it back costs nothing."""
    result = replace(matrix, shape=(matrix.shape[1], matrix.shape[0]), rows=_TurnedStore(matrix))
    return with_labels(result, (matrix.notes.col_labels, matrix.notes.row_labels))


def is_turned(matrix: Matrix) -> bool:
    """Then work on its transpose saves the sorting."""
    return isinstance(matrix.rows, _TurnedStore)


def transpose_of(matrix: Matrix) -> Matrix:
    """Aᵀ, which has every symmetry that A has."""
    rows, cols = matrix.shape
    labels = (matrix.notes.col_labels, matrix.notes.row_labels)
    if store := matrix.rows.of_transpose():
        return replace(matrix, shape=(cols, rows), rows=store, notes=matrix.notes.with_labels(labels))
    if not matrix.in_memory:
        return moved(matrix, Triplets.transposed, (cols, rows), symmetry=matrix.symmetry, labels=labels)
    from spio_cli.matrix.sorting.transposing import transposed_band

    bands = (transposed_band(band, cols, matrix.context.threads) for band in matrix.bands())
    return rebuilt(matrix, bands, shape=(cols, rows), symmetry=matrix.symmetry, labels=labels)


class _CastStore(ComputedStore):
    def __init__(self, original: Matrix, dtype: DType) -> None:
        super().__init__(original.rows, partial(values.cast, dtype=dtype))
        self.original = original


def cast_to(matrix: Matrix, dtype: DType) -> Matrix:
    """The values in another type, without a check."""
    if dtype == matrix.dtype:
        return matrix
    return with_symmetry(replace(matrix, rows=_CastStore(matrix, dtype), dtype=dtype), matrix.symmetry)


def before_widening(matrix: Matrix) -> Matrix:
    """The same values in the narrower type that they are still held in, for a caller that widens a few at a time."""
    store = matrix.rows
    if isinstance(store, _CastStore) and values.is_widening(store.original.dtype, matrix.dtype):
        return replace(matrix, rows=store.original.rows, dtype=store.original.dtype)
    return matrix
