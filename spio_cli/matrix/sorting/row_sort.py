"""Sort entries that are in memory into a band. What is in order already is not copied."""

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.matrix.band import Band, Triplets, cut, is_hypersparse, prefix_sums
from spio_cli.native.kernels import Kernels, as_bits
from spio_cli.native.threads import Threads, ranges

kernels = Kernels("spio_cli.matrix.sorting.row_sort_kernels")

_STRETCH = 1 << 20  # entries that are looked at together, so that disorder is found early and in cache
_SHORT_ROW = 64


def is_ascending(keys: Array) -> bool:
    stretches = (keys[start : start + _STRETCH + 1] for start in range(0, len(keys), _STRETCH))
    return not any((stretch[1:] < stretch[:-1]).any() for stretch in stretches)


def group_rows(
    entries: Triplets, first_row: int, end_row: int, threads: Threads, mirrored: Array | None = None
) -> Band:
    """Entries by row, keeping their order within each. `mirrored` values go to the transposed positions as well."""
    rows, cols, values = entries
    origin = first_row
    height = end_row - first_row
    listed = None
    mirrors = mirrored is not None
    if is_hypersparse(height, entries.nnz):
        assert not mirrors
        listed, ranks = np.unique(rows, return_inverse=True)
        listed = listed.astype(np.int64)
        rows = ranks.astype(rows.dtype)
        origin = 0
        height = len(listed)
    pointers, cursors = count_by_row(rows, cols, threads, origin=origin, height=height, mirrors=mirrors)
    if not mirrors and is_ascending(rows):
        return Band(first_row, pointers, cols, values, listed)
    moves_values = values.dtype != bool
    out_cols = np.empty(pointers[-1], cols.dtype)
    out_values = np.empty(pointers[-1], values.dtype) if moves_values else np.ones(pointers[-1], bool)

    def scatter(first: int, last: int) -> None:
        kernels.scatter(
            rows=rows,
            cols=cols,
            values=as_bits(values),
            mirrored=as_bits(values if mirrored is None else mirrored),
            first=first,
            last=last,
            origin=origin,
            mirrors=mirrors,
            moves_values=moves_values,
            cursors=cursors[first, last],
            out_cols=out_cols,
            out_values=as_bits(out_values),
        )

    threads.run(scatter, list(cursors))
    return Band(first_row, pointers, out_cols, out_values, listed)


def count_by_row(
    rows: Array, cols: Array, threads: Threads, *, origin: int, height: int, shift: int = 0, mirrors: bool = False
) -> tuple[Array, dict[tuple[int, int], Array]]:
    """Pointers; and for each thread's span of entries, where its share of each row starts."""

    def count(first: int, last: int) -> Array:
        counts = np.zeros(height, np.int64)
        kernels.count_rows(
            rows=rows, cols=cols, first=first, last=last, origin=origin, shift=shift, mirrors=mirrors, counts=counts
        )
        return counts

    # Each thread counts every row, so their number is held to what the entries can pay for.
    spans = ranges(len(rows), max(min(threads.shares(len(rows)), len(rows) // max(height, 1)), 1))
    counts = threads.run(count, spans)
    pointers = prefix_sums(sum(counts[1:], counts[0]))
    ends = pointers[1:]
    for share in reversed(counts):
        ends = np.subtract(ends, share, out=share)
    return pointers, dict(zip(spans, counts, strict=True))


def is_canonical(band: Band, threads: Threads) -> bool:
    """Whether the indices of every row rise strictly."""

    def are_canonical(first: int, last: int) -> bool:
        pointers = band.pointers[first : last + 1]
        return all(_rise(pointers[low : high + 1], band.indices) for low, high in cut(pointers, _STRETCH))

    return all(threads.run(are_canonical, band.spans(threads)))


def _rise(pointers: Array, indices: Array) -> bool:
    indices = indices[pointers[0] : pointers[-1]]
    rises = np.empty(len(indices) + 1, bool)
    np.greater(indices[1:], indices[:-1], out=rises[1:-1])
    rises[pointers - pointers[0]] = True
    return bool(rises.all())


def sorted_rows(band: Band, threads: Threads) -> Band:
    return band if is_canonical(band, threads) else sort_rows(band, threads)


def sort_rows(band: Band, threads: Threads) -> Band:
    """Sorts in place, unless either array is read-only."""
    is_own = band.indices.flags.writeable and band.values.flags.writeable
    indices = band.indices if is_own else band.indices.copy()
    values = band.values if is_own else band.values.copy()
    bits = as_bits(values)
    arrays = {"pointers": band.pointers, "indices": indices, "values": bits}

    def sort(first: int, last: int) -> None:
        kernels.sort_short_rows(first=first, last=last, longest=_SHORT_ROW, **arrays)
        lengths = np.diff(band.pointers[first : last + 1])
        long_rows = first + np.flatnonzero(lengths > _SHORT_ROW)
        if len(long_rows):
            kernels.sort_long_rows(
                rows=long_rows,
                count=len(long_rows),
                bits=int(indices[band.pointers[first] : band.pointers[last]].max()).bit_length(),
                cursors=np.empty(256, np.int64),
                spare_indices=np.empty(lengths.max(), indices.dtype),
                spare_values=np.empty(lengths.max(), bits.dtype),
                **arrays,
            )

    threads.run(sort, band.spans(threads))
    return band._replace(indices=indices, values=values)
