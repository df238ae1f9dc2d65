"""Will a triangular solve, ILU(0) or IC(0) meet a zero pivot? Found by running it, in the precision asked for."""

from dataclasses import dataclass

import numpy as np

from spio_cli.assembly.matrix import Matrix
from spio_cli.checks.factor_states import BLOCKED, MISSING, NEGATIVE, OVERFLOW, ZERO
from spio_cli.checks.factors import Pattern
from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import Place, RequestError, UsageError
from spio_cli.core.findings import PLACES_KEPT, Findings
from spio_cli.matrix.values import cast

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


def check_pivots(
    matrix: Matrix, operation: str, findings: Findings, *, base: int, triangle: str | None, unit_diagonal: bool,
    pivot_tol: float | None, dtype: str | None,
) -> Pivots:  # fmt: skip
    """The solve and IC(0) read one triangle, by default the lower. Rows that need a failed row are not judged."""
    if unit_diagonal and operation != "spsv":
        raise UsageError(f"--assume-unit-diagonal applies to a triangular solve, not to {operation}")
    working, name = working_dtype(matrix.dtype, dtype), _NAMES[operation]
    triangle = None if operation == "ilu0" else triangle or "lower"
    lower = operation != "spsv" or triangle == "lower"
    # The transposed upper triangle has the conjugate factor, and so the same pivots.
    band = (matrix.transposed() if operation == "ic0" and triangle == "upper" else matrix).whole()
    pattern, values = Pattern(band.pointers, band.indices), np.array(cast(band.values, working))
    if operation == "spsv":
        pattern.judge_solve(values, lower, unit_diagonal)
    else:
        pattern.factorise(operation, values)
    states = pattern.states

    def report(rule: str, rows: Array, message: str) -> int | None:
        if not len(rows):
            return None
        places = [Place(row=int(row) + base, base=base) for row in rows[:PLACES_KEPT]]
        findings.add("error", rule, message, places, len(rows))
        return places[0].row

    def rows_that_are(*kinds: int) -> Array:
        return np.flatnonzero(np.isin(states, kinds))

    structural = report("structural_zero_pivot", rows_that_are(MISSING), f"{name} needs a diagonal entry here")
    numerical = report("numerical_zero_pivot", rows_that_are(ZERO), f"{name} meets a pivot of zero in {working}")
    not_positive = rows_that_are(*((ZERO, NEGATIVE) if operation == "ic0" else ()))
    nonpositive = report("nonpositive_pivot", not_positive, f"{name} meets a pivot that is not positive")
    overflowing = rows_that_are(OVERFLOW)[:: 1 if lower else -1]
    overflow = report("pivot_overflow", overflowing, f"{name} gives a value that is not finite in {working}")

    # A solve's pivots are known beforehand, even in rows that it never reaches.
    known = np.flatnonzero((states != MISSING) & ((states != BLOCKED) | (operation == "spsv")) & (not unit_diagonal))
    sizes = np.abs(values[pattern.diagonal[known]]).astype(np.float64)
    known, sizes = known[np.isfinite(sizes)], sizes[np.isfinite(sizes)]
    if pivot_tol is not None:
        small = known[(sizes > 0) & (sizes <= pivot_tol)]
        report("small_pivot", small, f"{name} meets a pivot of {pivot_tol:g} or less")
    smallest, its_row = (float(sizes.min()), int(known[sizes.argmin()]) + base) if len(known) else (None, None)
    firsts = (structural, numerical, nonpositive)
    return Pivots(operation, triangle, working.name, base, *firsts, smallest, its_row, overflow, pattern.levels(lower))


def working_dtype(stored: DType, asked: str | None) -> DType:
    """The type to compute in: the one asked for, or the matrix's own, or float64 for integers and patterns."""
    working = np.dtype(asked or (stored if stored.kind in "fc" else np.float64))
    if working.kind not in "fc":
        raise UsageError(f"cannot compute in {working}", hint="use float32, float64, complex64 or complex128")
    if stored.kind == "c" and working.kind != "c":
        raise RequestError(f"the matrix is complex, and {working} is not", hint="use --dtype complex64 or complex128")
    return working
