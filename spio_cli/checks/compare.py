"""Are two matrices the same? A position that one of them does not store counts as +0, as in the fingerprint."""

import math
from typing import NamedTuple

import numpy as np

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


def _compare_rows(match: Match, tolerance: Tolerance) -> Comparison:
    extra = match.only_right()
    lefts = np.append(match.left.values, np.zeros(len(extra), match.left.values.dtype))
    rights = np.append(match.partner_values(), match.right.values[extra])
    in_left = np.arange(len(lefts)) < match.left.nnz
    in_right = np.append(match.partners >= 0, np.ones(len(extra), bool))
    differs = in_left != in_right if tolerance.ignore_values else ~_agree(lefts, rights, tolerance)
    bad = np.flatnonzero(differs)
    if not len(bad):
        return Comparison(differing=0, first=[], largest=None)
    left_entries = match.left.triplets()
    extra_entries = match.right.triplets().select(extra)
    rows = np.append(left_entries.rows, extra_entries.rows)[bad]
    cols = np.append(left_entries.cols, extra_entries.cols)[bad]
    distances = np.nan_to_num(_distance(lefts[bad], rights[bad]), nan=math.inf, posinf=math.inf)

    def difference(number: int) -> Difference:
        entry = bad[number]
        return Difference(
            row=int(rows[number]),
            col=int(cols[number]),
            left=lefts[entry].item() if in_left[entry] else None,
            right=rights[entry].item() if in_right[entry] else None,
            distance=float(distances[number]),
        )

    first = np.lexsort((cols, rows))[:PLACES_KEPT]
    return Comparison(
        differing=len(bad),
        first=[difference(number) for number in first],
        largest=difference(int(np.argmax(distances))),
    )


def _agree(left: Array, right: Array, tolerance: Tolerance) -> Array:
    if tolerance.rtol is None and tolerance.atol is None:
        return _identical(left, right)
    with np.errstate(all="ignore"):
        distance = _distance(left, right)
        bound = (tolerance.atol or 0) + (tolerance.rtol or 0) * np.abs(right.astype(complex))
        return _identical(left, right) | (np.isfinite(distance) & (distance <= bound))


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
    with np.errstate(all="ignore"):
        # Long integers need more than a double's digits, where the platform has them.
        wide = np.clongdouble if np.int64 in (left.dtype, right.dtype) else np.complex128
        return np.abs(left.astype(wide) - right.astype(wide)).astype(np.float64)
