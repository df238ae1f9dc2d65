"""IC(0) over sorted CSR, in the precision of the values."""

import numpy as np

from spio_cli.matrix.search_kernels import first_at_least
from spio_cli.native.jit import Pointer, kernel
from spio_cli.numerics.pivot_kernels import LOPSIDED, has_diagonal, is_finite, needs_broken_row
from spio_cli.numerics.pivots import BLOCKED, FINE, MISSING, NEGATIVE, OVERFLOW, ZERO


@kernel
def ic0(
    pointers: Pointer, indices: Pointer, values: Pointer, diagonal: Pointer, rows: int, place: Pointer, states: Pointer
) -> None:
    """A ≈ LLᴴ in place, on the pattern of A's lower triangle. `place` starts below 0."""
    for row in range(rows):
        start = pointers[row]
        stop = diagonal[row]
        if not has_diagonal(pointers, indices, diagonal, row):
            states[row] = MISSING
            continue
        if needs_broken_row(indices, start, stop, states):
            states[row] = BLOCKED
            continue
        square = values[stop].real
        for entry in range(start, stop):
            first = pointers[indices[entry]]
            pivot = diagonal[indices[entry]]
            rest = values[entry]
            if pivot - first > LOPSIDED * (entry - start):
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
        if not is_finite(square):
            states[row] = OVERFLOW
        elif square > 0:
            states[row] = FINE
        elif square == 0:
            states[row] = ZERO
        else:
            states[row] = NEGATIVE
