"""The values' range, norms and narrowest type, and what the same pass learns of the diagonal."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from spio_cli.analysis.columns import Columns
from spio_cli.analysis.rows import BandSurvey, magnitudes, survey_of
from spio_cli.core.arrays import Array
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.values import losses

_BY_SIZE = ("bool", "int8", "float32", "int32", "float64", "int64", "complex64", "complex128")
_SAMPLE = 64  # the first few values mostly rule a type out
# Squares of magnitudes beyond these may overflow or vanish.
_LEAST_UNSCALED = 1e-100
_MOST_UNSCALED = 1e100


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


class _Survey(NamedTuple):
    """What one band holds. The ranges pass over NaN."""

    found: BandSurvey
    extremes: list[Any]  # of the values, where they are real
    has_numbers: bool  # other than NaN
    has_nonzeros: bool
    nans: int
    infinities: int
    norm: float


def value_statistics(
    matrix: Matrix, columns: Callable[[], Columns | None], unstored_zeros: int
) -> tuple[Values, Diagonal]:
    """`columns` is asked last, and gives None if they are the same as the rows.

    A dense file's zeros come as `unstored_zeros`.
    """
    rows, cols = matrix.shape
    lossless = _candidate_types(matrix.dtype.name, has_zeros=unstored_zeros > 0)
    parts = list(matrix.context.in_order(partial(_survey, lossless), matrix.small_bands()))

    norm_inf = _greatest([part.found.largest_row_sum for part in parts])

    extremes = [value for part in parts for value in part.extremes]
    if unstored_zeros and matrix.dtype.kind != "c":
        extremes.append(0)
    nans = sum(part.nans for part in parts)
    dominant_rows = rows - sum(part.found.outweighed_rows for part in parts)
    strictly_dominant_rows = sum(part.found.strictly_dominant_rows for part in parts)
    values = Values(
        min=min(extremes, default=None),
        max=max(extremes, default=None),
        min_magnitude=min((part.found.min_magnitude for part in parts if part.has_nonzeros), default=None),
        max_magnitude=max((part.found.max_magnitude for part in parts if part.has_numbers), default=None),
        zeros=sum(part.found.zeros for part in parts) + unstored_zeros,
        nans=nans,
        infinities=sum(part.infinities for part in parts),
        norm_1=found.largest_sum if (found := columns()) else norm_inf,
        norm_inf=norm_inf,
        norm_frobenius=math.nan if nans else math.hypot(*(part.norm for part in parts)),
        dominance=_dominance(rows, dominant_rows, strictly_dominant_rows) if rows == cols else None,
        dominant_rows=dominant_rows if rows == cols else None,
        narrowest_dtype=lossless[0],
    )
    diagonal = Diagonal(
        missing=min(rows, cols) - sum(part.found.stored_on_diagonal for part in parts),
        zeros=sum(part.found.zeros_on_diagonal for part in parts),
    )
    return values, diagonal


def _candidate_types(own: str, has_zeros: bool) -> list[str]:
    """By size, up to the matrix's own type."""
    names = list(_BY_SIZE[: _BY_SIZE.index(own) + 1])
    if has_zeros:
        names.remove("bool")  # a pattern holds only ones
    return names or ["int8"]


def _dominance(rows: int, dominant_rows: int, strictly_dominant_rows: int) -> str:
    if dominant_rows < rows:
        return "none"
    return "strict" if strictly_dominant_rows == rows else "weak"


def _greatest(sums: list[float]) -> float:
    """NumPy's maximum keeps a NaN, where Python's may drop it."""
    return float(np.max(sums, initial=0))


def _survey(lossless: list[str], band: Band) -> _Survey:
    values = band.values
    _strike_lossy_types(lossless, values)
    numbers = magnitudes(values) if values.dtype.kind == "c" else values.astype(np.float64, copy=False)
    found = survey_of(band, numbers)
    norm = euclidean_norm(numbers, found.max_magnitude)
    nans = 0
    infinities = 0
    if not math.isfinite(norm):
        is_nan = np.isnan(values)
        nans = _count(is_nan)
        infinities = _count(np.isinf(values) & ~is_nan)
        # The magnitude of a complex NaN may be infinite.
        found = found._replace(max_magnitude=float(np.abs(numbers[~is_nan]).max(initial=0)))
    is_measured = values.dtype.kind == "f" and nans < len(values)
    return _Survey(
        found=found,
        extremes=[found.min, found.max] if is_measured else _whole_extremes(values),
        has_numbers=nans < len(values),
        has_nonzeros=nans + found.zeros < len(values),
        nans=nans,
        infinities=infinities,
        norm=norm,
    )


def _strike_lossy_types(lossless: list[str], values: Array) -> None:
    """The last type is the matrix's own, and stays."""
    for name in lossless[:-1]:
        if _loses(values[:_SAMPLE], name) or _loses(values, name):
            with suppress(ValueError):  # another thread was first
                lossless.remove(name)


def _loses(values: Array, dtype_name: str) -> bool:
    lost = losses(values, np.dtype(dtype_name))
    return bool(lost.rounded.any() or lost.broken.any())


def _whole_extremes(values: Array) -> list[Any]:
    """Those of integers, which a double may not hold."""
    if not len(values) or values.dtype.kind not in "bi":
        return []
    numbers = values.view(np.uint8) if values.dtype == bool else values
    return [numbers.min().item(), numbers.max().item()]


def euclidean_norm(sizes: Array, largest: float) -> float:
    scale = 1.0
    if not (_LEAST_UNSCALED < largest < _MOST_UNSCALED or largest in (0, math.inf)):
        scale = largest
        sizes = sizes / scale
    with np.errstate(all="ignore"):
        return scale * math.sqrt(np.einsum("i,i", sizes, sizes))


def _count(mask: Array) -> int:
    return int(np.count_nonzero(mask))
