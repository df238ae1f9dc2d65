"""The triangular solve over sorted CSR, in the precision of the values."""

import numpy as np

from spio_cli.native.jit import Pointer, inlined, kernel
from spio_cli.numerics.pivot_kernels import has_diagonal, is_finite, needs_broken_row
from spio_cli.numerics.pivots import BLOCKED, FINE, MISSING, OVERFLOW, ZERO


@inlined
def _off_diagonal(pointers: Pointer, indices: Pointer, diagonal: Pointer, row: int, lower: int) -> tuple[int, int]:
    if lower:
        return pointers[row], diagonal[row]
    return diagonal[row] + has_diagonal(pointers, indices, diagonal, row), pointers[row + 1]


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
        divides = not unit and has_diagonal(pointers, indices, diagonal, row)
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
        if not unit and not has_diagonal(pointers, indices, diagonal, row):
            states[row] = MISSING
        elif not unit and values[diagonal[row]] == 0:
            states[row] = ZERO
        elif needs_broken_row(indices, start, stop, states):
            states[row] = BLOCKED
        elif is_finite(x[row]) and (unit or is_finite(values[diagonal[row]])):
            states[row] = FINE
        else:
            states[row] = OVERFLOW
