"""R⁻¹ A C⁻¹ for diagonal R and C, or a multiple of A. A symmetry survives where R and C are the same."""

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.matrix import derive
from spio_cli.matrix.band import Band, is_hypersparse
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.selecting import occupied
from spio_cli.matrix.steps import Divisors, Scaled
from spio_cli.matrix.values import magnitudes
from spio_cli.transforms.shared.dividing import divided, divisors_of_entries
from spio_cli.transforms.shared.operands import require_single_entries, require_square

_RUIZ_TOLERANCE = 1e-4
_MOST_RUIZ_PASSES = 50  # each halves the logarithm of the imbalance


def scaled(matrix: Matrix, scale: str | float) -> Matrix:
    if isinstance(scale, str):
        require_single_entries(matrix, f"--scale {scale}")
        scaling = {"jacobi": _jacobi, "rows": _by_rows, "cols": _by_cols, "ruiz": _ruiz}[scale](matrix)
    else:
        scaling = Scaled(matrix.shape, factor=scale)
    symmetry = "general" if scale in ("rows", "cols") else matrix.symmetry
    return derive.after(scaling, divided(matrix, scaling, symmetry=symmetry))


def _jacobi(matrix: Matrix) -> Scaled:
    """The magnitudes of the diagonal are used, so that a negative entry becomes -1."""
    require_square(matrix, "--scale jacobi")
    rows, _ = _ones(matrix)

    def fill(band: Band) -> int:
        on_diagonal = np.flatnonzero(band.on_diagonal())
        sizes = magnitudes(band.values[on_diagonal])
        rows.values[rows.slots(band.indices[on_diagonal])] = np.sqrt(_usable(sizes))
        return int(np.count_nonzero(_is_usable(sizes)))

    usable = sum(matrix.context.in_order(fill, matrix.small_bands()))
    if unscaled := matrix.shape[0] - usable:
        message = "a row whose diagonal is missing, zero or not finite is not scaled, and neither is its column"
        matrix.context.findings.caution("not_scaled", message, count=unscaled, hint="--scale ruiz needs no diagonal")
    return Scaled(matrix.shape, rows=rows, cols=rows)


def _by_rows(matrix: Matrix) -> Scaled:
    rows, _ = _ones(matrix)
    return Scaled(matrix.shape, rows=rows._replace(values=_largest_in_rows(matrix, Scaled(matrix.shape), rows)))


def _by_cols(matrix: Matrix) -> Scaled:
    _, cols = _ones(matrix)
    return Scaled(matrix.shape, cols=cols._replace(values=_largest_in_cols(matrix, Scaled(matrix.shape), cols)))


def _ruiz(matrix: Matrix) -> Scaled:
    """Divide each row and column by the root of its largest magnitude, until those are all near 1."""
    rows, cols = _ones(matrix)
    for _ in range(_MOST_RUIZ_PASSES):
        so_far = Scaled(matrix.shape, rows=rows, cols=cols)
        in_rows = _largest_in_rows(matrix, so_far, rows)
        in_cols = _largest_in_cols(matrix, so_far, cols) if matrix.symmetry == "general" else in_rows
        if all((np.abs(largest - 1) <= _RUIZ_TOLERANCE).all() for largest in (in_rows, in_cols)):
            break
        rows = rows._replace(values=rows.values * np.sqrt(in_rows))
        cols = cols._replace(values=cols.values * np.sqrt(in_cols))
    return Scaled(matrix.shape, rows=rows, cols=cols)


def _ones(matrix: Matrix) -> tuple[Divisors, Divisors]:
    height, width = matrix.shape
    if not is_hypersparse(max(height, width), matrix.nnz):
        return Divisors(np.ones(height)), Divisors(np.ones(width))
    rows, cols = occupied(matrix)
    return Divisors(np.ones(len(rows)), listed=rows), Divisors(np.ones(len(cols)), listed=cols)


def _largest_in_rows(matrix: Matrix, so_far: Scaled, rows: Divisors) -> Array:
    largest = np.zeros(len(rows.values))
    for band in matrix.small_bands():
        sizes = _finite_magnitudes(band.values)
        if so_far.rows:
            sizes /= divisors_of_entries(band, so_far)
        is_used = band.lengths() > 0
        largest[rows.slots(band.row_ids()[is_used])] = np.maximum.reduceat(sizes, band.pointers[:-1][is_used])
    return _usable(largest)


def _largest_in_cols(matrix: Matrix, so_far: Scaled, cols: Divisors) -> Array:
    largest = np.zeros(len(cols.values))
    for band in matrix.small_bands():
        sizes = _finite_magnitudes(band.values)
        if so_far.cols:
            sizes /= divisors_of_entries(band, so_far)
        np.maximum.at(largest, cols.slots(band.indices), sizes)
    return _usable(largest)


def _finite_magnitudes(values: Array) -> Array:
    """One NaN or infinity must not spoil the other entries of its row."""
    sizes = magnitudes(values)
    sizes[~np.isfinite(sizes)] = 0
    return sizes


def _is_usable(sizes: Array) -> Array:
    return np.isfinite(sizes) & (sizes > 0)


def _usable(sizes: Array) -> Array:
    return np.where(_is_usable(sizes), sizes, 1.0)
