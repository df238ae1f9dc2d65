"""What the columns of sorted rows hold, found without sorting by column."""

import numpy as np

from spio_cli.native.jit import Pointer, Scalar, inlined, kernel, prefetch_for_read, prefetch_for_write

_AHEAD = 16


@kernel
def add_columns(
    row_ids: Pointer, pointers: Pointer, indices: Pointer, magnitudes: Pointer, height: int, totals: Pointer,
    diagonal: Pointer,
) -> None:  # fmt: skip
    """`totals` has two numbers for each column: its count, and its sum off the diagonal."""
    looks_until = pointers[height] - _AHEAD
    for row in range(height):
        for entry in range(pointers[row], pointers[row + 1]):
            if entry < looks_until:
                prefetch_for_write(totals, 2 * indices[entry + _AHEAD])
            col = indices[entry]
            totals[2 * col] += 1
            if col == row_ids[row]:
                diagonal[col] = magnitudes[entry]
            else:
                totals[2 * col + 1] += magnitudes[entry]


@inlined
def _differ(left: Scalar, right: Scalar) -> bool:
    return left != right and (left == left or right == right)


@kernel
def count_unmatched(
    pointers: Pointer, indices: Pointer, values: Pointer, first: int, last: int, counts: Pointer
) -> None:
    """These rows' share of the entries that break symmetry in pattern, in value, and as conjugates.

    Each entry off the diagonal counts as unmatched. Where one below it finds its mirror, the pair is counted anew.
    """
    pattern = 0
    numerical = 0
    hermitian = 0
    looks_until = pointers[last] - 2 * _AHEAD
    for row in range(first, last):
        for entry in range(pointers[row], pointers[row + 1]):
            if entry < looks_until:
                # Entries above the diagonal look nothing up, so they ask for this row, which is at hand.
                prefetch_for_read(pointers, min(indices[entry + 2 * _AHEAD], row))
                coming = min(indices[entry + _AHEAD], row)
                prefetch_for_read(indices, (pointers[coming] + pointers[coming + 1]) >> 1)
            col = indices[entry]
            is_lone_value = (col != row) & (values[entry] != 0)
            pattern += col != row
            numerical += is_lone_value
            hermitian += is_lone_value
            if col >= row or pointers[col] == pointers[col + 1]:
                continue
            mirror = pointers[col]
            left = pointers[col + 1] - mirror
            while left > 1:
                half = left >> 1
                mirror += half * (indices[mirror + half] <= row)
                left -= half
            if indices[mirror] == row:
                counted = (values[entry] != 0) + (values[mirror] != 0)
                pattern -= 2
                numerical += 2 * _differ(values[entry], values[mirror]) - counted
                hermitian += 2 * _differ(values[entry], np.conj(values[mirror])) - counted
    counts[0] = pattern
    counts[1] = numerical
    counts[2] = hermitian
