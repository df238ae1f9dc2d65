"""ILU(0) over sorted CSR, in the precision of the values."""

import numpy as np

from spio_cli.matrix.search_kernels import first_at_least
from spio_cli.native.jit import Pointer, kernel
from spio_cli.numerics.pivot_kernels import LOPSIDED, all_finite, has_diagonal, needs_broken_row
from spio_cli.numerics.pivots import BLOCKED, FINE, MISSING, OVERFLOW, ZERO


@kernel
def ilu0(
    pointers: Pointer, indices: Pointer, values: Pointer, diagonal: Pointer, rows: int, place: Pointer, states: Pointer
) -> None:
    """A ≈ LU in place, on A's pattern; L has a unit diagonal. `place` starts below 0."""
    for row in range(rows):
        start = pointers[row]
        stop = pointers[row + 1]
        if not has_diagonal(pointers, indices, diagonal, row):
            states[row] = MISSING
            continue
        if needs_broken_row(indices, start, diagonal[row], states):
            states[row] = BLOCKED
            continue
        for entry in range(start, stop):
            place[indices[entry]] = entry
        for entry in range(start, diagonal[row]):
            pivot = diagonal[indices[entry]]
            end = pointers[indices[entry] + 1]
            factor = np.divide(values[entry], values[pivot])
            values[entry] = factor
            if end - pivot > LOPSIDED * (stop - entry):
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
            states[row] = FINE if all_finite(values, start, stop) else OVERFLOW
