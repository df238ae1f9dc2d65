"""Are two matrices the same? A position that one of them does not store counts as +0, as in the fingerprint."""

import math
from typing import NamedTuple

import numpy as np

from spio_cli.assembly.mirror import are_equal
from spio_cli.core.arrays import Array
from spio_cli.core.findings import PLACES_KEPT
from spio_cli.layouts.row_bands import RowBands
from spio_cli.matrix import values
from spio_cli.matrix.band import Triplets
from spio_cli.matrix.matching import Match, matched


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


def compare(left: RowBands, right: RowBands, tolerance: Tolerance) -> Comparison:
    """Shapes are the caller's concern."""
    differing, first, largest = 0, list[Difference](), None
    for part in matched(left, right, lambda match: _compare_rows(match, tolerance)):
        differing += part.differing
        first += part.first[: PLACES_KEPT - len(first)]
        if part.largest and (largest is None or part.largest.distance > largest.distance):
            largest = part.largest
    return Comparison(differing, first, largest)


def _compare_rows(match: Match, tolerance: Tolerance) -> Comparison:
    extra = match.only_right()
    lefts = np.append(match.left.values, np.zeros(len(extra), match.left.values.dtype))
    rights = np.append(match.partner_values(), match.right.values[extra])
    in_left, in_right = (
        np.arange(len(lefts)) < match.left.nnz,
        np.append(match.partners >= 0, np.ones(len(extra), bool)),
    )
    bad = np.flatnonzero(in_left != in_right if tolerance.ignore_values else ~_agree(lefts, rights, tolerance))
    if not len(bad):
        return Comparison(0, [], None)
    positions = Triplets(*map(np.append, match.left.triplets(), match.right.triplets().select(extra))).select(bad)
    distances = np.nan_to_num(_distance(lefts[bad], rights[bad]), nan=math.inf, posinf=math.inf)

    def difference(k: int) -> Difference:
        sides = (
            side[bad[k]].item() if stored[bad[k]] else None for side, stored in ((lefts, in_left), (rights, in_right))
        )
        return Difference(int(positions.rows[k]), int(positions.cols[k]), next(sides), next(sides), float(distances[k]))

    first = np.lexsort((positions.cols, positions.rows))[:PLACES_KEPT]
    return Comparison(len(bad), [difference(k) for k in first], difference(int(np.argmax(distances))))


def _agree(left: Array, right: Array, tolerance: Tolerance) -> Array:
    if tolerance.rtol is None and tolerance.atol is None:
        return _identical(left, right)
    with np.errstate(all="ignore"):
        distance, bound = (
            _distance(left, right),
            (tolerance.atol or 0) + (tolerance.rtol or 0) * np.abs(right.astype(complex)),
        )
        return _identical(left, right) | (np.isfinite(distance) & (distance <= bound))


def _identical(left: Array, right: Array) -> Array:
    kinds = {left.dtype.kind, right.dtype.kind}
    if kinds <= {"b", "i"}:
        return left == right
    wide = np.dtype(np.complex128 if "c" in kinds else np.float64)
    same = ~(values.losses(left, wide).rounded | values.losses(right, wide).rounded)
    left, right = values.cast(left, wide), values.cast(right, wide)
    same &= are_equal(left.real, right.real) & ((left.real != 0) | (np.signbit(left.real) == np.signbit(right.real)))
    return same & are_equal(left.imag, right.imag) if "c" in kinds else same


def _distance(left: Array, right: Array) -> Array:
    if {left.dtype.kind, right.dtype.kind} <= {"b", "i"}:
        high, low = np.maximum(left, right).astype(np.int64), np.minimum(left, right).astype(np.int64)
        return (high.view(np.uint64) - low.view(np.uint64)).astype(np.float64)
    with np.errstate(all="ignore"):
        # Long integers need more than a double's digits, where the platform has them.
        wide = np.clongdouble if np.int64 in (left.dtype, right.dtype) else np.complex128
        return np.abs(left.astype(wide) - right.astype(wide)).astype(np.float64)
