"""Indices that ascend, held as one number for each run of equal ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.matrix.band import Band, is_hypersparse, prefix_sums

_SAMPLE = 256  # the first few indices mostly show disorder


class Outline(NamedTuple):
    """The entries from `pointers[k]` to `pointers[k + 1]` have the index `ids[k]`. The ids rise."""

    ids: Array
    pointers: Array

    @classmethod
    def of(cls, indices: Array) -> "Outline | None":
        """None unless the indices ascend. There is at least one."""
        sample = indices[:_SAMPLE]
        if (sample[1:] < sample[:-1]).any():
            return None
        is_edge = np.empty(len(indices) + 1, bool)
        is_edge[0] = is_edge[-1] = True
        np.not_equal(indices[1:], indices[:-1], out=is_edge[1:-1])
        pointers = is_edge.nonzero()[0]
        ids = indices[pointers[:-1]]
        return None if (ids[1:] < ids[:-1]).any() else cls(ids, pointers)

    @classmethod
    def of_rows(cls, band: Band) -> "Outline":
        filled = np.flatnonzero(band.lengths())
        return cls(band.row_ids()[filled], np.append(band.pointers[filled], band.nnz))

    @classmethod
    def joined(cls, outlines: Sequence["Outline | None"]) -> "Outline | None":
        """Of their entries laid end to end; None unless those ascend too."""
        ids = []
        starts = []
        count = 0
        last_id = -1
        for outline in outlines:
            if outline is None or outline.ids[0] < last_id:
                return None
            first = 1 if outline.ids[0] == last_id else 0  # a run may go on from one into the next
            ids.append(outline.ids[first:])
            starts.append(outline.pointers[first:-1] + count)
            count += int(outline.pointers[-1])
            last_id = outline.ids[-1]
        return cls(np.concatenate(ids), np.concatenate([*starts, np.array([count], np.int64)]))

    def expanded(self) -> Array:
        return np.repeat(self.ids, np.diff(self.pointers))

    def band(self, indices: Array, values: Array) -> Band:
        """With the ids as rows. It reaches from the first of them to the last."""
        first_row = int(self.ids[0])
        height = int(self.ids[-1]) + 1 - first_row
        if height == len(self.ids):
            return Band(first_row, self.pointers, indices, values)
        if is_hypersparse(height, len(indices)):
            return Band(first_row, self.pointers, indices, values, listed_rows=self.ids.astype(np.int64))
        lengths = np.zeros(height, np.int64)
        lengths[self.ids - first_row] = np.diff(self.pointers)
        return Band(first_row, prefix_sums(lengths), indices, values)
