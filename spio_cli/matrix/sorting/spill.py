"""Group entries by row when they do not fit in memory.

Each run of entries is partitioned into buckets of rows and appended to a scratch file. Neighbouring buckets of all
runs are then read back together, as many as make a band. A bucket too large for that is spilled again, more finely.
Every step is stable, so duplicates are summed in the same order as in memory.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.context import Context
from spio_cli.files.arrays import FileArray, save_array
from spio_cli.files.scratch import Scratch
from spio_cli.matrix.band import Band, Triplets
from spio_cli.matrix.sorting import row_sort
from spio_cli.matrix.sorting.collector import Collector
from spio_cli.matrix.values import promoted
from spio_cli.native.kernels import as_bits

_BUCKET_BITS = 9


class _Run(NamedTuple):
    arrays: tuple[FileArray, ...]
    shift: int
    pointers: Array  # by bucket

    def pointers_at(self, shift: int) -> Array:
        """The pointers for buckets of 2**shift rows, which are at least as coarse as this run's own."""
        buckets = np.arange((1 << _BUCKET_BITS) + 1) << min(shift - self.shift, _BUCKET_BITS)
        return self.pointers[np.minimum(buckets, 1 << _BUCKET_BITS)]


class Spill:
    """Takes entries in any order, and gives them back as bands whose rows are grouped but not yet sorted."""

    def __init__(self, context: Context, entry_bytes: int, origin: int = 0) -> None:
        self._context = context
        self._entry_bytes = entry_bytes
        self._origin = origin
        self._band_entries = context.budget.band_entries(entry_bytes)
        self._scratch = Scratch(context)
        self._runs: list[_Run] = []
        self._collector = Collector(self._band_entries, context, outlines=False)
        self._end_row = origin

    def extend(self, parts: Iterable[Triplets]) -> "Spill":
        for part in parts:
            while part.nnz:
                room = self._band_entries - self._collector.nnz
                self._collector.add(part.select(slice(room)))
                part = part.select(slice(room, None))
                if self._collector.nnz == self._band_entries:
                    self._flush()
        return self

    def _flush(self) -> None:
        collected = self._collector.take()
        if collected is None:
            return
        entries = collected.triplets()
        del collected
        self._end_row = max(self._end_row, int(entries.rows.max()) + 1)
        shift = self._shift()
        threads = self._context.threads
        pointers, cursors = row_sort.count_by_row(
            entries.rows, entries.cols, threads, origin=self._origin, height=1 << _BUCKET_BITS, shift=shift
        )
        if not row_sort.is_ascending(entries.rows):
            source = entries
            entries = Triplets(*map(np.empty_like, source))
            threads.run(
                lambda first, last: row_sort.kernels.partition(
                    rows=source.rows,
                    cols=source.cols,
                    values=as_bits(source.values),
                    first=first,
                    last=last,
                    origin=self._origin,
                    shift=shift,
                    cursors=cursors[first, last],
                    out_rows=entries.rows,
                    out_cols=entries.cols,
                    out_values=as_bits(entries.values),
                ),
                list(cursors),
            )
        self._runs.append(_Run(tuple(save_array(self._scratch, array) for array in entries), shift, pointers))

    def _shift(self) -> int:
        return max(max(self._end_row - 1 - self._origin, 0).bit_length() - _BUCKET_BITS, 0)

    def bands(self) -> Iterator[Band]:
        self._flush()
        if not self._runs:
            return
        shift = self._shift()
        tables = [run.pointers_at(shift) for run in self._runs]
        totals = np.sum(tables, axis=0)
        low = 0
        while totals[low] < totals[-1]:
            low = int(np.searchsorted(totals, totals[low], "right")) - 1
            high = max(int(np.searchsorted(totals, totals[low] + self._band_entries, "right")) - 1, low + 1)
            spans = [(run, int(table[low]), int(table[high])) for run, table in zip(self._runs, tables, strict=True)]
            spans = [span for span in spans if span[1] < span[2]]
            count = int(totals[high] - totals[low])
            first_row = self._origin + (low << shift)
            if count > self._band_entries and shift:
                parts = (self._load([span]) for span in spans)
                yield from Spill(self._context, self._entry_bytes, first_row).extend(parts).bands()
            elif count > self._context.budget.capacity(self._entry_bytes):
                raise self._context.budget.refusal_to_hold(
                    count, self._entry_bytes, f"one row or column of {count:,} entries"
                )
            else:
                entries = self._load(spans)
                yield row_sort.group_rows(entries, first_row, int(entries.rows.max()) + 1, self._context.threads)
                del entries
            self._context.progress("sorting", int(totals[high]), int(totals[-1]))
            low = high

    def _load(self, spans: list[tuple[_Run, int, int]]) -> Triplets:
        dtypes = [np.result_type(*{run.arrays[k].dtype for run in self._runs}) for k in range(3)]
        starts = np.cumsum([0, *(stop - start for _, start, stop in spans)]).tolist()
        entries = Triplets(*(np.empty(starts[-1], dtype) for dtype in dtypes))
        for (run, start, stop), at in zip(spans, starts, strict=False):
            for stored, array in zip(run.arrays, entries, strict=True):
                if stored.dtype == array.dtype:
                    stored.read_into(start, array[at : at + stop - start])
                else:
                    array[at : at + stop - start] = promoted(stored[start:stop], array.dtype, self._context.findings)
        return entries
