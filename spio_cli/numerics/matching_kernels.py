"""One phase of `matching`."""

from spio_cli.native.jit import Pointer, kernel, prefetch_for_read

_AHEAD = 8


@kernel
def match_greedily(
    pointers: Pointer, indices: Pointer, waiting: Pointer, count: int, col_of_row: Pointer, row_of_col: Pointer
) -> None:
    for position in range(count):
        row = waiting[position]
        for entry in range(pointers[row], pointers[row + 1]):
            if row_of_col[indices[entry]] < 0:
                row_of_col[indices[entry]] = row
                col_of_row[row] = indices[entry]
                break


@kernel
def extend_matching(
    pointers: Pointer, indices: Pointer, queue: Pointer, roots: Pointer, count: int, col_of_row: Pointer,
    row_of_col: Pointer, is_reached: Pointer, reached_from: Pointer,
) -> None:  # fmt: skip
    """Grow a tree from each of the `count` free rows that start `queue` and `roots`, until it meets a free column.

    The trees share nothing. `is_reached` starts as false for every column, and is small enough to stay in cache.
    """
    position = 0
    while position < count:
        if position + 2 * _AHEAD < count:
            prefetch_for_read(pointers, queue[position + 2 * _AHEAD])
            prefetch_for_read(indices, pointers[queue[position + _AHEAD]])
        row = queue[position]
        root = roots[position]
        position += 1
        entry = pointers[row]
        while entry < pointers[row + 1] and col_of_row[root] < 0:
            col = indices[entry]
            entry += 1
            if is_reached[col]:
                continue
            is_reached[col] = True
            reached_from[col] = row
            if row_of_col[col] >= 0:
                queue[count] = row_of_col[col]
                roots[count] = root
                count += 1
                continue
            while col >= 0:  # back to the root, each row takes the column that it reached
                taker = reached_from[col]
                given_up = col_of_row[taker]
                col_of_row[taker] = col
                row_of_col[col] = taker
                col = given_up
