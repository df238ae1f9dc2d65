"""One band's part in `sums`."""

from spio_cli.native.jit import Pointer, kernel


@kernel
def add_up(
    height: int, pointers: Pointer, row_slots: Pointer, col_slots: Pointer, terms: Pointer, in_rows: Pointer,
    in_cols: Pointer,
) -> None:  # fmt: skip
    for row in range(height):
        if pointers[row] == pointers[row + 1]:  # it may have no slot
            continue
        total = 0.0
        for entry in range(pointers[row], pointers[row + 1]):
            total += terms[entry]
            in_cols[col_slots[entry]] += terms[entry]
        in_rows[row_slots[row]] = total
