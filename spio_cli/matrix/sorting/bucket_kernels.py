"""The second step of `bucketing`."""

from spio_cli.native.jit import Pointer, kernel, prefetch_for_read

_PIECES_AHEAD = 2
_INDICES_A_LINE = 16  # of the cache


@kernel
def collect_buckets(
    rows: Pointer, cols: Pointer, values: Pointer, bounds: Pointer, stretches: int, first: int, last: int, shift: int,
    height: int, moves_values: int, pointers: Pointer, out_cols: Pointer, out_values: Pointer,
) -> None:  # fmt: skip
    """The buckets from `first` to `last`, which have `height` rows, as a band of their own."""
    # Each row's count, and then its cursor, stands one place further on, where the row's end belongs.
    ahead = 1 - (first << shift)
    for row in range(height + 1):
        pointers[row] = 0
    filled = 0
    for bucket in range(first, last):
        pieces = range(bucket * stretches, (bucket + 1) * stretches)
        for piece in pieces:
            coming = min(piece + _PIECES_AHEAD, pieces.stop - 1)
            for entry in range(bounds[coming], bounds[coming + stretches], _INDICES_A_LINE):
                prefetch_for_read(rows, entry)
                prefetch_for_read(cols, entry)
            for entry in range(bounds[piece], bounds[piece + stretches]):
                pointers[rows[entry] + ahead] += 1
        first_place = (bucket << shift) + ahead
        for place in range(first_place, min(first_place + (1 << shift), height + 1)):
            count = pointers[place]
            pointers[place] = filled
            filled += count
        for piece in pieces:
            for entry in range(bounds[piece], bounds[piece + stretches]):
                slot = pointers[rows[entry] + ahead]
                pointers[rows[entry] + ahead] = slot + 1
                out_cols[slot] = cols[entry]
                if moves_values:
                    out_values[slot] = values[entry]
