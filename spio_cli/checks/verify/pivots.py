"""Will a triangular solve, ILU(0) or IC(0) meet a zero pivot? Found by running it, in the precision asked for."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.errors import Place, UsageError
from spio_cli.core.findings import PLACES_KEPT, Findings
from spio_cli.core.rules import Rule
from spio_cli.matrix import derive
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.rounding import working_dtype
from spio_cli.numerics.amplification import UNSTABLE, amplification
from spio_cli.numerics.ic0 import ic0
from spio_cli.numerics.ilu0 import ilu0, solve
from spio_cli.numerics.pivots import BLOCKED, FINE, MISSING, NEGATIVE, OVERFLOW, ZERO, Pattern
from spio_cli.numerics.scipy_arrays import as_scipy
from spio_cli.numerics.triangular import Triangle

_NAMES = {"spsv": "the triangular solve", "ilu0": "ILU(0)", "ic0": "IC(0)"}


@dataclass(frozen=True)
class Pivots:
    """Rows count from `base`, and each is the first of its kind. A pivot is a diagonal entry of T, U or L."""

    operation: str
    triangle: str | None
    dtype: str
    base: int
    structural_zero_pivot: int | None
    numerical_zero_pivot: int | None
    nonpositive_pivot: int | None
    smallest_pivot: float | None
    smallest_pivot_row: int | None
    overflow_row: int | None
    levels: int
    unreached_rows: int = 0  # they need a row that failed, so their pivots are not known


def check_pivots(
    matrix: Matrix, operation: str, findings: Findings, *, base: int, triangle: str | None, unit_diagonal: bool,
    pivot_tol: float | None, dtype: str | None,
) -> Pivots:  # fmt: skip
    """The solve and IC(0) read one triangle, by default the lower. Rows that need a failed row are not judged."""
    if unit_diagonal and operation != "spsv":
        raise UsageError(f"--assume-unit-diagonal applies to a triangular solve, not to {operation}")
    working = working_dtype(matrix.dtype, dtype)
    name = _NAMES[operation]
    triangle = None if operation == "ilu0" else triangle or "lower"
    lower = operation != "spsv" or triangle == "lower"
    # The transposed upper triangle has the conjugate factor, and so the same pivots.
    transposes = operation == "ic0" and triangle == "upper"
    oriented = derive.cast_to(derive.transpose_of(matrix) if transposes else matrix, working)
    if operation == "spsv":
        pattern = Pattern.of(oriented)
        values = oriented.whole().values
        states = Triangle(pattern, values, lower=lower, unit=unit_diagonal).states()
    else:
        factors = ilu0(oriented) if operation == "ilu0" else ic0(oriented)
        pattern, values, states = factors
        if operation == "ilu0" and (states == FINE).all():
            growth = amplification(as_scipy(oriented), partial(solve, factors), working)
            if growth >= UNSTABLE:
                findings.error(Rule.UNSTABLE_FACTORS, f"the factors of {name} amplify a vector by {growth:.0e}")

    def report(rule: Rule, rows: Array, message: str) -> int | None:
        if not len(rows):
            return None
        places = [Place(row=int(row) + base, base=base) for row in rows[:PLACES_KEPT]]
        findings.error(rule, message, places, len(rows))
        return places[0].row

    def rows_that_are(*kinds: int) -> Array:
        return np.flatnonzero(np.isin(states, kinds))

    structural = report(Rule.STRUCTURAL_ZERO_PIVOT, rows_that_are(MISSING), f"{name} needs a diagonal entry here")
    numerical = report(Rule.NUMERICAL_ZERO_PIVOT, rows_that_are(ZERO), f"{name} meets a pivot of zero in {working}")
    nonpositive = None
    if operation == "ic0":
        message = f"{name} meets a pivot that is not positive"
        nonpositive = report(Rule.NONPOSITIVE_PIVOT, rows_that_are(ZERO, NEGATIVE), message)
    overflowing = rows_that_are(OVERFLOW)
    if not lower:
        overflowing = overflowing[::-1]  # an upper solve starts from the last row
    overflow = report(Rule.PIVOT_OVERFLOW, overflowing, f"{name} gives a value that is not finite in {working}")

    is_known = states != MISSING
    if operation != "spsv":  # a solve's pivots are known beforehand, even in rows that it never reaches
        is_known &= states != BLOCKED
    if unit_diagonal:
        is_known[:] = False
    known = np.flatnonzero(is_known)
    sizes = np.abs(values[pattern.diagonal[known]]).astype(np.float64)
    is_finite = np.isfinite(sizes)
    known = known[is_finite]
    sizes = sizes[is_finite]
    if pivot_tol is not None:
        small = known[(sizes > 0) & (sizes <= pivot_tol)]
        report(Rule.SMALL_PIVOT, small, f"{name} meets a pivot of {pivot_tol:g} or less")
    return Pivots(
        operation=operation,
        triangle=triangle,
        dtype=working.name,
        base=base,
        structural_zero_pivot=structural,
        numerical_zero_pivot=numerical,
        nonpositive_pivot=nonpositive,
        smallest_pivot=float(sizes.min()) if len(known) else None,
        smallest_pivot_row=int(known[sizes.argmin()]) + base if len(known) else None,
        overflow_row=overflow,
        levels=Triangle(pattern, values, lower=lower).levels(),
        unreached_rows=0 if operation == "spsv" else len(rows_that_are(BLOCKED)),
    )
