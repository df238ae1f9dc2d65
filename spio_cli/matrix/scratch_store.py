"""The store for a matrix that does not fit in memory."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from spio_cli.core.context import Context
from spio_cli.files.arrays import FileArray, save_array
from spio_cli.files.scratch import Scratch
from spio_cli.matrix.band import Band
from spio_cli.matrix.stores import RowStore
from spio_cli.matrix.values import cast


class _SavedBand(NamedTuple):
    first_row: int
    pointers: FileArray
    indices: FileArray
    values: FileArray
    listed_rows: FileArray | None


class ScratchStore(RowStore):
    """Summing duplicates can widen the values of some bands alone, so all are handed out in the widest type."""

    in_memory = False

    def __init__(self, bands: Iterable[Band], context: Context) -> None:
        scratch = Scratch(context)
        self._saved: list[_SavedBand] = []
        self.nnz = 0
        for band in bands:
            saved = _SavedBand(
                first_row=band.first_row,
                pointers=save_array(scratch, band.pointers),
                indices=save_array(scratch, band.indices),
                values=save_array(scratch, band.values),
                listed_rows=None if band.listed_rows is None else save_array(scratch, band.listed_rows),
            )
            self._saved.append(saved)
            self.nnz += band.nnz
            del band  # before the next one is made
        dtypes = {saved.values.dtype for saved in self._saved}
        self.dtype = np.result_type(*dtypes) if dtypes else None

    def bands(self, *, entries: int | None = None, outline: bool = False) -> Iterator[Band]:
        wanted = slice(0 if outline else None)
        for saved in self._saved:
            assert self.dtype is not None
            band = Band(
                first_row=saved.first_row,
                pointers=saved.pointers[:],
                indices=saved.indices[wanted],
                values=cast(saved.values[wanted], self.dtype),
                listed_rows=None if saved.listed_rows is None else saved.listed_rows[:],
            )
            yield from band.parts(entries)
