"""Are two matrices the same? A position that one of them does not store counts as +0, as in the fingerprint."""

import math
from typing import NamedTuple

import numpy as np

from spio_cli.analysis.rows import magnitudes
from spio_cli.core.arrays import Array
from spio_cli.core.findings import PLACES_KEPT
from spio_cli.matrix import values
from spio_cli.matrix.matching import Match, matched
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.values import are_equal


class Tolerance(NamedTuple):
    """Without `rtol` and `atol`, values must be equal, down to the sign of a real zero; any NaN equals any NaN."""

    rtol: float | None = None
    atol: float | None = None
    ignore_values: bool = False  # compare the stored positions alone


class Difference(NamedTuple):
    row: int
    col: int
    left: complex | None  # None where nothing is stored
    right: complex | None
    distance: float


class Comparison(NamedTuple):
    differing: int
    first: list[Difference]
    largest: Difference | None


class Unequal(NamedTuple):
    """Positions at which two matrices are not identical, by rows. A side that stores nothing has 0."""

    rows: Array
    cols: Array
    lefts: Array
    rights: Array
    in_left: Array
    in_right: Array
    distances: Array  # infinite where one side is NaN

    @property
    def size(self) -> int:
        return len(self.rows)

    def select(self, which: Array) -> "Unequal":
        return Unequal(*(array[which] for array in self))

    def beyond(self, tolerance: Tolerance) -> "Unequal":
        if tolerance.ignore_values or (tolerance.rtol is None and tolerance.atol is None):
            return self
        with np.errstate(all="ignore"):
            bounds = (tolerance.atol or 0) + (tolerance.rtol or 0) * magnitudes(self.rights)
        return self.select(~(np.isfinite(self.distances) & (self.distances <= bounds)))

    def difference(self, number: int) -> Difference:
        return Difference(
            row=int(self.rows[number]),
            col=int(self.cols[number]),
            left=self.lefts[number].item() if self.in_left[number] else None,
            right=self.rights[number].item() if self.in_right[number] else None,
            distance=float(self.distances[number]),
        )


def compare(left: Matrix, right: Matrix, tolerance: Tolerance) -> Comparison:
    """Shapes are the caller's concern."""
    differing = 0
    first: list[Difference] = []
    largest = None
    for part in matched(left, right, lambda match: _compare_rows(match, tolerance)):
        differing += part.differing
        first += part.first[: PLACES_KEPT - len(first)]
        if part.largest and (largest is None or part.largest.distance > largest.distance):
            largest = part.largest
    return Comparison(differing=differing, first=first, largest=largest)


def are_same(left: Matrix, right: Matrix, tolerance: Tolerance) -> bool:
    """It stops at the first difference."""
    return not any(matched(left, right, lambda match: unequal(match, tolerance).beyond(tolerance).size))


def unequal(match: Match, tolerance: Tolerance) -> Unequal:
    """Only `ignore_values` counts here; `Unequal.beyond` applies the rest."""
    left, right, partners = match
    partner_values = match.partner_values()
    is_alone = partners < 0
    own = np.flatnonzero(is_alone if tolerance.ignore_values else _may_differ(left.values, partner_values))
    is_right_covered = left.nnz - np.count_nonzero(is_alone) == right.nnz
    extra = own[:0] if is_right_covered else match.only_right()
    lefts = np.append(left.values[own], np.zeros(len(extra), left.values.dtype))
    rights = np.append(partner_values[own], right.values[extra])
    distances = _distance(lefts, rights)
    distances[np.isnan(distances)] = math.inf
    found = Unequal(
        rows=np.append(left.rows_of(own), right.rows_of(extra)),
        cols=np.append(left.indices[own], right.indices[extra]),
        lefts=lefts,
        rights=rights,
        in_left=np.arange(len(lefts)) < len(own),
        in_right=np.append(~is_alone[own], np.ones(len(extra), bool)),
        distances=distances,
    )
    are_all_apart = distances.all() and np.isfinite(distances).all()
    if not (tolerance.ignore_values or are_all_apart):
        found = found.select(~_identical(lefts, rights))
    return found.select(np.lexsort((found.cols, found.rows))) if len(extra) else found


def _compare_rows(match: Match, tolerance: Tolerance) -> Comparison:
    found = unequal(match, tolerance).beyond(tolerance)
    return Comparison(
        differing=found.size,
        first=[found.difference(number) for number in range(min(found.size, PLACES_KEPT))],
        largest=found.difference(int(np.argmax(found.distances))) if found.size else None,
    )


def _may_differ(left: Array, right: Array) -> Array:
    """A quick look that spares most values the exact one."""
    kinds = {left.dtype.kind, right.dtype.kind}
    with np.errstate(all="ignore"):
        suspects = (left != right) | (left.real == 0)
    if len(kinds) > 1 and "i" in kinds:  # NumPy has rounded the integers to compare them
        return np.ones_like(suspects)
    return suspects


def _identical(left: Array, right: Array) -> Array:
    kinds = {left.dtype.kind, right.dtype.kind}
    if kinds <= {"b", "i"}:
        return left == right
    wide = np.dtype(np.complex128 if "c" in kinds else np.float64)
    same = ~(values.losses(left, wide).rounded | values.losses(right, wide).rounded)
    left = values.cast(left, wide)
    right = values.cast(right, wide)
    same &= are_equal(left.real, right.real)
    same &= (left.real != 0) | (np.signbit(left.real) == np.signbit(right.real))
    if "c" in kinds:
        same &= are_equal(left.imag, right.imag)
    return same


def _distance(left: Array, right: Array) -> Array:
    if {left.dtype.kind, right.dtype.kind} <= {"b", "i"}:
        high = np.maximum(left, right).astype(np.int64)
        low = np.minimum(left, right).astype(np.int64)
        return (high.view(np.uint64) - low.view(np.uint64)).astype(np.float64)
    # Long integers need more than a double's digits, where the platform has them.
    narrowest = np.longdouble if np.int64 in (left.dtype, right.dtype) else np.float64
    wide = np.result_type(left, right, narrowest)
    with np.errstate(all="ignore"):
        return np.abs(np.subtract(left, right, dtype=wide)).astype(np.float64, copy=False)


def spelt(value: complex | None) -> str:
    """One side of a difference."""
    if value is None:
        return "nothing"
    return "1" if value is True else repr(value)
