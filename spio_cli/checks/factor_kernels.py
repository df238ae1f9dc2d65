"""The triangular solve, ILU(0) and IC(0) over sorted CSR, in the precision of the values.

`diagonal[i]` is where row i's diagonal entry is, or would be. Each kernel leaves a verdict on every row in `states`.
"""

import numpy as np

from spio_cli.checks.factor_states import BLOCKED, FINE, MISSING, NEGATIVE, OVERFLOW, ZERO
from spio_cli.matrix.search_kernels import first_at_least
from spio_cli.native.jit import Pointer, Scalar, inlined, kernel

# Searching a row beats walking it when it is this many times longer than what is looked for.
_LOPSIDED = 16


@inlined
def _has_diagonal(pointers: Pointer, indices: Pointer, diagonal: Pointer, row: int) -> bool:
    return diagonal[row] < pointers[row + 1] and indices[diagonal[row]] == row


@inlined
def _is_finite(value: Scalar) -> bool:
    return value - value == 0


@inlined
def _all_finite(values: Pointer, start: int, stop: int) -> bool:
    finite = True
    for entry in range(start, stop):
        finite &= _is_finite(values[entry])
    return finite


@inlined
def _needs_broken_row(indices: Pointer, start: int, stop: int, states: Pointer) -> bool:
    broken = False
    for entry in range(start, stop):
        broken |= states[indices[entry]] != FINE
    return broken


@inlined
def _off_diagonal(pointers: Pointer, indices: Pointer, diagonal: Pointer, row: int, lower: int) -> tuple[int, int]:
    if lower:
        return pointers[row], diagonal[row]
    return diagonal[row] + _has_diagonal(pointers, indices, diagonal, row), pointers[row + 1]


@kernel
def find_diagonal(pointers: Pointer, indices: Pointer, rows: int, diagonal: Pointer) -> None:
    for row in range(rows):
        diagonal[row] = first_at_least(indices, pointers[row], pointers[row + 1], row)


@kernel
def count_levels(pointers: Pointer, indices: Pointer, diagonal: Pointer, rows: int, lower: int, levels: Pointer) -> int:
    """The longest chain of rows that each need the one before."""
    deepest = 0
    for step in range(rows):
        row = step if lower else rows - 1 - step
        start, stop = _off_diagonal(pointers, indices, diagonal, row, lower)
        level = 0
        for entry in range(start, stop):
            level = max(level, levels[indices[entry]])
        levels[row] = level + 1
        deepest = max(deepest, level + 1)
    return deepest


@kernel
def solve(
    pointers: Pointer, indices: Pointer, values: Pointer, diagonal: Pointer, rows: int, lower: int, unit: int,
    x: Pointer, columns: int,
) -> None:  # fmt: skip
    """x ← T⁻¹x, for `columns` right-hand sides stored row by row. A row with no diagonal entry is not divided."""
    for step in range(rows):
        row = step if lower else rows - 1 - step
        start, stop = _off_diagonal(pointers, indices, diagonal, row, lower)
        divides = not unit and _has_diagonal(pointers, indices, diagonal, row)
        for column in range(columns):
            rest = x[row * columns + column]
            for entry in range(start, stop):
                rest -= values[entry] * x[indices[entry] * columns + column]
            x[row * columns + column] = np.divide(rest, values[diagonal[row]]) if divides else rest


@kernel
def judge_solve(
    pointers: Pointer, indices: Pointer, values: Pointer, diagonal: Pointer, rows: int, lower: int, unit: int,
    x: Pointer, states: Pointer,
) -> None:  # fmt: skip
    for step in range(rows):
        row = step if lower else rows - 1 - step
        start, stop = _off_diagonal(pointers, indices, diagonal, row, lower)
        if not unit and not _has_diagonal(pointers, indices, diagonal, row):
            states[row] = MISSING
        elif not unit and values[diagonal[row]] == 0:
            states[row] = ZERO
        elif _needs_broken_row(indices, start, stop, states):
            states[row] = BLOCKED
        elif _is_finite(x[row]) and (unit or _is_finite(values[diagonal[row]])):
            states[row] = FINE
        else:
            states[row] = OVERFLOW


@kernel
def ilu0(
    pointers: Pointer, indices: Pointer, values: Pointer, diagonal: Pointer, rows: int, place: Pointer, states: Pointer
) -> None:
    """A ≈ LU in place, on A's pattern; L has a unit diagonal. `place` starts below 0."""
    for row in range(rows):
        start = pointers[row]
        stop = pointers[row + 1]
        if not _has_diagonal(pointers, indices, diagonal, row):
            states[row] = MISSING
            continue
        if _needs_broken_row(indices, start, diagonal[row], states):
            states[row] = BLOCKED
            continue
        for entry in range(start, stop):
            place[indices[entry]] = entry
        for entry in range(start, diagonal[row]):
            pivot = diagonal[indices[entry]]
            end = pointers[indices[entry] + 1]
            factor = np.divide(values[entry], values[pivot])
            values[entry] = factor
            if end - pivot > _LOPSIDED * (stop - entry):
                for own in range(entry + 1, stop):
                    other = first_at_least(indices, pivot + 1, end, indices[own])
                    if other < end and indices[other] == indices[own]:
                        values[own] -= factor * values[other]
            else:
                for other in range(pivot + 1, end):
                    if place[indices[other]] >= start:
                        values[place[indices[other]]] -= factor * values[other]
        if values[diagonal[row]] == 0:
            states[row] = ZERO
        else:
            states[row] = FINE if _all_finite(values, start, stop) else OVERFLOW


@kernel
def ic0(
    pointers: Pointer, indices: Pointer, values: Pointer, diagonal: Pointer, rows: int, place: Pointer, states: Pointer
) -> None:
    """A ≈ LLᴴ in place, on the pattern of A's lower triangle. `place` starts below 0."""
    for row in range(rows):
        start = pointers[row]
        stop = diagonal[row]
        if not _has_diagonal(pointers, indices, diagonal, row):
            states[row] = MISSING
            continue
        if _needs_broken_row(indices, start, stop, states):
            states[row] = BLOCKED
            continue
        square = values[stop].real
        for entry in range(start, stop):
            first = pointers[indices[entry]]
            pivot = diagonal[indices[entry]]
            rest = values[entry]
            if pivot - first > _LOPSIDED * (entry - start):
                for own in range(start, entry):
                    other = first_at_least(indices, first, pivot, indices[own])
                    if other < pivot and indices[other] == indices[own]:
                        rest -= values[own] * np.conj(values[other])
            else:
                for other in range(first, pivot):
                    if place[indices[other]] >= start:
                        rest -= values[place[indices[other]]] * np.conj(values[other])
            values[entry] = np.divide(rest, values[pivot])
            place[indices[entry]] = entry
            square -= (values[entry] * np.conj(values[entry])).real
        values[stop] = np.sqrt(abs(square))
        if not _is_finite(square):
            states[row] = OVERFLOW
        elif square > 0:
            states[row] = FINE
        elif square == 0:
            states[row] = ZERO
        else:
            states[row] = NEGATIVE
