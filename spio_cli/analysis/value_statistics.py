"""The values' range, norms and narrowest type, and what the same pass learns of the diagonal."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from spio_cli.analysis.rows import magnitudes, row_sums
from spio_cli.layouts.row_bands import RowBands
from spio_cli.matrix.band import Band
from spio_cli.matrix.values import losses
from spio_cli.native import threads

_BY_SIZE = ("bool", "int8", "float32", "int32", "float64", "int64", "complex64", "complex128")


@dataclass(frozen=True)
class Values:
    """Ranges pass over NaN, and norms do not. `min` and `max` are None for complex values."""

    min: float | None
    max: float | None
    min_magnitude: float | None  # of those that are not zero
    max_magnitude: float | None
    zeros: int
    nans: int
    infinities: int
    norm_1: float
    norm_inf: float
    norm_frobenius: float
    dominance: str | None  # by rows: strict, weak or none; None unless square
    dominant_rows: int | None
    narrowest_dtype: str


class Diagonal(NamedTuple):
    missing: int
    zeros: int


class _Part(NamedTuple):
    extremes: list[Any]  # of the values, where they are real
    smallest: float
    largest: float
    counts: tuple[int, ...]
    longest_row: float
    norm: float


def value_statistics(matrix: RowBands, transpose: RowBands | None, unstored_zeros: int) -> tuple[Values, Diagonal]:
    """`transpose` is None if its magnitudes are the matrix's own. A dense file's zeros come as `unstored_zeros`."""
    lossless = list(_BY_SIZE[: _BY_SIZE.index(matrix.dtype.name) + 1])[bool(unstored_zeros) :] or ["int8"]
    in_flight, (rows, cols) = matrix.budget.chunks_in_flight, matrix.shape
    parts = list(threads.in_order(partial(_survey, lossless), matrix.small_bands(), in_flight))
    zeros, nans, infinities, stored, zero_diagonal, weak, strict = (sum(p.counts[k] for p in parts) for k in range(7))
    norm_inf = float(np.max([part.longest_row for part in parts], initial=0))
    column_sums = threads.in_order(_longest_row, transpose.small_bands(), in_flight) if transpose else [norm_inf]
    extremes = [value for part in parts for value in part.extremes] + [0] * bool(
        unstored_zeros and matrix.dtype.kind != "c"
    )
    smallest = min((part.smallest for part in parts if not math.isnan(part.smallest)), default=None)
    values = Values(
        min=min(extremes, default=None),
        max=max(extremes, default=None),
        min_magnitude=smallest,
        max_magnitude=max((part.largest for part in parts if not math.isnan(part.largest)), default=None),
        zeros=zeros + unstored_zeros,
        nans=nans,
        infinities=infinities,
        norm_1=float(np.max(list(column_sums), initial=0)),
        norm_inf=norm_inf,
        norm_frobenius=math.nan if nans else math.hypot(*(part.norm for part in parts)),
        dominance=None if rows != cols else "none" if weak else "strict" if strict == rows else "weak",
        dominant_rows=rows - weak if rows == cols else None,
        narrowest_dtype=lossless[0],
    )
    return values, Diagonal(min(rows, cols) - stored, zero_diagonal)


def _longest_row(band: Band) -> float:
    return float(row_sums(band, magnitudes(band.values)).totals().max(initial=0))


def _survey(lossless: list[str], band: Band) -> _Part:
    """Strikes from `lossless` the types that this band rules out. The last is the matrix's own."""
    values, sizes = band.values, magnitudes(band.values)
    for name in lossless[:-1]:
        if any(mask.any() for some in (values[:64], values) for mask in losses(some, np.dtype(name))):
            with suppress(ValueError):  # another thread was first
                lossless.remove(name)
    sums, largest = row_sums(band, sizes), float(sizes.max(initial=0))
    nans = infinities = 0
    if not math.isfinite(largest):
        is_nan = np.isnan(values)
        nans, infinities = int(is_nan.sum()), int((np.isinf(values) & ~is_nan).sum())
        values, sizes = values[~is_nan], sizes[~is_nan]
        largest = float(sizes.max(initial=0))
    smallest, zeros = float(sizes.min(initial=math.inf)), 0
    if smallest == 0:
        zeros, smallest = int(np.count_nonzero(sizes == 0)), float(sizes.min(initial=math.inf, where=sizes > 0))
    # Squares of very large or very small values are taken to scale.
    scale = 1.0 if 1e-100 < largest < 1e100 or largest in (0, math.inf) else largest
    scaled = sizes if scale == 1 else sizes / scale
    with np.errstate(all="ignore"):
        norm = scale * math.sqrt(np.einsum("i,i", scaled, scaled))
    numbers = values.view(np.uint8) if values.dtype == bool else values
    tallies = (sums.diagonal != -1, sums.diagonal == 0, ~sums.is_dominant(), sums.is_strictly_dominant())
    return _Part(
        [numbers.min().item(), numbers.max().item()] if len(values) and values.dtype.kind != "c" else [],
        smallest if len(values) > zeros else math.nan,
        largest if len(values) else math.nan,
        (zeros, nans, infinities, *(int(np.count_nonzero(tally)) for tally in tallies)),
        float(sums.totals().max(initial=0)),
        norm,
    )
