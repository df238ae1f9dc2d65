"""Merge two bands of sorted rows."""

from spio_cli.native.jit import Pointer, kernel


@kernel
def match_entries(
    row_ids: Pointer, pointers: Pointer, indices: Pointer, height: int, other_row_ids: Pointer, other_pointers: Pointer,
    other_indices: Pointer, other_height: int, matches: Pointer,
) -> None:  # fmt: skip
    """For each entry, the number of the other band's entry at the same position, or -1."""
    other_row = 0
    for row in range(height):
        while other_row < other_height and other_row_ids[other_row] < row_ids[row]:
            other_row += 1
        other = 0
        end = 0
        if other_row < other_height and other_row_ids[other_row] == row_ids[row]:
            other = other_pointers[other_row]
            end = other_pointers[other_row + 1]
        for entry in range(pointers[row], pointers[row + 1]):
            while other < end and other_indices[other] < indices[entry]:
                other += 1
            matches[entry] = -1
            if other < end and other_indices[other] == indices[entry]:
                matches[entry] = other
                other += 1
