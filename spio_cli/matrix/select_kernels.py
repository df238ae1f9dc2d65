"""New row k is old row `rows[k]`. Old column c becomes `new_cols[c]`, and either may be negative for none."""

from spio_cli.native.jit import Pointer, kernel


@kernel
def count_kept(
    rows: Pointer, pointers: Pointer, indices: Pointer, new_cols: Pointer, first: int, last: int, lengths: Pointer
) -> None:
    for row in range(first, last):
        if rows[row] < 0:
            continue
        length = 0
        for entry in range(pointers[rows[row]], pointers[rows[row] + 1]):
            length += new_cols[indices[entry]] >= 0
        lengths[row] = length


@kernel
def gather_kept(
    rows: Pointer, pointers: Pointer, indices: Pointer, values: Pointer, new_cols: Pointer, first: int, last: int,
    out_pointers: Pointer, out_indices: Pointer, out_values: Pointer,
) -> None:  # fmt: skip
    for row in range(first, last):
        if rows[row] < 0:
            continue
        slot = out_pointers[row]
        for entry in range(pointers[rows[row]], pointers[rows[row] + 1]):
            col = new_cols[indices[entry]]
            if col >= 0:
                out_indices[slot] = col
                out_values[slot] = values[entry]
                slot += 1
