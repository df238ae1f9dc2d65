"""One band's part in a pass of `scaling`."""

from spio_cli.native.jit import Pointer, kernel


@kernel
def raise_largest(
    height: int, pointers: Pointer, row_slots: Pointer, col_slots: Pointer, sizes: Pointer, row_divisors: Pointer,
    col_divisors: Pointer, in_rows: Pointer, in_cols: Pointer,
) -> None:  # fmt: skip
    for row in range(height):
        if pointers[row] == pointers[row + 1]:  # it may have no slot
            continue
        row_divisor = row_divisors[row_slots[row]]
        largest = 0.0
        for entry in range(pointers[row], pointers[row + 1]):
            col = col_slots[entry]
            is_finite = sizes[entry] - sizes[entry] == 0
            # Row times column first, so that an entry and its mirror are rounded alike.
            size = sizes[entry] / (row_divisor * col_divisors[col]) if is_finite else 0.0
            largest = max(largest, size)
            in_cols[col] = max(in_cols[col], size)
        in_rows[row_slots[row]] = largest
