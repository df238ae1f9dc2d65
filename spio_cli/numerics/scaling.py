"""Diagonal R and C that even out the sizes in R⁻¹ A C⁻¹. A NaN or an infinity does not count as a size."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.matrix.band import Band, is_hypersparse
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.selecting import occupied
from spio_cli.matrix.values import magnitudes
from spio_cli.native.kernels import Kernels
from spio_cli.numerics.sums import Sums, add_terms

kernels = Kernels("spio_cli.numerics.scaling_kernels")

_RUIZ_TOLERANCE = 1e-4
_MOST_RUIZ_PASSES = 50  # each halves the logarithm of the imbalance


class Divisors(NamedTuple):
    """A number for each row or column. Where few are in use, only the `listed` ones have one, and the rest have 1."""

    values: Array
    listed: Array | None = None

    def slots(self, ids: Array) -> Array:
        """Where in `values` these rows or columns are. Each must be in use."""
        return ids if self.listed is None else np.searchsorted(self.listed, ids)

    def at(self, ids: Array) -> Array:
        if self.listed is None:
            return self.values.take(ids)
        found = np.ones(len(ids))
        is_listed = np.isin(ids, self.listed)
        found[is_listed] = self.values[self.slots(ids[is_listed])]
        return found


class Scaled(NamedTuple):
    """The matrix became factor · R⁻¹ A C⁻¹. None stands for the identity."""

    shape: tuple[int, int]
    rows: Divisors | None = None
    cols: Divisors | None = None
    factor: float = 1.0


def jacobi(matrix: Matrix) -> tuple[Scaled, int]:
    """By the roots of a square matrix's diagonal, in magnitude; and how many rows have none that can be used."""
    rows, _ = _ones(matrix)

    def fill(band: Band) -> int:
        on_diagonal = np.flatnonzero(band.on_diagonal())
        sizes = magnitudes(band.values[on_diagonal])
        rows.values[rows.slots(band.indices[on_diagonal])] = np.sqrt(_usable(sizes))
        return int(np.count_nonzero(_is_usable(sizes)))

    usable = sum(matrix.context.in_order(fill, matrix.small_bands()))
    return Scaled(matrix.shape, rows=rows, cols=rows), matrix.shape[0] - usable


def by_largest(matrix: Matrix, axis: int) -> Scaled:
    slots = _ones(matrix)
    return _along(matrix, axis, slots[axis]._replace(values=_largest(matrix, *slots)[axis]))


def by_sums(matrix: Matrix, axis: int) -> tuple[Scaled, int]:
    """Of the real values along one axis; and how many rows or columns have values, but a sum that cannot be used."""
    slots = _ones(matrix)
    totals = _summed(matrix, lambda band: band.values, *slots)[axis]
    is_usable = np.isfinite(totals) & (totals != 0)
    unscaled = 0
    if not is_usable.all():
        nonzeros = _summed(matrix, lambda band: band.values != 0, *slots)[axis]
        unscaled = int(np.count_nonzero(nonzeros[~is_usable]))
    return _along(matrix, axis, slots[axis]._replace(values=np.where(is_usable, totals, 1.0))), unscaled


def by_lengths(matrix: Matrix, axis: int) -> Scaled:
    """The Euclidean ones. The values are squared as shares of the largest, so that none overflows."""
    slots = _ones(matrix)
    largest = slots[axis]._replace(values=_largest(matrix, *slots)[axis])

    def squares(band: Band) -> Array:
        sizes = magnitudes(band.values).astype(np.float64)
        return np.square(np.where(np.isfinite(sizes), sizes, 0) / largest.at(band.triplets()[axis]))

    with np.errstate(over="ignore"):
        lengths = largest.values * np.sqrt(_summed(matrix, squares, *slots)[axis])
    return _along(matrix, axis, largest._replace(values=_usable(lengths)))


def ruiz(matrix: Matrix, rounded: Callable[[Array], Array] = np.asarray) -> Scaled:
    """Divide each row and column by the root of its largest magnitude, `rounded`, until those are all near 1."""
    rows, cols = _ones(matrix)
    for _ in range(_MOST_RUIZ_PASSES):
        in_rows, in_cols = map(rounded, _largest(matrix, rows, cols))
        if all((np.abs(largest - 1) <= _RUIZ_TOLERANCE).all() for largest in (in_rows, in_cols)):
            break
        rows = rows._replace(values=rows.values * np.sqrt(in_rows))
        cols = cols._replace(values=cols.values * np.sqrt(in_cols))
    return Scaled(matrix.shape, rows=rows, cols=cols)


def powers_of_four(sizes: Array) -> Array:
    """Near the sizes. Their roots are powers of two, and a scaling by those is exact."""
    _, exponents = np.frexp(sizes)
    return np.ldexp(1.0, 2 * (np.minimum(exponents, np.finfo(np.float64).maxexp - 1) // 2))


def _ones(matrix: Matrix) -> tuple[Divisors, Divisors]:
    height, width = matrix.shape
    if not is_hypersparse(max(height, width), matrix.nnz):
        return Divisors(np.ones(height)), Divisors(np.ones(width))
    rows, cols = occupied(matrix)
    return Divisors(np.ones(len(rows)), listed=rows), Divisors(np.ones(len(cols)), listed=cols)


def _along(matrix: Matrix, axis: int, divisors: Divisors) -> Scaled:
    return Scaled(matrix.shape, cols=divisors) if axis else Scaled(matrix.shape, rows=divisors)


def _summed(matrix: Matrix, terms: Callable[[Band], Array], rows: Divisors, cols: Divisors) -> Sums:
    zeros = Sums(np.zeros(len(rows.values)), np.zeros(len(cols.values)))
    return add_terms(matrix, terms, zeros, rows.slots, cols.slots)


def _largest(matrix: Matrix, rows: Divisors, cols: Divisors) -> tuple[Array, Array]:
    """In each row and in each column of R⁻¹ A C⁻¹, from one pass."""
    in_rows = np.zeros(len(rows.values))
    in_cols = np.zeros(len(cols.values))
    for band in matrix.small_bands():
        kernels.raise_largest(
            height=band.height,
            pointers=band.pointers,
            row_slots=rows.slots(band.row_ids()).astype(np.int64, copy=False),
            col_slots=cols.slots(band.indices),
            sizes=magnitudes(band.values),
            row_divisors=rows.values,
            col_divisors=cols.values,
            in_rows=in_rows,
            in_cols=in_cols,
        )
    return _usable(in_rows), _usable(in_cols)


def _is_usable(sizes: Array) -> Array:
    return np.isfinite(sizes) & (sizes > 0)


def _usable(sizes: Array) -> Array:
    return np.where(_is_usable(sizes), sizes, 1.0)
