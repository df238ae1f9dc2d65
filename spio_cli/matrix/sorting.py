"""Sort entries that are in memory into a band. What is in order already is not copied."""

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.matrix.band import Band, Triplets, cut, prefix_sums
from spio_cli.native import threads
from spio_cli.native.kernels import Kernels, as_bits

kernels = Kernels("spio_cli.matrix.sort_kernels")

_STRETCH = 1 << 18  # entries that are looked at together, so that disorder is found early and in cache
_SHORT_ROW = 64


def is_hypersparse(height: int, nnz: int) -> bool:
    return height > 4 * nnz + (1 << 16)


def is_ascending(keys: Array) -> bool:
    stretches = (keys[start : start + _STRETCH + 1] for start in range(0, len(keys), _STRETCH))
    return not any((stretch[1:] < stretch[:-1]).any() for stretch in stretches)


def group_rows(entries: Triplets, first_row: int, end_row: int, mirrored: Array | None = None) -> Band:
    """Entries by row, keeping their order within each. `mirrored` values go to the transposed positions as well."""
    (rows, cols, values), origin, height, listed = entries, first_row, end_row - first_row, None
    mirrors = mirrored is not None
    if is_hypersparse(height, entries.nnz):
        assert not mirrors
        listed, ranks = np.unique(rows, return_inverse=True)
        rows, listed, origin, height = ranks.astype(rows.dtype), listed.astype(np.int64), 0, len(listed)
    if not mirrors and is_ascending(rows):
        return Band(first_row, count_by_row(rows, cols, origin, height)[0], cols, values, listed)

    pointers, cursors = count_by_row(rows, cols, origin, height, mirrors=mirrors)
    out_cols, moves_values = np.empty(pointers[-1], cols.dtype), values.dtype != bool
    out_values = np.empty(pointers[-1], values.dtype) if moves_values else np.ones(pointers[-1], bool)
    source = (rows, cols, as_bits(values), as_bits(values if mirrored is None else mirrored))
    threads.run(
        lambda *span: kernels.scatter(
            *source, *span, origin, mirrors, moves_values, cursors[span], out_cols, as_bits(out_values)
        ),
        list(cursors),
    )
    return Band(first_row, pointers, out_cols, out_values, listed)


def count_by_row(
    rows: Array, cols: Array, origin: int, height: int, shift: int = 0, mirrors: bool = False
) -> tuple[Array, dict[tuple[int, int], Array]]:
    """Pointers; and for each thread's span of entries, where its share of each row starts."""

    def count(first: int, last: int) -> Array:
        counts = np.zeros(height, np.int64)
        kernels.count_rows(rows, cols, first, last, origin, shift, mirrors, counts)
        return counts

    # Each thread counts every row, so their number is held to what the entries can pay for.
    spans = threads.ranges(len(rows), max(min(threads.shares(len(rows)), len(rows) // max(height, 1)), 1))
    counts = threads.run(count, spans)
    pointers = prefix_sums(sum(counts[1:], counts[0]))
    ends = pointers[1:]
    for share in reversed(counts):
        ends = np.subtract(ends, share, out=share)
    return pointers, dict(zip(spans, counts, strict=True))


def is_canonical(band: Band) -> bool:
    """Whether the indices of every row rise strictly."""
    for first, last in cut(band.pointers, _STRETCH):
        pointers = band.pointers[first : last + 1]
        indices = band.indices[pointers[0] : pointers[-1]]
        rises = np.empty(len(indices) + 1, bool)
        np.greater(indices[1:], indices[:-1], out=rises[1:-1])
        rises[pointers - pointers[0]] = True
        if not rises.all():
            return False
    return True


def sort_rows(band: Band) -> Band:
    """Sorts in place, unless the arrays are read-only."""
    indices, values = (array if array.flags.writeable else array.copy() for array in (band.indices, band.values))

    def sort(first: int, last: int) -> None:
        arrays, lengths = (band.pointers, indices, as_bits(values)), np.diff(band.pointers[first : last + 1])
        kernels.sort_short_rows(*arrays, first, last, _SHORT_ROW)
        if len(rows := first + np.flatnonzero(lengths > _SHORT_ROW)):
            bits = int(indices[band.pointers[first] : band.pointers[last]].max()).bit_length()
            spares = (np.empty(lengths.max(), array.dtype) for array in arrays[1:])
            kernels.sort_long_rows(*arrays, rows, len(rows), bits, np.empty(256, np.int64), *spares)

    threads.run(sort, band.spans())
    return band._replace(indices=indices, values=values)
