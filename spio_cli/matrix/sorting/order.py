"""What is known of some entries because the kernel that made them found them in order."""

from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.matrix.band import Band, Triplets
from spio_cli.matrix.sorting.outline import Outline


class Order(NamedTuple):
    """The entries are sorted by rows or by columns, and no position comes twice."""

    entries: Triplets
    by_columns: bool
    outline: Outline  # of the indices by which they are sorted first
    below: int  # how many lie below the diagonal
    above: int

    def transposed(self) -> "Order":
        return Order(self.entries.transposed(), not self.by_columns, self.outline, below=self.above, above=self.below)

    def band(self, values: Array) -> Band:
        """If they are sorted by columns, it is one of the transpose."""
        return self.outline.band(self.entries.rows if self.by_columns else self.entries.cols, values)


class OrderTrace(NamedTuple):
    """The arrays that `order_kernels.trace_order` fills."""

    ids: Array
    pointers: Array
    figures: Array

    @classmethod
    def with_room(cls, entries: int, index: DType) -> "OrderTrace":
        """For a chunk, which has far fewer than 2³¹ entries."""
        return cls(np.empty(entries, index), np.empty(entries + 1, np.int32), np.zeros(4, np.int64))

    def order_of(self, entries: Triplets) -> Order | None:
        runs, by_columns, below, above = self.figures.tolist()
        if not runs:
            return None
        # Copies, since the outline may be kept for long, and the arrays have room for a run of each entry.
        outline = Outline(self.ids[:runs].copy(), self.pointers[: runs + 1].astype(np.int64))
        return Order(entries, bool(by_columns), outline, below=below, above=above)
