"""A few runs of neighbouring rows, on the host: enough to predict a kernel from, and to check it on."""

from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.matrix.band import Band
from spio_cli.matrix.rounding import random_operand, rounding_bound

_RUNS = 9
_SHARE = 32  # the sample has about one entry in so many
_LEAST_ENTRIES = 1 << 8  # of a run
_MOST_ENTRIES = 1 << 13
_MOST_ROWS = 1 << 13
_PERIOD = 8191  # of the vector that a kernel is tried on; a prime, so that it matches no stride of a matrix


class Mismatch(NamedTuple):
    row: int
    expected: Any
    found: Any


def sample_of(csr: Any) -> list[Band]:
    """Spread evenly over the entries, from the first to the last. `csr` counts from 0, and may be on a GPU."""
    nnz = len(csr.values)
    entries = min(max(nnz // (_SHARE * _RUNS), _LEAST_ENTRIES), _MOST_ENTRIES)
    starts = np.unique(np.linspace(0, max(nnz - entries, 0), _RUNS).astype(np.int64))
    marks = np.concatenate([starts + 1, np.minimum(starts + entries, nnz)])
    firsts, lasts = np.split(_rows_reaching(csr.pointers, marks), 2)
    bands = []
    for first, last in dict(zip((firsts - 1).tolist(), lasts.tolist(), strict=True)).items():
        pointers = on_host(csr.pointers[first : min(last, first + _MOST_ROWS) + 1]).astype(np.int64)
        stored = slice(int(pointers[0]), int(pointers[-1]))
        bands.append(Band(first, pointers - pointers[0], on_host(csr.indices[stored]), on_host(csr.values[stored])))
    return bands


def _rows_reaching(pointers: Any, marks: Array) -> Array:
    """For each count of entries, how many rows it takes to have them."""
    if isinstance(pointers, np.ndarray):
        return np.array([bisect_left(pointers, mark) for mark in marks.tolist()])
    own_marks = type(pointers)(marks.shape, pointers.dtype)
    own_marks.set(marks.astype(pointers.dtype))
    return pointers.searchsorted(own_marks).get()


def on_host(array: Any) -> Array:
    return array if isinstance(array, np.ndarray) else array.get()


def trial_period(dtype: DType) -> Array:
    """The vector to try a kernel on is this, again and again."""
    return random_operand(np.random.default_rng(0), (_PERIOD,), dtype)


def first_mismatch(sample: list[Band], period: Array, y: Any) -> Mismatch | None:
    """Rows that hold NaN or an infinity, or may overflow, are not judged."""
    wide = period.astype(np.result_type(period.dtype, np.float64))
    for band in sample:
        filled = np.flatnonzero(band.lengths())
        expected = np.zeros(band.height, wide.dtype)
        sizes = np.zeros(band.height)
        found = on_host(y[band.first_row : band.end_row])
        with np.errstate(all="ignore"):
            terms = band.values * wide[band.indices % _PERIOD]
            expected[filled] = np.add.reduceat(terms, band.pointers[filled])
            sizes[filled] = np.add.reduceat(np.abs(terms), band.pointers[filled])
            # The signs repeat with the vector, so rounding may add up along a long row.
            is_right = np.abs(found - expected) <= rounding_bound(sizes, growth=band.lengths(), dtype=period.dtype)
        for row in np.flatnonzero(~is_right & (sizes < np.finfo(period.dtype).max / 2))[:1]:
            return Mismatch(band.first_row + int(row), expected[row], found[row])
    return None
