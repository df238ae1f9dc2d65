"""The panels of swept.py. `places` has two numbers an entry: its row in the panel, and its column in the stripe."""

from spio_cli.compute.cpu.lane_kernels import ALPHA, BETA, ZERO, finish, narrow_value
from spio_cli.compute.cpu.packed_codes import STRIPE_BITS
from spio_cli.native.jit import Pointer, kernel


@kernel
def sort_panel(
    first_row: int, last_row: int, pointers: Pointer, indices: Pointer, base: int, has_values: int, values: Pointer,
    shift: int, buckets: int, cursors: Pointer, places: Pointer, sorted_values: Pointer,
) -> None:  # fmt: skip
    """A counting sort by `column >> shift`. `cursors` starts as zeros, and is left with where each bucket ends."""
    start = pointers[first_row] - base
    for entry in range(start, pointers[last_row] - base):
        cursors[(indices[entry] - base) >> shift] += 1
    for bucket in range(buckets):
        count = cursors[bucket]
        cursors[bucket] = start
        start += count
    for row in range(first_row, last_row):
        for entry in range(pointers[row] - base, pointers[row + 1] - base):
            column = indices[entry] - base
            slot = cursors[column >> shift]
            cursors[column >> shift] = slot + 1
            places[2 * slot] = row - first_row
            places[2 * slot + 1] = column & ((1 << STRIPE_BITS) - 1)
            if has_values:
                sorted_values[slot] = values[entry]


@kernel
def multiply(
    first: int, last: int, stripes: int, panel_rows: Pointer, tile_starts: Pointer, places: Pointer, values: Pointer,
    table: Pointer, sums: Pointer, x: Pointer, y: Pointer, scalars: Pointer,
) -> None:  # fmt: skip
    alpha = scalars[ALPHA]
    beta = scalars[BETA]
    zero = scalars[ZERO]
    for panel in range(first, last):
        top = panel_rows[panel]
        height = panel_rows[panel + 1] - top
        for row in range(height):
            sums[row] = zero
        for stripe in range(stripes):
            tile = panel * stripes + stripe
            origin = stripe << STRIPE_BITS
            for slot in range(tile_starts[tile], tile_starts[tile + 1]):
                sums[places[2 * slot]] += narrow_value(values, slot, table) * x[origin + places[2 * slot + 1]]
        for row in range(height):
            finish(y, top + row, sums[row], alpha, beta)
