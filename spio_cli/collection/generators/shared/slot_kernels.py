"""Gather the used slots of a table into rows."""

from spio_cli.native.jit import Pointer, kernel


@kernel
def gather_used(
    cols: Pointer, values: Pointer, values_step: int, is_used: Pointer, height: int, width: int, pointers: Pointer,
    out_indices: Pointer, out_values: Pointer,
) -> None:  # fmt: skip
    """`values_step` leads from one row's values to the next's, and is 0 if all rows have the same."""
    entry = 0
    for row in range(height):
        for slot in range(width):
            # An unused slot is written too, and then overwritten, which is quicker than a branch.
            out_indices[entry] = cols[row * width + slot]
            out_values[entry] = values[row * values_step + slot]
            entry += is_used[row * width + slot]
        pointers[row + 1] = entry
