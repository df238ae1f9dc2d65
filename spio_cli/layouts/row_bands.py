"""The hub: a whole matrix as bands of sorted CSR. Assembly makes one, and every layout is built from one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

import numpy as np

from spio_cli.core.arrays import DType
from spio_cli.core.budget import Budget
from spio_cli.layouts.shared.base import Layout
from spio_cli.matrix.band import Band, Triplets, cut, index_dtype, prefix_sums


class RowBands(ABC):
    """Both triangles are there whatever `symmetry` says; it tells a writer that one would do."""

    shape: tuple[int, int]
    dtype: DType
    nnz: int
    symmetry: str
    budget: Budget
    in_memory: bool
    as_stored: Layout | None = None  # the input's own arrays, while they hold just these entries in this order

    @abstractmethod
    def bands(self, outline: bool = False) -> Iterator[Band]:
        """Ascending bands, which may skip empty rows. With `outline`, indices and values may be empty."""

    @abstractmethod
    def rearranged(self, move: Callable[[Triplets], Triplets], shape: tuple[int, int]) -> "RowBands":
        """The matrix with its entries moved, and sorted again."""

    def transposed(self) -> "RowBands":
        return self.rearranged(Triplets.transposed, self.shape[::-1])

    @property
    def entry_bytes(self) -> int:
        return entry_bytes(self.shape, self.dtype)

    @property
    def window(self) -> int:
        """The most slots of a layout to build at a time."""
        return (self.budget.capacity if self.in_memory else self.budget.band_entries)(self.entry_bytes)

    def small_bands(self, entries: int = 1 << 17) -> Iterator[Band]:
        """Bands small enough to stay in cache, and to share among threads."""
        return (band.part(*span) for band in self.bands() for span in cut(band.pointers, entries))

    def longest_row(self) -> int:
        return max((int(band.lengths().max(initial=0)) for band in self.bands(outline=True)), default=0)

    def whole(self) -> Band:
        """Every row, in one band."""
        if not self.in_memory:
            raise self.budget.refusal_to_hold(self.nnz, self.entry_bytes, "holding the matrix whole")
        self.budget.require(16 * self.shape[0], f"an array over {self.shape[0]:,} rows")
        return next(self.blocks(most_rows=self.shape[0]), None) or self._joined([], 0, 0, False)

    def blocks(self, multiple: int = 1, most_rows: int | None = None, outline: bool = False) -> Iterator[Band]:
        """Bands that cover every row, each starting at a multiple of `multiple`."""
        rows = self.shape[0]
        self.budget.require_extent(rows, self.nnz, "rows")
        step = max((self.window if most_rows is None else most_rows) // multiple, 1) * multiple
        start, held = 0, list[Band]()
        for band in self.bands(outline):
            held.append(band)
            reach = rows if self.in_memory or band.end_row == rows else band.end_row // multiple * multiple
            while start < reach:
                # Rows left from earlier bands go out in a short block, so that the rest is not copied.
                stop = min(start + (multiple if len(held) > 1 else step), reach)
                if len(held) > 1:
                    stop = min(max(stop, -(-held[-2].end_row // multiple) * multiple), start + step, reach)
                yield self._joined(held, start, stop, outline)
                start = stop
                held = [earlier for earlier in held if earlier.end_row > start]
        for first in range(start, rows, step):
            yield self._joined(held, first, min(first + step, rows), outline)

    def _joined(self, bands: list[Band], start: int, stop: int, outline: bool) -> Band:
        parts = [band.part(band.rows_below(start), band.rows_below(stop)) for band in bands]
        parts = [part for part in parts if part.height]
        if len(parts) == 1 and parts[0].height == stop - start:
            return parts[0]._replace(first_row=start, listed_rows=None)
        lengths = np.zeros(stop - start, np.int64)
        for part in parts:
            lengths[part.row_ids() - start] = part.lengths()
        if len(parts) == 1:
            return Band(start, prefix_sums(lengths), parts[0].indices, parts[0].values)
        parts = [] if outline else parts
        indices = np.concatenate([np.empty(0, index_dtype(*self.shape)), *(part.indices for part in parts)])
        values = np.concatenate([np.empty(0, self.dtype), *(part.values for part in parts)])
        return Band(start, prefix_sums(lengths), indices, values)


def entry_bytes(shape: tuple[int, int], dtype: DType) -> int:
    """What an entry takes as a triplet, counting a narrow value as the float64 that it may become."""
    return 2 * index_dtype(*shape).itemsize + max(dtype.itemsize, 8)
