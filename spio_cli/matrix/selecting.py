"""A[rows][:, cols], for positions in any order and with any repeats."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.matrix import derive
from spio_cli.matrix.band import Band, Triplets, index_dtype, is_hypersparse, owners, prefix_sums
from spio_cli.matrix.labels import ABSENT
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.sorting import row_sort
from spio_cli.matrix.stores import RecomputedStore
from spio_cli.native.kernels import Kernels, as_bits

kernels = Kernels("spio_cli.matrix.select_kernels")

Positions: TypeAlias = range | Array
"""For each new row or column, the old one that it is, or ABSENT."""

_DROPPED = -1


def taken(matrix: Matrix, rows: Positions, cols: Positions) -> Matrix:
    """Labels follow. A symmetry survives if both axes get the same positions."""
    if derive.is_turned(matrix):
        return derive.turned(taken(derive.transpose_of(matrix), cols, rows))
    shape = (len(rows), len(cols))
    symmetry = matrix.symmetry if are_same(rows, cols) else "general"
    row_labels, col_labels = matrix.notes.labels
    labels = (
        None if row_labels is None else row_labels.taken(as_array(rows)),
        None if col_labels is None else col_labels.taken(as_array(cols)),
    )
    if shape == matrix.shape and are_same(rows, range(shape[0])) and are_same(cols, range(shape[1])):
        return derive.with_labels(matrix, labels)
    if (new_cols := _new_places(matrix, rows, cols)) is not None:
        if matrix.in_memory:
            band = _gathered(matrix.whole(), as_array(rows), new_cols, matrix)
            return derive.rebuilt(matrix, [band], shape=shape, symmetry=symmetry, labels=labels)
        bands = partial(_gathered_bands, matrix, as_array(rows), new_cols)
        if are_same(rows, range(matrix.shape[0])) and (new_cols != _DROPPED).all() and not matrix.rows.is_streaming:
            moved = replace(matrix, shape=shape, rows=RecomputedStore(bands), symmetry=symmetry)
            return derive.with_labels(moved, labels)
        return derive.kept(matrix, bands(), shape, symmetry=symmetry, labels=labels)
    row_finder = _Finder(rows)
    col_finder = _Finder(cols)
    index = index_dtype(*shape)

    def move(entries: Triplets) -> Triplets:
        which, new_rows = row_finder.find(entries.rows)
        entries = entries.select(which)._replace(rows=new_rows.astype(index))
        which, new_cols = col_finder.find(entries.cols)
        return entries.select(which)._replace(cols=new_cols.astype(index))

    return derive.moved(matrix, move, shape, symmetry=symmetry, labels=labels)


def as_array(positions: Positions) -> Array:
    if isinstance(positions, range):
        return np.arange(positions.start, positions.stop, positions.step, dtype=np.int64)
    return positions


def are_same(left: Positions, right: Positions) -> bool:
    if isinstance(left, range) and isinstance(right, range):
        return left == right
    return len(left) == len(right) and np.array_equal(as_array(left), as_array(right))


def occupied(matrix: Matrix) -> tuple[Array, Array]:
    """The rows that have an entry, and the columns that have one."""
    nothing = np.empty(0, np.int64)
    rows = np.concatenate([nothing, *(band.occupied_rows() for band in matrix.bands(outline=True))])
    if is_hypersparse(matrix.shape[1], matrix.nnz):
        return rows, np.unique(np.concatenate([nothing, *(np.unique(band.indices) for band in matrix.bands())]))
    is_used = np.zeros(matrix.shape[1], bool)
    for band in matrix.small_bands():
        is_used[band.indices] = True
    return rows, np.flatnonzero(is_used)


def _new_places(matrix: Matrix, rows: Positions, cols: Positions) -> Array | None:
    """Of each old column, if the quick way is open, a row at a time.

    That needs arrays over the sides, no column twice, and the rows in their order unless all are in memory.
    """
    if not matrix.nnz or is_hypersparse(max(*matrix.shape, len(rows), len(cols)), matrix.nnz):
        return None
    old_rows = as_array(rows)
    if not (matrix.in_memory or (np.diff(old_rows[old_rows != ABSENT]) > 0).all()):
        return None
    old_cols = as_array(cols)
    present = np.flatnonzero(old_cols != ABSENT)
    new_cols = np.full(matrix.shape[1], _DROPPED, index_dtype(len(rows), len(cols)))
    new_cols[old_cols[present]] = present
    return new_cols if np.count_nonzero(new_cols != _DROPPED) == len(present) else None


def _gathered_bands(matrix: Matrix, old_rows: Array, new_cols: Array) -> Iterator[Band]:
    reached = np.maximum.accumulate(old_rows)
    for band in matrix.covering_bands():
        first, last = np.searchsorted(reached, [band.first_row, band.end_row]).tolist()
        if first < last:
            own_rows = np.where(old_rows[first:last] == ABSENT, ABSENT, old_rows[first:last] - band.first_row)
            yield _gathered(band, own_rows, new_cols, matrix)._replace(first_row=first)


def _gathered(band: Band, old_rows: Array, new_cols: Array, matrix: Matrix) -> Band:
    threads = matrix.context.threads
    kept_cols = new_cols[new_cols != _DROPPED]
    source = {"rows": old_rows, "pointers": band.pointers, "indices": band.indices, "new_cols": new_cols}
    lengths = np.append(band.lengths(), 0)[old_rows]

    def count(first: int, last: int) -> None:
        kernels.count_kept(first=first, last=last, lengths=lengths, **source)

    if len(kept_cols) < len(new_cols):
        threads.split(count, len(old_rows), work=band.nnz)
    pointers = prefix_sums(lengths)
    if pointers[-1] > band.nnz:  # rows are repeated
        matrix.context.budget.require(int(pointers[-1]) * matrix.entry_bytes, "the selection")
    result = Band(0, pointers, np.empty(pointers[-1], new_cols.dtype), np.empty(pointers[-1], band.values.dtype))

    def gather(first: int, last: int) -> None:
        kernels.gather_kept(
            values=as_bits(band.values),
            first=first,
            last=last,
            out_pointers=pointers,
            out_indices=result.indices,
            out_values=as_bits(result.values),
            **source,
        )

    threads.run(gather, result.spans(threads))
    return result if row_sort.is_ascending(kept_cols) else row_sort.sort_rows(result, threads)


class _Finder:
    """Finds the new places of old rows or columns, without an array over the old side."""

    def __init__(self, positions: Positions) -> None:
        self._positions = positions
        if not isinstance(positions, range):
            self._places = np.argsort(positions, kind="stable")
            self._sorted = positions[self._places]

    def find(self, ids: Array) -> tuple[Array, Array]:
        """Which of `ids` are kept, each as often as it is selected; and their new places."""
        positions = self._positions
        if isinstance(positions, range):
            places, rest = np.divmod(ids.astype(np.int64) - positions.start, positions.step)
            which = np.flatnonzero((rest == 0) & (places >= 0) & (places < len(positions)))
            return which, places[which]
        firsts = np.searchsorted(self._sorted, ids, "left")
        counts = np.searchsorted(self._sorted, ids, "right") - firsts
        which = owners(counts)
        repeat_numbers = np.arange(len(which)) - prefix_sums(counts)[which]
        return which, self._places[firsts[which] + repeat_numbers]
