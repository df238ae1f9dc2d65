"""A store that generates its rows whenever they are asked for, so that its size costs no memory."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.context import Context
from spio_cli.core.errors import RequestError, UsageError
from spio_cli.layouts.shared.scanning import stretches
from spio_cli.matrix.band import Band, Shape, entry_bytes, index_dtype
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.stores import RowStore
from spio_cli.native.kernels import Kernels
from spio_cli.native.threads import Span

kernels = Kernels("spio_cli.collection.generators.shared.slot_kernels")

_SLOTS_AT_ONCE = 1 << 18


class Slots(NamedTuple):
    """Some rows as tables of one width. The columns that are used rise along each row."""

    cols: Array
    values: Array  # or a single row, if all have the same
    is_used: Array


class GeneratedStore(RowStore):
    """`compute` takes the numbers of some rows."""

    in_memory = False

    def __init__(
        self, compute: Callable[[Array], Slots], *, shape: Shape, width: int, is_symmetric: bool, context: Context
    ) -> None:
        self._compute = compute
        self._shape = shape
        self._rows_at_once = _SLOTS_AT_ONCE // width
        self._is_symmetric = is_symmetric
        self._context = context

    def bands(self, *, entries: int | None = None, outline: bool = False) -> Iterator[Band]:
        for band in self._context.in_order(self._band, stretches(self._shape[0], self._rows_at_once)):
            yield from band.parts(entries)

    def of_transpose(self) -> RowStore | None:
        return self if self._is_symmetric else None

    def _band(self, span: Span) -> Band:
        first, last = span
        slots = self._compute(np.arange(first, last, dtype=np.int64))
        height, width = slots.cols.shape
        pointers = np.zeros(height + 1, np.int64)
        indices = np.empty(height * width, index_dtype(*self._shape))
        values = np.empty(height * width)
        kernels.gather_used(
            cols=slots.cols,
            values=slots.values,
            values_step=width if slots.values.ndim == 2 else 0,
            is_used=slots.is_used,
            height=height,
            width=width,
            pointers=pointers,
            out_indices=indices,
            out_values=values,
        )
        nnz = pointers[-1]
        return Band(first_row=first, pointers=pointers, indices=indices[:nnz], values=values[:nnz])


def generated(
    compute: Callable[[Array], Slots],
    context: Context,
    *,
    shape: Shape,
    width: int,
    nnz: int | None = None,
    is_symmetric: bool = False,
) -> Matrix:
    """A matrix of float64 with at most `width` entries a row. Without `nnz`, a first pass counts them."""
    if max(shape) > limits.DIMENSION // width:
        raise RequestError(f"{shape[0]:,} rows of up to {width:,} entries are too many", hint="pass a smaller --size")
    dtype = np.dtype(np.float64)
    if width > context.budget.capacity(entry_bytes(shape, dtype)):
        raise context.budget.refusal_to_hold(width, entry_bytes(shape, dtype), f"one row of {width:,} entries")
    store = GeneratedStore(compute, shape=shape, width=width, is_symmetric=is_symmetric, context=context)
    return Matrix(
        shape=shape,
        dtype=dtype,
        nnz=sum(band.nnz for band in store.bands()) if nnz is None else nnz,
        rows=store,
        context=context,
        symmetry="symmetric" if is_symmetric else "general",
    )


def shape_of(size: tuple[int, ...], kind: str) -> Shape:
    if len(size) > 2:
        raise UsageError(f"{kind} takes --size N or ROWSxCOLS")
    return size[0], size[-1]
