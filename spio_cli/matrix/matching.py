"""Walk two matrices side by side, however each is cut into bands."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.values import are_equal
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.matrix.match_kernels")

Result = TypeVar("Result")


class Match(NamedTuple):
    """The same rows of two matrices. `partners[k]` is the entry of `right` at the position of `left`'s k-th, or -1."""

    left: Band
    right: Band
    partners: Array

    def partner_values(self) -> Array:
        """For each entry of `left`, the value that `right` has there."""
        absent = self.right.values.dtype.type(0)
        return np.append(self.right.values, absent)[self.partners]

    def only_right(self) -> Array:
        unmatched = np.ones(self.right.nnz + 1, bool)  # the last takes the partners that are -1
        unmatched[self.partners] = False
        return np.flatnonzero(unmatched[:-1])


def matched(left: Matrix, right: Matrix, judge: Callable[[Match], Result]) -> Iterator[Result]:
    """`judge` for each stretch of rows, on threads and in order."""

    def match(pair: tuple[Band, Band]) -> Result:
        own, other = pair
        partners = np.empty(own.nnz, np.int64)
        kernels.match_entries(
            row_ids=own.row_ids(),
            pointers=own.pointers,
            indices=own.indices,
            height=own.height,
            other_row_ids=other.row_ids(),
            other_pointers=other.pointers,
            other_indices=other.indices,
            other_height=other.height,
            matches=partners,
        )
        return judge(Match(own, other, partners))

    return left.context.in_order(match, _aligned(left, right))


def is_same_operator(left: Matrix, right: Matrix) -> bool:
    """Whether the two give the same products. A stored zero counts as none."""

    def agree(match: Match) -> bool:
        is_equal = are_equal(match.left.values, match.partner_values()).all()
        return bool(is_equal and not match.right.values[match.only_right()].any())

    if left.has_duplicates or right.has_duplicates or left.shape != right.shape:
        return left is right
    return left is right or all(matched(left, right, agree))


def mirror_mismatches(match: Match, symmetry: str) -> Array:
    """With `right` the transpose: where the value is not what this symmetry makes of the mirror's. Absent is 0."""
    values = match.left.values
    mirrors = match.partner_values()
    kind = values.dtype.kind
    if symmetry == "hermitian" and kind == "c":
        return ~are_equal(values, mirrors.conj())
    if symmetry != "skew":
        return ~are_equal(values, mirrors)
    if kind == "b":
        return values
    differs = ~are_equal(values, -mirrors)
    # The least integer is its own negative.
    return differs | (values == np.iinfo(values.dtype).min) if kind == "i" else differs


class _Walker:
    """Gives a matrix's rows up to any row, as long as that lies in the band at hand."""

    def __init__(self, matrix: Matrix) -> None:
        self._bands = matrix.small_bands()
        self._nothing = Band.empty(matrix.shape, matrix.dtype)
        self.band = next(self._bands, None)

    def take(self, end_row: int) -> Band:
        band = self.band
        if band is None:
            return self._nothing
        height = band.rows_below(end_row)
        self.band = band.part(height, band.height) if height < band.height else next(self._bands, None)
        return band.part(0, height)


def _aligned(left: Matrix, right: Matrix) -> Iterator[tuple[Band, Band]]:
    own = _Walker(left)
    other = _Walker(right)
    while own.band or other.band:
        end_row = min(band.end_row for band in (own.band, other.band) if band)
        yield own.take(end_row), other.take(end_row)
