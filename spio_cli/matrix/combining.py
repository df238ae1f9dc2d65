"""One matrix from several: their rows one below the other, or their values entry by entry."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import RequestError
from spio_cli.core.integers import ceil_div
from spio_cli.matrix import derive
from spio_cli.matrix.band import Band, Triplets, as_one, cut, is_hypersparse
from spio_cli.matrix.matching import Match, matched
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.sorting import row_sort
from spio_cli.native.kernels import Kernels, as_bits
from spio_cli.native.threads import ALONE

kernels = Kernels("spio_cli.matrix.mirror_kernels")

_CACHED_ENTRIES = 1 << 15

Operation: TypeAlias = Callable[[Array, Array], Array]


def combined(left: Matrix, right: Matrix, operation: Operation, *, absent: float, symmetry: str) -> Matrix:
    """`operation` wherever either has an entry, with `absent` for a missing one. They have one shape and one type."""
    missing = np.array([complex(absent, absent) if left.dtype.kind == "c" else absent]).astype(left.dtype)

    def merge(match: Match) -> Band:
        partners = np.concatenate([match.right.values, missing])[match.partners]
        band = match.left._replace(values=operation(match.left.values, partners))
        only_right = match.only_right()
        if not len(only_right):
            return band
        added = match.right.triplets().select(only_right)
        added = added._replace(values=operation(missing.repeat(added.nnz), added.values))
        entries = Triplets.joined([band.triplets(), added])
        grouped = row_sort.group_rows(entries, int(entries.rows.min()), int(entries.rows.max()) + 1, ALONE)
        return row_sort.sort_rows(grouped, ALONE)

    fits = left.nnz + right.nnz <= left.context.budget.capacity(left.entry_bytes)
    bands = (band for band in matched(left, right, merge) if band.nnz)
    return derive.rebuilt(
        left, as_one(bands) if fits else bands, in_memory=fits, symmetry=symmetry, labels=left.notes.labels
    )


def with_transpose(matrix: Matrix, operation: Operation, *, absent: float, symmetry: str) -> Matrix:
    """`combined` for A and Aᵀ. Where every entry has its mirror, the positions are kept and Aᵀ is never built."""
    paired = _with_mirror_values(matrix)
    if paired is None:
        return combined(matrix, derive.transpose_of(matrix), operation, absent=absent, symmetry=symmetry)
    own, mirrors = paired

    def combine(first: int, last: int) -> None:
        for start in range(first, last, _CACHED_ENTRIES):
            part = slice(start, min(start + _CACHED_ENTRIES, last))
            mirrors[part] = operation(own.values[part], mirrors[part])

    matrix.context.threads.split(combine, own.nnz)
    return derive.rebuilt(matrix, [own._replace(values=mirrors)], symmetry=symmetry, labels=matrix.notes.labels)


def _with_mirror_values(matrix: Matrix) -> tuple[Band, Array] | None:
    if not (matrix.in_memory and matrix.nnz) or is_hypersparse(matrix.shape[0], matrix.nnz):
        return None
    band = matrix.whole()
    mirrors = np.empty_like(band.values)

    def gather(first: int, last: int) -> int:
        return kernels.gather_mirrors(
            pointers=band.pointers,
            indices=band.indices,
            values=as_bits(band.values),
            first=first,
            last=last,
            cursors=np.zeros(band.height, np.int64),
            mirrors=as_bits(mirrors),
        )

    # Each share has a cursor for every row, and all those must not outweigh the entries.
    threads = matrix.context.threads
    shares = min(threads.shares(band.nnz), ceil_div(band.nnz, band.height))
    has_all = all(threads.run(gather, cut(band.pointers, ceil_div(band.nnz, shares))))
    return (band, mirrors) if has_all else None


def total(left: Matrix, right: Matrix, *, symmetry: str) -> Matrix:
    """Both are in a type that `summing_dtype` gives. Adding -0.0 leaves every bit of a value as it is."""
    return combined(left, right, checked_sum, absent=-0.0, symmetry=symmetry)


def summing_dtype(dtype: DType) -> DType:
    return np.dtype(np.int64) if dtype.kind in "bi" else dtype


def checked_sum(left: Array, right: Array) -> Array:
    with np.errstate(all="ignore"):
        sums = left + right
    if sums.dtype.kind == "i":
        overflows = ((left ^ sums) & (right ^ sums) < 0).any()
    else:
        suspects = np.flatnonzero(~np.isfinite(sums))
        overflows = (np.isfinite(left[suspects]) & np.isfinite(right[suspects])).any()
    if overflows:
        raise RequestError(f"a sum overflows {sums.dtype}", hint="convert with --scale first, to make the values less")
    return sums
