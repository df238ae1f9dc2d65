"""Rows in groups of `height`: slot k of row i of group g is at `starts[g] + k * step + i`. Padding has index -1."""

from spio_cli.native.jit import Pointer, kernel


@kernel
def fill(
    row_starts: Pointer, row_ends: Pointer, indices: Pointer, values: Pointer, rows: int, base: int,
    starts: Pointer, widths: Pointer, height: int, step: int, lanes: int, first: int, last: int,
    out_indices: Pointer, out_values: Pointer,
) -> None:  # fmt: skip
    for group in range(first, last):
        width = widths[group]
        for row in range(group * height, min((group + 1) * height, lanes)):
            slot = starts[group] + row - group * height
            length = 0
            if row < rows:
                start = row_starts[row]
                length = min(row_ends[row] - start, width)
                for entry in range(start, start + length):
                    out_indices[slot] = indices[entry] + base
                    out_values[slot] = values[entry]
                    slot += step
            for _ in range(length, width):
                out_indices[slot] = -1
                out_values[slot] = 0
                slot += step


@kernel
def count(
    indices: Pointer, starts: Pointer, widths: Pointer, height: int, step: int, rows: int, first: int, last: int,
    lengths: Pointer,
) -> None:  # fmt: skip
    """Add each row's number of slots that are no padding to `lengths`."""
    for group in range(first, last):
        for k in range(widths[group]):
            slot = starts[group] + k * step - group * height
            for row in range(group * height, min((group + 1) * height, rows)):
                lengths[row] += indices[slot + row] != -1


@kernel
def gather(
    indices: Pointer, values: Pointer, starts: Pointer, height: int, step: int, rows: int, first: int, last: int,
    skips_padding: int, pointers: Pointer, out_indices: Pointer, out_values: Pointer,
) -> None:  # fmt: skip
    """Copy as many entries of each row as `pointers` makes room for."""
    for group in range(first, last):
        for row in range(group * height, min((group + 1) * height, rows)):
            slot = starts[group] + row - group * height
            for entry in range(pointers[row], pointers[row + 1]):
                while skips_padding and indices[slot] == -1:
                    slot += step
                out_indices[entry] = indices[slot]
                out_values[entry] = values[slot]
                slot += step


@kernel
def copy_overflow(
    pointers: Pointer, indices: Pointer, values: Pointer, rows: int, width: int, first_row: int, base: int,
    out_rows: Pointer, out_cols: Pointer, out_values: Pointer,
) -> None:  # fmt: skip
    """The entries past the first `width` of each row, as COO."""
    out = 0
    for row in range(rows):
        for entry in range(pointers[row] + width, pointers[row + 1]):
            out_rows[out] = first_row + row + base
            out_cols[out] = indices[entry] + base
            out_values[out] = values[entry]
            out += 1
