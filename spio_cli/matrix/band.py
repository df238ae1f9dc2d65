"""The two plain forms that entries take. Both count from 0, and a pattern's values are bool."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.core.integers import ceil_div
from spio_cli.core.limits import INT32_MAX
from spio_cli.native.threads import Span, Threads

Shape: TypeAlias = tuple[int, int]

_SEARCH_COST = 8  # finding one entry's row takes about as long as writing out the rows of so many
# A band is hypersparse if it has more rows than this, and so many more for each entry.
_FREE_ROWS = 1 << 16
_ROWS_AN_ENTRY = 4


class Triplets(NamedTuple):
    """Entries in any order."""

    rows: Array
    cols: Array
    values: Array

    @classmethod
    def joined(cls, parts: Iterable["Triplets"]) -> "Triplets":
        rows, cols, values = zip(*parts, strict=True)
        return cls(np.concatenate(rows), np.concatenate(cols), np.concatenate(values))

    @property
    def nnz(self) -> int:
        return len(self.values)

    def triplets(self) -> "Triplets":
        return self

    def select(self, which: Array | slice) -> "Triplets":
        return Triplets(self.rows[which], self.cols[which], self.values[which])

    def transposed(self) -> "Triplets":
        return Triplets(rows=self.cols, cols=self.rows, values=self.values)


class Band(NamedTuple):
    """CSR over the rows from `first_row` on, with int64 pointers that start at 0.

    Where rows far outnumber entries, it covers only the rows in `listed_rows`, so that empty ones cost nothing.
    """

    first_row: int
    pointers: Array
    indices: Array
    values: Array
    listed_rows: Array | None = None

    @classmethod
    def empty(cls, shape: Shape, dtype: DType) -> "Band":
        """No rows of a matrix with this shape and value type."""
        return cls(0, np.zeros(1, np.int64), np.empty(0, index_dtype(*shape)), np.empty(0, dtype))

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

    def occupied_rows(self) -> Array:
        """The matrix rows in which the band has an entry."""
        return self.row_ids()[self.lengths() > 0]

    def row_id(self, own_row: int) -> int:
        """The matrix row that is the band's own row `own_row`."""
        return self.first_row + own_row if self.listed_rows is None else int(self.listed_rows[own_row])

    def entry_rows(self) -> Array:
        return np.repeat(self.row_ids().astype(self.indices.dtype), self.lengths())

    def rows_of(self, entries: Array) -> Array:
        """The matrix row of each of these entries."""
        if len(entries) * _SEARCH_COST > self.nnz:
            return np.repeat(self.row_ids(), self.lengths())[entries]
        own_rows = np.searchsorted(self.pointers, entries, "right") - 1
        return self.first_row + own_rows if self.listed_rows is None else self.listed_rows[own_rows]

    def on_diagonal(self) -> Array:
        return self.indices == self.entry_rows()

    def triplets(self) -> Triplets:
        return Triplets(self.entry_rows(), self.indices, self.values)

    def position_of(self, entry: int) -> tuple[int, int]:
        own_row = int(np.searchsorted(self.pointers, entry, "right")) - 1
        return self.row_id(own_row), int(self.indices[entry])

    def part(self, start: int, stop: int) -> "Band":
        """The band's own rows `start` to `stop`, sharing its entries."""
        if (start, stop) == (0, self.height):
            return self
        listed = None if self.listed_rows is None else self.listed_rows[start:stop]
        has_first = listed is None or len(listed)
        entries = slice(self.pointers[start], self.pointers[stop])
        return Band(
            first_row=self.row_id(start) if has_first else self.first_row,
            pointers=self.pointers[start : stop + 1] - self.pointers[start],
            indices=self.indices[entries],
            values=self.values[entries],
            listed_rows=listed,
        )

    def parts(self, entries: int | None) -> Iterator["Band"]:
        """The band in parts of about so many entries; or whole, for None."""
        if entries is None:
            return iter([self])
        return (self.part(start, stop) for start, stop in cut(self.pointers, entries))

    def rows_below(self, row: int) -> int:
        """How many of the band's own rows lie before matrix row `row`."""
        if self.listed_rows is None:
            return min(max(row - self.first_row, 0), self.height)
        return int(np.searchsorted(self.listed_rows, row))

    def select(self, keep: Array) -> "Band":
        kept = np.flatnonzero(keep)
        pointers = np.searchsorted(kept, self.pointers).astype(np.int64, copy=False)
        return self._replace(pointers=pointers, indices=self.indices[kept], values=self.values[kept])

    def following_in_row(self, follows: Array) -> Array:
        """The entries k + 1 for which `follows[k]` holds, less those that start a row. It changes `follows`."""
        row_starts = self.pointers[(self.pointers > 0) & (self.pointers < self.nnz)]
        follows[row_starts - 1] = False
        return np.flatnonzero(follows) + 1

    def repeats(self) -> Array:
        """The entries that have the position of the one before them. The rows are sorted."""
        return self.following_in_row(self.indices[1:] == self.indices[:-1])

    def without(self, dropped: Array) -> "Band":
        """`dropped` are the positions of entries, ascending."""
        keep = np.ones(self.nnz, bool)
        keep[dropped] = False
        pointers = self.pointers - np.searchsorted(dropped, self.pointers)
        return self._replace(pointers=pointers, indices=self.indices[keep], values=self.values[keep])

    def spans(self, threads: Threads) -> list[Span]:
        """Ranges of rows, one a thread, with about as many entries each."""
        return cut(self.pointers, ceil_div(self.nnz, threads.shares(self.nnz)))


def as_one(bands: Iterable[Band]) -> Iterator[Band]:
    """Ascending bands as one band at most, which is how a matrix in memory holds them."""
    parts = [band for band in bands if band.nnz]
    if len(parts) < 2:
        yield from parts
        return
    rows = np.concatenate([part.row_ids() for part in parts])
    lengths = np.concatenate([part.lengths() for part in parts])
    indices = np.concatenate([part.indices for part in parts])
    values = np.concatenate([part.values for part in parts])
    height = parts[-1].end_row
    if is_hypersparse(height, len(values)):
        yield Band(int(rows[0]), prefix_sums(lengths), indices, values, listed_rows=rows)
    else:
        all_lengths = np.zeros(height, np.int64)
        all_lengths[rows] = lengths
        yield Band(0, prefix_sums(all_lengths), indices, values)


def cut(pointers: Array, entries: int) -> list[Span]:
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


def owners(counts: Array) -> Array:
    """For groups of these sizes laid end to end, the group that each element is in."""
    return np.repeat(np.arange(len(counts)), counts)


def is_hypersparse(height: int, nnz: int) -> bool:
    """Whether an array over the rows would cost far more than the entries."""
    return height > _FREE_ROWS + _ROWS_AN_ENTRY * nnz


def index_dtype(*extents: int) -> DType:
    return np.dtype(np.int32 if max(extents) <= INT32_MAX else np.int64)


def entry_bytes(shape: Shape, dtype: DType) -> int:
    """What an entry takes as a triplet, counting a narrow value as the float64 that it may become."""
    return 2 * index_dtype(*shape).itemsize + max(dtype.itemsize, 8)
