"""Walk two matrices side by side, however each is cut into bands."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from spio_cli.assembly.mirror import are_equal
from spio_cli.core.arrays import Array
from spio_cli.layouts.row_bands import RowBands
from spio_cli.matrix.band import Band, index_dtype
from spio_cli.native import threads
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
        return np.append(self.right.values, self.right.values.dtype.type(0))[self.partners]

    def only_right(self) -> Array:
        unmatched = np.ones(self.right.nnz + 1, bool)
        unmatched[self.partners] = False
        return np.flatnonzero(unmatched[:-1])


def matched(left: RowBands, right: RowBands, judge: Callable[[Match], Result]) -> Iterator[Result]:
    """`judge` for each stretch of rows, on threads and in order."""

    def match(pair: tuple[Band, Band]) -> Result:
        partners = np.empty(pair[0].nnz, np.int64)
        sides = (argument for band in pair for argument in (band.row_ids(), band.pointers, band.indices, band.height))
        kernels.match_entries(*sides, partners)
        return judge(Match(*pair, partners))

    return threads.in_order(match, _aligned(left, right), left.budget.chunks_in_flight)


def mirror_mismatches(match: Match, symmetry: str) -> Array:
    """With `right` the transpose: where the value is not what this symmetry makes of the mirror's. Absent is 0."""
    values, mirrors = match.left.values, match.partner_values()
    if symmetry != "skew":
        return ~are_equal(values, mirrors.conj() if symmetry == "hermitian" and mirrors.dtype.kind == "c" else mirrors)
    if values.dtype.kind == "b":
        return values
    wraps = values == np.iinfo(values.dtype).min if values.dtype.kind == "i" else False
    return ~are_equal(values, -mirrors) | wraps


def _aligned(*matrices: RowBands) -> Iterator[tuple[Band, Band]]:
    streams = [matrix.small_bands() for matrix in matrices]
    nothing = [
        Band(0, np.zeros(1, np.int64), np.empty(0, index_dtype(*m.shape)), np.empty(0, m.dtype)) for m in matrices
    ]
    current = [next(stream, None) for stream in streams]
    while any(current):
        end = min(band.end_row for band in current if band)
        pair = nothing.copy()
        for side, band in enumerate(current):
            if band:
                height = band.rows_below(end)
                pair[side] = band.part(0, height)
                current[side] = band.part(height, band.height) if height < band.height else next(streams[side], None)
        yield pair[0], pair[1]
