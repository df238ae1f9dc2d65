"""What the kernels of solves and factorisations share. `diagonal[i]` is where row i's pivot is, or would be."""

from spio_cli.matrix.search_kernels import first_at_least
from spio_cli.native.jit import Pointer, Scalar, inlined, kernel
from spio_cli.numerics.pivots import FINE

# Searching a row beats walking it when it is this many times longer than what is looked for.
LOPSIDED = 16


@inlined
def has_diagonal(pointers: Pointer, indices: Pointer, diagonal: Pointer, row: int) -> bool:
    return diagonal[row] < pointers[row + 1] and indices[diagonal[row]] == row


@inlined
def is_finite(value: Scalar) -> bool:
    return value - value == 0


@inlined
def all_finite(values: Pointer, start: int, stop: int) -> bool:
    finite = True
    for entry in range(start, stop):
        finite &= is_finite(values[entry])
    return finite


@inlined
def needs_broken_row(indices: Pointer, start: int, stop: int, states: Pointer) -> bool:
    broken = False
    for entry in range(start, stop):
        broken |= states[indices[entry]] != FINE
    return broken


@kernel
def find_diagonal(pointers: Pointer, indices: Pointer, rows: int, diagonal: Pointer) -> None:
    for row in range(rows):
        diagonal[row] = first_at_least(indices, pointers[row], pointers[row + 1], row)
