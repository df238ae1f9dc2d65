"""Many entries in no order to sorted rows, in two steps that each stay in the cache.

Moving each entry straight to its row would miss the cache twice an entry. So each stretch of the entries is first put
in the order of its buckets, which are runs of rows. Then each bucket collects its pieces from all stretches.
"""

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.context import Context
from spio_cli.core.integers import ceil_div
from spio_cli.matrix.band import Band, Triplets, cut, is_hypersparse, prefix_sums
from spio_cli.matrix.sorting import row_sort
from spio_cli.native.kernels import Kernels, as_bits
from spio_cli.native.threads import ALONE, Span

kernels = Kernels("spio_cli.matrix.sorting.bucket_kernels")

_STRETCH_ENTRIES = 1 << 18
_BUCKET_ENTRIES = 1 << 16
_MOST_BUCKETS = 2048  # with more, the pieces get too short to read quickly
_TASK_ENTRIES = 1 << 18
# Below either, the rows' cursors and their last entries stay in the cache anyway.
LEAST_ENTRIES = 1 << 21
LEAST_ROWS = 1 << 14


def is_worth_it(nnz: int, height: int) -> bool:
    return nnz >= LEAST_ENTRIES and height >= LEAST_ROWS and not is_hypersparse(height, nnz)


def sorted_band(entries: Triplets, height: int, context: Context) -> Band:
    """Equal positions keep their order. The entries are rearranged where they lie, so they must be the caller's own."""
    wanted_buckets = min(ceil_div(entries.nnz, _BUCKET_ENTRIES), _MOST_BUCKETS)
    shift = (ceil_div(height, wanted_buckets) - 1).bit_length()
    buckets = ceil_div(height, 1 << shift)
    threads = context.threads
    stretch = _STRETCH_ENTRIES * ceil_div(context.task_factor, 2)  # it is copied, and should stay in the cache

    def arrange(start: int) -> Array:
        return start + _arrange(entries.select(slice(start, start + stretch)), shift=shift, buckets=buckets)

    # A line for each bucket, and one more, of where it starts in each stretch.
    bounds = np.stack(list(threads.in_order(arrange, range(0, entries.nnz, stretch))), axis=1)
    starts = (bounds - bounds[0]).sum(axis=1)
    moves_values = entries.values.dtype != bool  # a pattern's are all the same
    band = Band(
        first_row=0,
        pointers=np.zeros(height + 1, np.int64),
        indices=np.empty_like(entries.cols),
        values=np.empty_like(entries.values) if moves_values else entries.values,
    )

    def collect(span: Span) -> None:
        first, last = span
        first_row = first << shift
        pointers = np.empty(min(last << shift, height) - first_row + 1, np.int64)
        own = slice(starts[first], starts[last])
        part = Band(first_row, pointers, band.indices[own], band.values[own])
        kernels.collect_buckets(
            rows=entries.rows,
            cols=entries.cols,
            values=as_bits(entries.values),
            bounds=bounds,
            stretches=bounds.shape[1],
            first=first,
            last=last,
            shift=shift,
            height=part.height,
            moves_values=moves_values,
            pointers=pointers,
            out_cols=part.indices,
            out_values=as_bits(part.values),
        )
        row_sort.sort_rows(part, ALONE)
        np.add(pointers[1:], own.start, out=band.pointers[first_row + 1 : part.end_row + 1])

    for _ in threads.in_order(collect, cut(starts, _TASK_ENTRIES * context.task_factor)):
        pass
    return band


def _arrange(stretch: Triplets, *, shift: int, buckets: int) -> Array:
    """Order the entries by bucket, in place. Returns where each bucket starts, and the end."""
    rows, cols, values = (array.copy() for array in stretch)
    counts = np.zeros(buckets, np.int64)
    span = {"first": 0, "last": stretch.nnz, "origin": 0, "shift": shift}
    row_sort.kernels.count_rows(rows=rows, cols=cols, mirrors=False, counts=counts, **span)
    bounds = prefix_sums(counts)
    row_sort.kernels.partition(
        rows=rows,
        cols=cols,
        values=as_bits(values),
        cursors=bounds.copy(),
        out_rows=stretch.rows,
        out_cols=stretch.cols,
        out_values=as_bits(stretch.values),
        **span,
    )
    return bounds
