"""The two plain forms that entries take between layouts. Both count from 0, and a pattern's values are bool."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.core.limits import INT32_MAX
from spio_cli.native import threads


class Triplets(NamedTuple):
    rows: Array
    cols: Array
    values: Array

    @property
    def nnz(self) -> int:
        return len(self.values)

    def triplets(self) -> "Triplets":
        return self

    def select(self, which: Array | slice) -> "Triplets":
        return Triplets(self.rows[which], self.cols[which], self.values[which])

    def transposed(self) -> "Triplets":
        return Triplets(self.cols, self.rows, self.values)


class Band(NamedTuple):
    """CSR over the rows from `first_row` on, with int64 pointers that start at 0.

    Where rows far outnumber entries, it covers only the rows in `listed_rows`, so that empty ones cost nothing.
    """

    first_row: int
    pointers: Array
    indices: Array
    values: Array
    listed_rows: Array | None = None

    @property
    def nnz(self) -> int:
        return int(self.pointers[-1])

    @property
    def height(self) -> int:
        return len(self.pointers) - 1

    @property
    def end_row(self) -> int:
        if self.listed_rows is None or not self.height:
            return self.first_row + self.height
        return int(self.listed_rows[-1]) + 1

    def lengths(self) -> Array:
        return self.pointers[1:] - self.pointers[:-1]

    def row_ids(self) -> Array:
        if self.listed_rows is None:
            return np.arange(self.first_row, self.first_row + self.height, dtype=np.int64)
        return self.listed_rows

    def entry_rows(self) -> Array:
        return np.repeat(self.row_ids().astype(self.indices.dtype), self.lengths())

    def triplets(self) -> Triplets:
        return Triplets(self.entry_rows(), self.indices, self.values)

    def position_of(self, entry: int) -> tuple[int, int]:
        row = int(np.searchsorted(self.pointers, entry, "right")) - 1
        return self.first_row + row if self.listed_rows is None else int(self.listed_rows[row]), int(
            self.indices[entry]
        )

    def part(self, start: int, stop: int) -> "Band":
        """The band's own rows `start` to `stop`, sharing its entries."""
        if (start, stop) == (0, self.height):
            return self
        low, high = self.pointers[start], self.pointers[stop]
        listed = None if self.listed_rows is None else self.listed_rows[start:stop]
        first = self.first_row + start if listed is None else int(listed[0]) if len(listed) else self.first_row
        return Band(first, self.pointers[start : stop + 1] - low, self.indices[low:high], self.values[low:high], listed)

    def rows_below(self, row: int) -> int:
        """How many of the band's own rows lie before matrix row `row`."""
        if self.listed_rows is None:
            return min(max(row - self.first_row, 0), self.height)
        return int(np.searchsorted(self.listed_rows, row))

    def select(self, keep: Array) -> "Band":
        kept = np.flatnonzero(keep)
        pointers = np.searchsorted(kept, self.pointers).astype(np.int64, copy=False)
        return self._replace(pointers=pointers, indices=self.indices[kept], values=self.values[kept])

    def spans(self) -> list[tuple[int, int]]:
        """Ranges of rows, one a thread, with about as many entries each."""
        return cut(self.pointers, -(-self.nnz // threads.shares(self.nnz)))


def cut(pointers: Array, entries: int) -> list[tuple[int, int]]:
    """Ranges of rows with about `entries` entries each. Rows are not split."""
    height = len(pointers) - 1
    if pointers[-1] - pointers[0] <= entries:
        return [(0, height)]
    marks = np.searchsorted(pointers, np.arange(pointers[0] + entries, pointers[-1], entries))
    return list(pairwise(sorted({0, *marks.tolist(), height})))


def prefix_sums(counts: Array) -> Array:
    pointers = np.empty(len(counts) + 1, np.int64)
    pointers[0] = 0
    np.cumsum(counts, out=pointers[1:])
    return pointers


def index_dtype(*extents: int) -> DType:
    return np.dtype(np.int32 if max(extents) <= INT32_MAX else np.int64)


def is_not_fill(values: Array) -> Array:
    """True where any bit is set. Fill is +0, so -0.0 is an entry like any other."""
    if values.itemsize < 16:
        return values.view(f"u{values.itemsize}") != 0
    halves = values.view(np.uint64)
    return (halves[0::2] | halves[1::2]) != 0
