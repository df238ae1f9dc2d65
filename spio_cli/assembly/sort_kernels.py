"""Triplets to sorted rows: count, scatter, then sort inside each row. Every step is stable."""

from spio_cli.native.jit import Pointer, inlined, kernel

_SHORT_RUN = 32


@kernel
def count_descents(keys: Pointer, first: int, last: int) -> int:
    descents = 0
    for entry in range(max(first, 1), last):
        descents += keys[entry] < keys[entry - 1]
    return descents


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
    cursors: Pointer, out_cols: Pointer, out_values: Pointer,
) -> None:  # fmt: skip
    for entry in range(first, last):
        row, col = rows[entry], cols[entry]
        slot = cursors[row - origin]
        cursors[row - origin] = slot + 1
        out_cols[slot], out_values[slot] = col, values[entry]
        if mirrors and row != col:
            slot = cursors[col - origin]
            cursors[col - origin] = slot + 1
            out_cols[slot], out_values[slot] = row, mirrored[entry]


@kernel
def partition(
    rows: Pointer, cols: Pointer, values: Pointer, first: int, last: int, origin: int, shift: int, cursors: Pointer,
    out_rows: Pointer, out_cols: Pointer, out_values: Pointer,
) -> None:  # fmt: skip
    for entry in range(first, last):
        bucket = (rows[entry] - origin) >> shift
        slot = cursors[bucket]
        cursors[bucket] = slot + 1
        out_rows[slot], out_cols[slot], out_values[slot] = rows[entry], cols[entry], values[entry]


@kernel
def count_disorder(pointers: Pointer, indices: Pointer, first: int, last: int) -> int:
    """Entries whose index is not above the one before it in their row. One flat loop, so that it vectorises."""
    start, count = pointers[first], 0
    for entry in range(start + 1, pointers[last]):
        count += indices[entry] <= indices[entry - 1]
    for row in range(first + 1, last):
        entry = pointers[row]
        if start < entry < pointers[row + 1]:
            count -= indices[entry] <= indices[entry - 1]
    return count


@inlined
def _merge(
    indices: Pointer, values: Pointer, start: int, middle: int, end: int, spare_indices: Pointer, spare_values: Pointer
) -> None:
    count = middle - start
    for k in range(count):
        spare_indices[k], spare_values[k] = indices[start + k], values[start + k]
    left, right, out = 0, middle, start
    while left < count and right < end:
        left_index, right_index, left_value, right_value = (
            spare_indices[left],
            indices[right],
            spare_values[left],
            values[right],
        )
        takes_right = right_index < left_index
        indices[out] = min(left_index, right_index)
        values[out] = right_value if takes_right else left_value
        left, right, out = left + 1 - takes_right, right + takes_right, out + 1
    for k in range(count - left):
        indices[out + k], values[out + k] = spare_indices[left + k], spare_values[left + k]


@kernel
def sort_rows(
    pointers: Pointer, indices: Pointer, values: Pointer, first: int, last: int, spare_indices: Pointer,
    spare_values: Pointer,
) -> None:  # fmt: skip
    """Short runs by insertion, then merges. The spare arrays have room for the longest row."""
    for row in range(first, last):
        start, end = pointers[row], pointers[row + 1]
        for low in range(start, end, _SHORT_RUN):
            for entry in range(low + 1, min(low + _SHORT_RUN, end)):
                index, value = indices[entry], values[entry]
                slot = entry
                while slot > low and indices[slot - 1] > index:
                    indices[slot], values[slot] = indices[slot - 1], values[slot - 1]
                    slot -= 1
                indices[slot], values[slot] = index, value
        width = _SHORT_RUN
        while width < end - start:
            for low in range(start, end - width, 2 * width):
                if indices[low + width - 1] > indices[low + width]:
                    _merge(indices, values, low, low + width, min(low + 2 * width, end), spare_indices, spare_values)
            width *= 2
