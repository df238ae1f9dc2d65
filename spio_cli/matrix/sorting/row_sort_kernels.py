"""Triplets to sorted rows: count, scatter, then sort inside each row. Every step is stable."""

from spio_cli.native.jit import Pointer, kernel, prefetch_for_write

_AHEAD = 24


@kernel
def count_rows(
    rows: Pointer, cols: Pointer, first: int, last: int, origin: int, shift: int, mirrors: int, counts: Pointer
) -> None:
    """Count by `(row - origin) >> shift`. With `mirrors`, an entry off the diagonal counts for its column too."""
    for entry in range(first, last):
        counts[(rows[entry] - origin) >> shift] += 1
        if mirrors and rows[entry] != cols[entry]:
            counts[(cols[entry] - origin) >> shift] += 1


@kernel
def scatter(
    rows: Pointer, cols: Pointer, values: Pointer, mirrored: Pointer, first: int, last: int, origin: int, mirrors: int,
    moves_values: int, cursors: Pointer, out_cols: Pointer, out_values: Pointer,
) -> None:  # fmt: skip
    """A pattern's values need no moving, which spares a cache miss an entry."""
    for entry in range(first, last):
        if entry + 2 * _AHEAD < last:
            prefetch_for_write(cursors, rows[entry + 2 * _AHEAD] - origin)
            slot = cursors[rows[entry + _AHEAD] - origin]
            prefetch_for_write(out_cols, slot)
            prefetch_for_write(out_values, slot * moves_values)
        row = rows[entry]
        col = cols[entry]
        slot = cursors[row - origin]
        cursors[row - origin] = slot + 1
        out_cols[slot] = col
        if moves_values:
            out_values[slot] = values[entry]
        if mirrors and row != col:
            slot = cursors[col - origin]
            cursors[col - origin] = slot + 1
            out_cols[slot] = row
            if moves_values:
                out_values[slot] = mirrored[entry]


@kernel
def partition(
    rows: Pointer, cols: Pointer, values: Pointer, first: int, last: int, origin: int, shift: int, cursors: Pointer,
    out_rows: Pointer, out_cols: Pointer, out_values: Pointer,
) -> None:  # fmt: skip
    for entry in range(first, last):
        bucket = (rows[entry] - origin) >> shift
        slot = cursors[bucket]
        cursors[bucket] = slot + 1
        out_rows[slot] = rows[entry]
        out_cols[slot] = cols[entry]
        out_values[slot] = values[entry]


@kernel
def sort_short_rows(pointers: Pointer, indices: Pointer, values: Pointer, first: int, last: int, longest: int) -> None:
    """By insertion."""
    for row in range(first, last):
        start = pointers[row]
        if pointers[row + 1] - start <= longest:
            for entry in range(start + 1, pointers[row + 1]):
                index = indices[entry]
                value = values[entry]
                slot = entry
                while slot > start and indices[slot - 1] > index:
                    indices[slot] = indices[slot - 1]
                    values[slot] = values[slot - 1]
                    slot -= 1
                indices[slot] = index
                values[slot] = value


@kernel
def sort_long_rows(
    pointers: Pointer, indices: Pointer, values: Pointer, rows: Pointer, count: int, bits: int, cursors: Pointer,
    spare_indices: Pointer, spare_values: Pointer,
) -> None:  # fmt: skip
    """By radix, a byte of the index at a time. The spare arrays have room for the longest row."""
    for listed in range(count):
        start = pointers[rows[listed]]
        length = pointers[rows[listed] + 1] - start
        for shift in range(0, bits, 8):
            for byte in range(256):
                cursors[byte] = 0
            for k in range(length):
                spare_indices[k] = indices[start + k]
                spare_values[k] = values[start + k]
                cursors[spare_indices[k] >> shift & 255] += 1
            slot = start
            for byte in range(256):
                in_byte = cursors[byte]
                cursors[byte] = slot
                slot += in_byte
            for k in range(length):
                byte = spare_indices[k] >> shift & 255
                slot = cursors[byte]
                cursors[byte] = slot + 1
                indices[slot] = spare_indices[k]
                values[slot] = spare_values[k]
