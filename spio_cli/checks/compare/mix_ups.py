"""The usual reasons why two files that should hold one matrix do not."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from spio_cli.checks.compare.entries import Difference, Tolerance, are_same
from spio_cli.matrix import derive
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.stores import RowStore
from spio_cli.transforms.conjugate import conjugated
from spio_cli.transforms.triangle import one_triangle

# What may have been shifted by one: how far down, how far right, and what that is called.
_SHIFTS = ((1, 1, "indices"), (0, 1, "columns"), (1, 0, "rows"))
_DOUBLE_ROUNDINGS = 1e-14
_SINGLE_ROUNDING = 1e-7
_PRINTED_DIGITS = range(15, 4, -1)


def mix_up(matrix: Matrix, other: Matrix, name: str, tolerance: Tolerance, sample: Difference) -> str | None:
    """`name` is the other one's, and `sample` is any of their differences."""
    if matrix.shape == other.shape[::-1] and _fits_mirror(sample, other, tolerance):
        transpose = derive.transpose_of(other)
        if are_same(matrix, transpose, tolerance):
            return f"{name} is the transpose of this matrix"
        if other.dtype.kind == "c" and are_same(matrix, conjugated(transpose), tolerance):
            return f"{name} is the conjugate transpose of this matrix"
    for down, right, which in _SHIFTS:
        if are_same(_shifted(matrix, down, right), other, tolerance):
            return f"{name} is this matrix with its {which} shifted up by one; check the index base"
        if are_same(matrix, _shifted(other, down, right), tolerance):
            return f"{name} is this matrix with its {which} shifted down by one; check the index base"
    if matrix.shape != other.shape:
        return None
    rtol = _rounding_of(sample)
    if rtol and are_same(matrix, other, Tolerance(rtol=rtol)):
        return f"the two differ only by rounding; --rtol {rtol:g} allows for it"
    return _as_triangle(matrix, other, name, tolerance, sample)


def _rounding_of(sample: Difference) -> float | None:
    """The relative size of a rounding that would explain this difference."""
    if not (isinstance(sample.left, float | complex) and isinstance(sample.right, float | complex)):
        return None
    if sample.distance <= _DOUBLE_ROUNDINGS * math.hypot(sample.right.real, sample.right.imag) < math.inf:
        return _DOUBLE_ROUNDINGS if sample.distance else None
    for exact, rounded in ((sample.left, sample.right), (sample.right, sample.left)):
        with np.errstate(over="ignore"):
            if complex(np.complex64(exact)) == rounded:
                return _SINGLE_ROUNDING
        for digits in _PRINTED_DIGITS:
            if complex(f"{exact:.{digits}g}") == rounded:
                return float(f"1e{1 - digits}")
    return None


def _as_triangle(matrix: Matrix, other: Matrix, name: str, tolerance: Tolerance, sample: Difference) -> str | None:
    if matrix.shape[0] != matrix.shape[1] or sample.row == sample.col or None not in (sample.left, sample.right):
        return None
    side = "lower" if sample.row < sample.col else "upper"
    remedy = "--input-symmetry mirrors a file that holds one"
    if sample.right is None and are_same(one_triangle(matrix, side), other, tolerance):
        return f"{name} is the {side} triangle of this matrix; {remedy}"
    if sample.left is None and are_same(matrix, one_triangle(other, side), tolerance):
        return f"this matrix is the {side} triangle of {name}; {remedy}"
    return None


def _fits_mirror(sample: Difference, other: Matrix, tolerance: Tolerance) -> bool:
    """One entry mostly shows that there is no use in building the transpose."""
    if tolerance.ignore_values:
        return True
    mirror = _value_at(other, row=sample.col, col=sample.row)
    size = math.hypot(mirror.real, mirror.imag)  # `abs` raises an error where this overflows
    bound = (tolerance.atol or 0) + (tolerance.rtol or 0) * size
    is_apart = abs((sample.left or 0).real - mirror.real) > bound  # which a NaN is not
    return not is_apart


def _value_at(matrix: Matrix, *, row: int, col: int) -> complex:
    for band in matrix.bands():
        own = band.part(band.rows_below(row), band.rows_below(row + 1))
        for entry in np.flatnonzero(own.indices == col):
            return own.values[entry].item()
    return 0


class _ShiftedStore(RowStore):
    """It shifts a band when that is asked for, because a comparison mostly ends with the first."""

    def __init__(self, source: RowStore, down: int, right: int) -> None:
        self.in_memory = source.in_memory
        self._source = source
        self._down = down
        self._right = right

    def bands(self, *, entries: int | None = None, outline: bool = False) -> Iterator[Band]:
        for band in self._source.bands(entries=entries, outline=outline):
            yield band._replace(
                first_row=band.first_row + self._down,
                indices=band.indices + self._right,
                listed_rows=None if band.listed_rows is None else band.listed_rows + self._down,
            )


def _shifted(matrix: Matrix, down: int, right: int) -> Matrix:
    return replace(matrix, rows=_ShiftedStore(matrix.rows, down, right), symmetry="general")
