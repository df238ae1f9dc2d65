"""Turn a band's columns into rows: for its transpose, or for the other triangle of a symmetric matrix.

Each thread takes a span of rows. It counts their columns, and then scatters their entries from cursors of its own.
"""

from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.integers import ceil_div
from spio_cli.matrix.band import Band, cut, is_hypersparse, prefix_sums
from spio_cli.matrix.sorting import row_sort
from spio_cli.native.kernels import Kernels, as_bits
from spio_cli.native.threads import GRAIN, Span, Threads

kernels = Kernels("spio_cli.matrix.sorting.transpose_kernels")


class _Share(NamedTuple):
    rows: Span
    first_col: int
    counts: Array  # for the columns from `first_col` on, as far as these rows reach

    @property
    def cols(self) -> slice:
        return slice(self.first_col, self.first_col + len(self.counts))


def transposed_band(band: Band, cols: int, threads: Threads) -> Band:
    """The `cols` rows of the transpose, or only the filled ones if those are few. Duplicates keep their order."""
    if not band.nnz:
        return Band(0, np.zeros(1, np.int64), band.indices, band.values)
    if is_hypersparse(cols, band.nnz):
        return row_sort.group_rows(band.triplets().transposed(), 0, cols, threads)
    shares = _counted(band, cols, threads, skips_diagonal=False)
    pointers = prefix_sums(_totals(shares, cols))
    result = Band(0, pointers, np.empty(band.nnz, band.indices.dtype), _room_for(band.values, band.nnz))
    _scatter(band, band.pointers, shares, result, cursors=pointers[:-1].copy(), threads=threads, skips_diagonal=False)
    return result


def with_mirrors(
    triangle: Band, side: int, threads: Threads, *, is_lower: bool, room: tuple[Array, Array] | None = None
) -> Band:
    """The whole symmetric matrix. It grows in the `room` that the triangle's arrays start, if that is long enough."""
    shares = _counted(triangle, side, threads, skips_diagonal=True)
    # Few passes over the rows, and no lookups where a slice will do: these steps run on one thread.
    own_rows = slice(triangle.first_row, triangle.end_row) if triangle.listed_rows is None else triangle.listed_rows
    own_lengths = triangle.lengths()
    lengths = _totals(shares, side)
    lengths[own_rows] += own_lengths
    pointers = prefix_sums(lengths)
    nnz = int(pointers[-1])
    if room and len(room[0]) >= nnz:
        result = Band(0, pointers, room[0][:nnz], room[1][:nnz])
        if result.values.dtype == bool:
            result.values[triangle.nnz :] = True
    else:
        result = Band(0, pointers, np.empty(nnz, triangle.indices.dtype), _room_for(triangle.values, nnz))
    mirror_starts = lengths  # their memory is at hand
    mirror_starts[:] = pointers[:-1]
    if is_lower:
        own_starts = pointers[:-1][own_rows]
        mirror_starts[own_rows] += own_lengths
    else:
        own_starts = np.subtract(pointers[1:][own_rows], own_lengths, out=own_lengths)
    _spread(triangle, own_starts, result, threads)
    moved = triangle._replace(indices=result.indices, values=result.values)
    _scatter(moved, own_starts, shares, result, cursors=mirror_starts, threads=threads, skips_diagonal=True)
    return result


def _room_for(values: Array, size: int) -> Array:
    """A pattern's values are not moved, which spares a cache miss an entry."""
    return np.ones(size, bool) if values.dtype == bool else np.empty(size, values.dtype)


def _counted(band: Band, cols: int, threads: Threads, *, skips_diagonal: bool) -> list[_Share]:
    row_ids = band.row_ids()

    def count(first: int, last: int) -> _Share:
        indices = band.indices[band.pointers[first] : band.pointers[last]]
        first_col = int(indices.min(initial=cols))
        counts = np.zeros(max(int(indices.max(initial=-1)) + 1 - first_col, 0), np.int64)
        kernels.count_cols(
            row_ids=row_ids,
            pointers=band.pointers,
            indices=band.indices,
            first=first,
            last=last,
            first_col=first_col,
            skips_diagonal=skips_diagonal,
            counts=counts,
        )
        return _Share((first, last), first_col, counts)

    # A thread may have to count every column, so their number is held to what the entries can pay for.
    shares = max(min(threads.shares(band.nnz), band.nnz // max(cols, 1)), 1)
    return threads.run(count, cut(band.pointers, ceil_div(band.nnz, shares)))


def _totals(shares: list[_Share], cols: int) -> Array:
    totals = np.zeros(cols, np.int64)
    for share in shares:
        totals[share.cols] += share.counts
    return totals


def _scatter(
    band: Band,
    starts: Array,
    shares: list[_Share],
    out: Band,
    *,
    cursors: Array,
    threads: Threads,
    skips_diagonal: bool,
) -> None:
    """The band's row k lies at `starts[k]`. Column c goes to `out` from `cursors[c]` on. Both counts are used up."""
    for share in shares:
        cursors[share.cols] += share.counts
        np.subtract(cursors[share.cols], share.counts, out=share.counts)
    by_rows = {share.rows: share for share in shares}
    row_ids = band.row_ids()

    def scatter(first: int, last: int) -> None:
        kernels.scatter_cols(
            row_ids=row_ids,
            pointers=band.pointers,
            starts=starts,
            indices=band.indices,
            values=as_bits(band.values),
            first=first,
            last=last,
            first_col=by_rows[first, last].first_col,
            skips_diagonal=skips_diagonal,
            moves_values=band.values.dtype != bool,
            cursors=by_rows[first, last].counts,
            out_indices=out.indices,
            out_values=as_bits(out.values),
        )

    threads.run(scatter, list(by_rows))


def _spread(band: Band, starts: Array, out: Band, threads: Threads) -> None:
    """Move row k to `starts[k]`, which is never before it. `out` may be the same memory, so the last rows go first."""

    def move(first: int, last: int) -> None:
        kernels.move_rows(
            pointers=band.pointers,
            starts=starts,
            indices=band.indices,
            values=as_bits(band.values),
            first=first,
            last=last,
            out_indices=out.indices,
            out_values=as_bits(out.values),
        )

    end = band.height
    while end:
        # The rows that land beyond all that are still to be moved can go side by side.
        free = min(int(np.searchsorted(starts, band.pointers[end])), end)
        entries = int(band.pointers[end] - band.pointers[free])
        if entries >= GRAIN:
            spans = cut(band.pointers[free : end + 1], ceil_div(entries, threads.shares(entries)))
            threads.run(move, [(free + first, free + last) for first, last in spans])
        else:
            free = min(int(np.searchsorted(band.pointers, band.pointers[end] - GRAIN)), end - 1)
            move(free, end)
        end = free
