"""A layout before it is built: its types, parameters and array sizes, and a way to emit it in pieces."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import RequestError
from spio_cli.core.names import INDEX_TYPES
from spio_cli.layouts.registry import LAYOUTS, LayoutOptions
from spio_cli.layouts.shared.base import Layout, holds_values
from spio_cli.layouts.shared.scanning import stretches
from spio_cli.matrix import derive
from spio_cli.matrix.band import Shape, index_dtype
from spio_cli.matrix.matrix import Matrix

# Few enough that each piece reuses the memory of an earlier one, which is cheaper than fresh pages.
SLOTS_AT_ONCE = 3 << 17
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
    """What every layout is told. The index and pointer types are None unless they were asked for."""

    value: DType
    base: int = 0
    index_type: str | None = None
    pointer_type: str | None = None
    dialect: str | None = None

    def index_for(self, shape: Shape, extent: int) -> DType:
        """The type for indices below `extent`. Unasked, it also holds the shape, as libraries expect."""
        if not self.index_type:
            return index_dtype(*shape)
        return _fitting(self.index_type, largest=extent - 1 + self.base, what="index")

    def pointer_for(self, shape: Shape, largest: int) -> DType:
        if self.pointer_type:
            return _fitting(self.pointer_type, largest=largest, what="pointer")
        has_wide_indices = self.index_type == "i64" if self.index_type else index_dtype(*shape) == np.int64
        return np.dtype(np.int64) if has_wide_indices else index_dtype(largest)


class Plan(NamedTuple):
    layout: str
    shape: Shape  # with any padding to whole blocks
    base: int
    nnz: int
    arrays: dict[str, ArraySpec]
    pieces: Callable[[], Iterator[Piece]]
    parameters: Mapping[str, Any] = MappingProxyType({})
    cautions: Mapping[str, str] = MappingProxyType({})  # messages, by topic
    fewest_pieces: Callable[[], Iterator[Piece]] | None = None  # a cheaper way, for a caller that holds them all

    @property
    def nbytes(self) -> int:
        return sum(spec.nbytes for spec in self.arrays.values())

    @property
    def dtype(self) -> DType:
        return next(spec.dtype for name, spec in self.arrays.items() if holds_values(name))

    @property
    def padding(self) -> int:
        """The value slots that hold no entry."""
        return sum(spec.size for name, spec in self.arrays.items() if holds_values(name)) - self.nnz

    def with_pieces(self, pieces: Callable[[], Iterator[Piece]], **changes: Any) -> "Plan":
        return self._replace(pieces=pieces, fewest_pieces=None, **changes)

    def with_values_as(self, dtype: DType) -> "Plan":
        def pieces() -> Iterator[Piece]:
            for piece in self.pieces():
                yield piece._replace(data=piece.data.astype(dtype)) if piece.array == "values" else piece

        return self.with_pieces(pieces, arrays=self.arrays | {"values": ArraySpec(dtype, self.arrays["values"].size)})

    def build(self) -> Layout:
        """The layout in memory, with writable arrays. Some may be the matrix's own, which a write would change."""
        arrays = {name: _writable(array) for name, array in self.collect().items()}
        return LAYOUTS[self.layout].layout_class(shape=self.shape, base=self.base, **self.parameters, **arrays)

    def collect(self) -> dict[str, Array]:
        """The arrays, whole. One that comes in one piece is not copied."""
        arrays: dict[str, Array] = {}
        for name, start, data in (self.fewest_pieces or self.pieces)():
            spec = self.arrays[name]
            if len(data) == spec.size:
                arrays[name] = data
            elif len(data):
                if name not in arrays:
                    arrays[name] = np.empty(spec.size, spec.dtype)
                arrays[name][start : start + len(data)] = data
        return {name: arrays.get(name, np.empty(0, spec.dtype)) for name, spec in self.arrays.items()}


def plan_layout(matrix: Matrix, options: LayoutOptions) -> Plan:
    """Size `options.layout`. The layout gets the options that it declared, and no others."""
    spec = LAYOUTS[options.layout or "csr"]
    types = Types(
        value=matrix.dtype,
        base=options.base or 0,
        index_type=options.index_type,
        pointer_type=options.pointer_type,
        dialect=options.dialect,
    )
    # Narrow values are cheaper to move, so they are widened only as the pieces go out.
    held = derive.before_widening(matrix)
    plan: Plan = spec.module.plan(held, types, **options.values_of(spec.options))
    return plan if held is matrix else plan.with_pieces(partial(_widened_pieces, plan))


def shifted(indices: Array, by: int, dtype: DType) -> Array:
    """`indices + by` as `dtype`, copying only if that changes something."""
    if by:
        indices = np.add(indices, by, dtype=np.promote_types(dtype, indices.dtype))
    return indices.astype(dtype, copy=False)


def _widened_pieces(plan: Plan) -> Iterator[Piece]:
    dtype = plan.dtype
    for piece in plan.pieces():
        if holds_values(piece.array):
            for start, stop in stretches(len(piece.data), _CAST_AT_ONCE):
                yield Piece(piece.array, piece.start + start, piece.data[start:stop].astype(dtype))
        else:
            yield piece


def _writable(array: Array) -> Array:
    view = array.view()
    try:
        view.flags.writeable = True
    except ValueError:  # the memory itself is read-only
        return array.copy()
    return view


def _fitting(name: str, *, largest: int, what: str) -> DType:
    dtype = np.dtype(INDEX_TYPES[name])
    if largest > np.iinfo(dtype).max:
        hint = f"use a wider --{what}-type, with a file format that has one"
        raise RequestError(f"{what} {largest:,} does not fit {name}", hint=hint)
    return dtype
