"""A band's entries by column: count, make room, scatter. Row k of the band is row `row_ids[k]` of the matrix."""

from spio_cli.native.jit import Pointer, kernel, move_elements, prefetch_for_write

_AHEAD = 24


@kernel
def count_cols(
    row_ids: Pointer, pointers: Pointer, indices: Pointer, first: int, last: int, first_col: int, skips_diagonal: int,
    counts: Pointer,
) -> None:  # fmt: skip
    for row in range(first, last):
        skipped = row_ids[row] if skips_diagonal else -1
        for entry in range(pointers[row], pointers[row + 1]):
            counts[indices[entry] - first_col] += indices[entry] != skipped


@kernel
def move_rows(
    pointers: Pointer, starts: Pointer, indices: Pointer, values: Pointer, first: int, last: int, out_indices: Pointer,
    out_values: Pointer,
) -> None:  # fmt: skip
    """From the last row to the first, so that none overwrites one that has yet to move."""
    row = last
    while row > first:
        row -= 1
        length = pointers[row + 1] - pointers[row]
        move_elements(indices, pointers[row], length, out_indices, starts[row])
        move_elements(values, pointers[row], length, out_values, starts[row])


@kernel
def scatter_cols(
    row_ids: Pointer, pointers: Pointer, starts: Pointer, indices: Pointer, values: Pointer, first: int, last: int,
    first_col: int, skips_diagonal: int, moves_values: int, cursors: Pointer, out_indices: Pointer, out_values: Pointer,
) -> None:  # fmt: skip
    """Row k lies at `starts[k]`. With `skips_diagonal` there are gaps between the rows, so it cannot look ahead."""
    looks_until = 0 if skips_diagonal else pointers[last] - 2 * _AHEAD
    for row in range(first, last):
        skipped = row_ids[row] if skips_diagonal else -1
        for entry in range(starts[row], starts[row] + pointers[row + 1] - pointers[row]):
            if entry < looks_until:
                prefetch_for_write(cursors, indices[entry + 2 * _AHEAD] - first_col)
                slot = cursors[indices[entry + _AHEAD] - first_col]
                prefetch_for_write(out_indices, slot)
                prefetch_for_write(out_values, slot * moves_values)
            col = indices[entry]
            if col != skipped:
                slot = cursors[col - first_col]
                cursors[col - first_col] = slot + 1
                out_indices[slot] = row_ids[row]
                if moves_values:
                    out_values[slot] = values[entry]
