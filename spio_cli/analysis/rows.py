"""Each row's diagonal entry beside the rest of it: what norms, dominance and the diagonal's counts come from."""

from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.matrix.band import Band
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.analysis.survey_kernels")

# Decimal values that balance exactly, such as 0.3 against 0.1 and 0.2, must not fail by a rounding.
_SLACK = 1 + 1e-14


class RowSums(NamedTuple):
    diagonal: Array  # its magnitude, or -1 where none is stored
    others: Array

    def totals(self) -> Array:
        with np.errstate(over="ignore"):
            return self.others + np.maximum(self.diagonal, 0)

    def is_dominant(self) -> Array:
        return np.maximum(self.diagonal, 0) >= self.others / _SLACK


class BandSurvey(NamedTuple):
    """The ranges pass over NaN, and the row sum does not."""

    min: float
    max: float
    min_magnitude: float  # of those that are not zero
    max_magnitude: float
    largest_row_sum: float
    zeros: int
    stored_on_diagonal: int
    zeros_on_diagonal: int
    outweighed_rows: int
    strictly_dominant_rows: int


def survey_of(band: Band, numbers: Array) -> BandSurvey:
    """`numbers` are the band's real values as doubles, or its magnitudes."""
    figures = np.empty(5)
    counts = np.empty(5, np.int64)
    kernels.survey(
        row_ids=band.row_ids(),
        pointers=band.pointers,
        indices=band.indices,
        numbers=np.ascontiguousarray(numbers),
        height=band.height,
        slack=_SLACK,
        figures=figures,
        counts=counts,
    )
    return BandSurvey._make([*figures.tolist(), *counts.tolist()])


def magnitudes(values: Array) -> Array:
    wide = np.complex128 if values.dtype.kind == "c" else np.float64
    with np.errstate(all="ignore"):
        return np.abs(values.astype(wide, copy=False))


def row_sums(band: Band, sizes: Array) -> RowSums:
    sums = RowSums(diagonal=np.empty(band.height), others=np.empty(band.height))
    kernels.sum_rows(
        row_ids=band.row_ids(),
        pointers=band.pointers,
        indices=band.indices,
        magnitudes=sizes,
        height=band.height,
        diagonal=sums.diagonal,
        others=sums.others,
    )
    return sums
