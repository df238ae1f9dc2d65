"""Triplets gathered from the parts of a scan."""

import numpy as np

from spio_cli.core.context import Context
from spio_cli.matrix.band import Band, Triplets
from spio_cli.matrix.values import promoted


class Collector:
    """A lone part is kept as it is. `expected` entries are reserved, which costs nothing until they come."""

    def __init__(self, expected: int, context: Context) -> None:
        self._expected = expected
        self._findings = context.findings
        self._first: Band | Triplets | None = None
        self._arrays: Triplets | None = None
        self.nnz = 0

    def add(self, part: Band | Triplets) -> None:
        if self._first is None and self._arrays is None:
            self._first, self.nnz = part, part.nnz
            return
        if self._first is not None:
            first, self._first, self.nnz = self._first, None, 0
            self._append(first.triplets())
        self._append(part.triplets())

    def take(self) -> Band | Triplets | None:
        """Everything so far, which the collector then forgets."""
        taken = self._first if self._arrays is None else self._arrays.select(slice(self.nnz))
        self._first, self._arrays, self.nnz = None, None, 0
        return taken

    def _append(self, part: Triplets) -> None:
        end, held = self.nnz + part.nnz, self._arrays or part.select(slice(0))
        dtypes = [np.promote_types(old.dtype, new.dtype) for old, new in zip(held, part, strict=True)]
        if self._arrays is None or end > held.nnz or dtypes != [array.dtype for array in held]:
            room = self._expected if end <= self._expected else max(2 * end, held.nnz)
            self._arrays = Triplets(*(np.empty(room, dtype) for dtype in dtypes))
            self._place(held.select(slice(self.nnz)), 0)
        self._place(part, self.nnz)
        self.nnz = end

    def _place(self, part: Triplets, start: int) -> None:
        assert self._arrays
        part = part._replace(values=promoted(part.values, self._arrays.values.dtype, self._findings))
        for array, new in zip(self._arrays, part, strict=True):
            array[start : start + len(new)] = new
