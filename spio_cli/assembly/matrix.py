"""An assembled matrix: one band in memory, or many in a scratch file."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from typing import Any

import numpy as np

from spio_cli.core.arrays import DType
from spio_cli.core.budget import Budget
from spio_cli.core.findings import Findings
from spio_cli.files.scratch import Scratch
from spio_cli.layouts.row_bands import RowBands
from spio_cli.matrix import sorting
from spio_cli.matrix.band import Band, Triplets
from spio_cli.matrix.spill import Spill, saved
from spio_cli.matrix.values import cast


class Matrix(RowBands):
    def __init__(
        self, shape: tuple[int, int], dtype: DType, bands: Iterable[Band], budget: Budget, in_memory: bool
    ) -> None:
        """`dtype` stands if there are no bands; otherwise they decide it."""
        self.shape, self.budget, self.in_memory, self.symmetry = shape, budget, in_memory, "general"
        self.has_duplicates = self._is_cast = False
        self.nnz, self._bands = 0, list[Any]()
        scratch = None if in_memory else Scratch(budget.temp_dir)
        for band in bands:
            self.nnz += band.nnz
            if scratch:
                self._bands.append([band.first_row, *(None if a is None else saved(scratch, a) for a in band[1:])])
            else:
                self._bands.append(band)
            del band  # before the next one is made
        self.dtype = self._held_dtype(dtype)

    def bands(self, outline: bool = False) -> Iterator[Band]:
        if self.in_memory:
            if not outline:
                self._bands = [band._replace(values=cast(band.values, self.dtype)) for band in self._bands]
            yield from self._bands
            return
        entries = slice(0 if outline else None)
        for first_row, pointers, indices, values, listed in self._bands:
            listed_rows = None if listed is None else listed[:]
            yield Band(first_row, pointers[:], indices[entries], cast(values[entries], self.dtype), listed_rows)

    def rearranged(self, move: Callable[[Triplets], Triplets], shape: tuple[int, int]) -> "Matrix":
        moved = (move(band.triplets()) for band in self.bands())
        if self.in_memory:
            bands: Iterable[Band] = (sorting.group_rows(entries, 0, shape[0]) for entries in moved)
        else:
            bands = Spill(self.budget, self.entry_bytes, Findings()).extend(moved).bands()
        return self._with((band if sorting.is_canonical(band) else sorting.sort_rows(band) for band in bands), shape)

    def mapped(self, change: Callable[[Band], Band]) -> "Matrix":
        return self._with(map(change, self.bands()), self.shape)

    def with_dtype(self, dtype: DType) -> "Matrix":
        """Cast without a check. The bands are cast when they are next asked for."""
        if dtype == self.dtype:
            return self
        # Two casts in a row are not one, so the first is carried out.
        result = copy(self.mapped(lambda band: band) if self._is_cast else self)
        result.dtype, result.as_stored, result._is_cast = dtype, None, True
        return result

    def before_cast(self) -> "Matrix":
        """The matrix in the type that it is still held in, for a caller that casts a little at a time."""
        result = copy(self)
        result.dtype = self._held_dtype(self.dtype)
        return result

    def with_symmetry(self, symmetry: str) -> "Matrix":
        result = copy(self)
        result.symmetry = symmetry
        return result

    def _held_dtype(self, otherwise: DType) -> DType:
        return np.result_type(*{band[3].dtype for band in self._bands}) if self._bands else otherwise

    def _with(self, bands: Iterable[Band], shape: tuple[int, int]) -> "Matrix":
        result = Matrix(shape, self.dtype, bands, self.budget, self.in_memory)
        result.symmetry, result.has_duplicates = self.symmetry, self.has_duplicates
        return result
