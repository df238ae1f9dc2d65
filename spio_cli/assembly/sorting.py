"""Sort entries that are in memory into a band. What is in order already is not copied."""

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.layouts.band import Band, Triplets, prefix_sums
from spio_cli.native import threads
from spio_cli.native.kernels import Kernels, as_bits

kernels = Kernels("spio_cli.assembly.sort_kernels")


def is_hypersparse(height: int, nnz: int) -> bool:
    return height > 4 * nnz + (1 << 16)


def is_ascending(keys: Array) -> bool:
    return not any(threads.split(lambda *span: kernels.count_descents(keys, *span), len(keys)))


def group_rows(entries: Triplets, first_row: int, end_row: int, mirrored: Array | None = None) -> Band:
    """Entries by row, keeping their order within each. `mirrored` values go to the transposed positions as well."""
    (rows, cols, values), origin, height, listed = entries, first_row, end_row - first_row, None
    mirrors = mirrored is not None
    if is_hypersparse(height, entries.nnz):
        assert not mirrors
        listed, ranks = np.unique(rows, return_inverse=True)
        rows, listed, origin, height = ranks.astype(rows.dtype), listed.astype(np.int64), 0, len(listed)
    if not mirrors and is_ascending(rows):
        bounds = np.arange(origin, origin + height, dtype=rows.dtype)
        if 8 * height < entries.nnz:
            return Band(first_row, np.append(np.searchsorted(rows, bounds), entries.nnz), cols, values, listed)
        return Band(first_row, count_by_row(rows, cols, origin, height)[0], cols, values, listed)

    pointers, cursors = count_by_row(rows, cols, origin, height, mirrors=mirrors)
    out_cols, out_values = np.empty(pointers[-1], cols.dtype), np.empty(pointers[-1], values.dtype)
    source = (rows, cols, as_bits(values), as_bits(values if mirrored is None else mirrored))
    threads.run(
        lambda *span: kernels.scatter(*source, *span, origin, mirrors, cursors[span], out_cols, as_bits(out_values)),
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
    return not any(threads.run(lambda *span: kernels.count_disorder(band.pointers, band.indices, *span), band.spans()))


def sort_rows(band: Band) -> Band:
    """Sorts in place, unless the arrays are read-only."""
    indices, values = (array if array.flags.writeable else array.copy() for array in (band.indices, band.values))

    def sort(first: int, last: int) -> None:
        longest = int(np.diff(band.pointers[first : last + 1]).max(initial=0))
        spares = np.empty(longest, indices.dtype), as_bits(np.empty(longest, values.dtype))
        kernels.sort_rows(band.pointers, indices, as_bits(values), first, last, *spares)

    threads.run(sort, band.spans())
    return band._replace(indices=indices, values=values)
