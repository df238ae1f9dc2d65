"""A layout before it is built: its types, parameters and array sizes, and a way to emit it in pieces."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import RequestError
from spio_cli.core.options import INDEX_TYPES, LayoutOptions
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.layouts.row_bands import RowBands
from spio_cli.layouts.shared.base import Layout
from spio_cli.matrix.band import index_dtype

_CAST_AT_ONCE = 1 << 17  # small enough to stay in cache until it is written


class ArraySpec(NamedTuple):
    dtype: DType
    size: int

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize


class Piece(NamedTuple):
    """Elements of one array from `start` on. Pieces come in any order, and cover every array exactly once."""

    array: str
    start: int
    data: Array


class Types(NamedTuple):
    """The value type and base, and the index and pointer types if they were asked for."""

    value: DType
    base: int = 0
    index_type: str | None = None
    pointer_type: str | None = None

    def index_for(self, shape: tuple[int, int], extent: int) -> DType:
        """The type for indices below `extent`. Unasked, it also holds the shape, as libraries expect."""
        if not self.index_type:
            return index_dtype(*shape)
        return _fitting(self.index_type, extent - 1 + self.base, "index", "--index-type")

    def pointer_for(self, shape: tuple[int, int], largest: int) -> DType:
        if self.pointer_type:
            return _fitting(self.pointer_type, largest, "pointer", "--pointer-type")
        wide_indices = self.index_type == "i64" or (not self.index_type and index_dtype(*shape).itemsize == 8)
        return np.dtype(np.int64) if wide_indices else index_dtype(largest)


class Plan(NamedTuple):
    layout: str
    shape: tuple[int, int]  # with any padding to whole blocks
    base: int
    nnz: int
    parameters: dict[str, Any]
    arrays: dict[str, ArraySpec]
    pieces: Callable[[], Iterator[Piece]]
    warnings: tuple[tuple[str, str], ...] = ()  # (rule, message)

    @property
    def nbytes(self) -> int:
        return sum(spec.nbytes for spec in self.arrays.values())

    @property
    def dtype(self) -> DType:
        return next(spec.dtype for name, spec in self.arrays.items() if name.endswith("values"))

    @property
    def padding(self) -> int:
        """The value slots that hold no entry."""
        return sum(spec.size for name, spec in self.arrays.items() if name.endswith("values")) - self.nnz

    def build(self) -> Layout:
        """The layout in memory. An array that comes in one piece is not copied."""
        return LAYOUTS[self.layout].layout_class(shape=self.shape, base=self.base, **self.parameters, **self.collect())

    def collect(self) -> dict[str, Array]:
        arrays: dict[str, Array] = {}
        for name, start, data in self.pieces():
            dtype, size = self.arrays[name]
            if len(data) == size:
                arrays[name] = data
            elif len(data):
                if name not in arrays:
                    arrays[name] = np.empty(size, dtype)
                arrays[name][start : start + len(data)] = data
        return {name: arrays.get(name, np.empty(0, spec.dtype)) for name, spec in self.arrays.items()}


def plan_layout(matrix: RowBands, options: LayoutOptions, dtype: DType | None = None) -> Plan:
    """Size `options.layout`. With a `dtype`, the values are cast to it as the pieces go out, without a check."""
    dtype = matrix.dtype if dtype is None else dtype
    types = Types(dtype, options.base or 0, options.index_type, options.pointer_type)
    plan: Plan = LAYOUTS[options.layout or "csr"].module.plan(matrix, options, types)

    def cast_pieces() -> Iterator[Piece]:
        for piece in plan.pieces():
            if piece.array.endswith("values"):
                for at in range(0, len(piece.data), _CAST_AT_ONCE):
                    yield Piece(piece.array, piece.start + at, piece.data[at : at + _CAST_AT_ONCE].astype(dtype))
            else:
                yield piece

    return plan if dtype == matrix.dtype else plan._replace(pieces=cast_pieces)


def shifted(indices: Array, by: int, dtype: DType) -> Array:
    """`indices + by` as `dtype`, copying only if that changes something."""
    if by:
        indices = np.add(indices, by, dtype=np.promote_types(dtype, indices.dtype))
    return indices.astype(dtype, copy=False)


def _fitting(name: str, largest: int, what: str, flag: str) -> DType:
    dtype = np.dtype(INDEX_TYPES[name])
    if largest > np.iinfo(dtype).max:
        raise RequestError(
            f"{what} {largest:,} does not fit {name}", hint=f"use a wider {flag}, with a codec that has one"
        )
    return dtype
