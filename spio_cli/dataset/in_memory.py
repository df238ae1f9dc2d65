"""A Python caller's matrix in the place of a file. Its arrays are shared wherever spio has the same layout."""

import os
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from spio_cli.codecs.contents import Contents
from spio_cli.codecs.objects import StoredObject, stored_layout
from spio_cli.codecs.registry import ARRAYS, LAYOUT
from spio_cli.core.arrays import Array
from spio_cli.core.context import Context
from spio_cli.core.errors import UsageError
from spio_cli.core.names import IN_MEMORY
from spio_cli.files.sources import Source
from spio_cli.layouts.bsr import Bsr
from spio_cli.layouts.coo import Coo
from spio_cli.layouts.csc import Csc
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.dense import Dense
from spio_cli.layouts.shared.base import COMMON_FIELDS, Layout, arrays_of
from spio_cli.matrix.band import Shape
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import LabelPair
from spio_cli.matrix.stores import read_only
from spio_cli.matrix.texts import Texts
from spio_cli.matrix.typed_column import Column, TypedColumn


class _NoBytes(Source):
    def read_into(self, offset: int, buffer: memoryview) -> int:
        return 0

    def size_up_to(self, most: int) -> int:
        return 0


def contents_of(matrix: Any, context: Context) -> Contents:
    """For a layout, a SciPy sparse matrix or a NumPy array."""
    is_layout = isinstance(matrix, Layout)
    stored = object_of(matrix if is_layout else layout_of(matrix), is_vector=getattr(matrix, "ndim", 2) == 1)
    return Contents(LAYOUT if is_layout else ARRAYS, _NoBytes(IN_MEMORY, context), [stored])


def object_of(layout: Layout, is_vector: bool = False) -> StoredObject:
    """The caller's arrays are seen through read-only views, so that assembly sorts copies of them."""
    own = {name: value for name, value in vars(layout).items() if name not in COMMON_FIELDS}
    lists = {name: value for name, value in own.items() if isinstance(value, list | tuple)}
    views: dict[str, Any] = {
        name: read_only(np.ascontiguousarray(array).reshape(-1)) for name, array in (arrays_of(layout) | lists).items()
    }
    stored = stored_layout(replace(layout, **views), is_vector=is_vector)
    return replace(stored, labels=partial(_labels_of, layout), comments=tuple(layout.comments))


def _labels_of(layout: Layout, shape: Shape) -> LabelPair:
    return _checked(layout.row_labels, shape[0], "row_labels"), _checked(layout.col_labels, shape[1], "col_labels")


def labelled(matrix: Any, row_labels: Any, col_labels: Any) -> Layout:
    layout = matrix if isinstance(matrix, Layout) else layout_of(matrix)
    rows = _checked(layout.row_labels if row_labels is None else row_labels, layout.shape[0], "row_labels")
    cols = _checked(layout.col_labels if col_labels is None else col_labels, layout.shape[1], "col_labels")
    return replace(layout, row_labels=rows, col_labels=cols)


def _checked(given: Any, count: int, name: str) -> Labels | None:
    """Ids; or a table of pandas, whose index has them."""
    if given is None:
        return None
    if isinstance(given, str | bytes | os.PathLike):
        raise UsageError(f"{name} takes the ids themselves here, and no file")
    if len(given) != count:
        raise UsageError(f"{name} has {len(given):,} labels, where the shape has {count:,}")
    if isinstance(given, Labels):
        return given
    if not hasattr(given, "iloc") or given.ndim == 1:
        return Labels(map(str, given))
    columns = {str(title): _column_of(series) for title, series in given.items()}
    index = given.index
    return Labels(map(str, index), columns, name=index.name and str(index.name), has_own_names=True)


def _column_of(series: Any) -> Column:
    if hasattr(series, "cat"):
        known = _column_of(series.cat.categories.to_series())
        categories = known.values if isinstance(known, TypedColumn) else known
        return TypedColumn.of_categories(series.cat.codes.to_numpy(), categories, is_ordered=series.cat.ordered)
    gaps = series.isna().to_numpy()
    if series.dtype.kind not in "biufc":
        texts = Texts("" if is_gap else str(value) for value, is_gap in zip(series, gaps, strict=True))
        return TypedColumn(texts, gaps) if gaps.any() else texts
    if isinstance(series.dtype, np.dtype):
        return TypedColumn(series.to_numpy())
    return TypedColumn(series.to_numpy(series.dtype.numpy_dtype, na_value=0), gaps)


def layout_of(matrix: Any) -> Layout:
    if not hasattr(matrix, "tocoo"):
        return _dense(np.asarray(matrix))
    if matrix.ndim == 1:
        matrix = matrix.reshape((-1, 1))
    shape = (int(matrix.shape[0]), int(matrix.shape[1]))
    if matrix.format not in ("csr", "csc", "bsr"):
        matrix = matrix.tocoo(copy=False)
        return Coo(shape=shape, rows=matrix.row, cols=matrix.col, values=np.ascontiguousarray(matrix.data))
    stored = int(matrix.indptr[-1])
    arrays = {"pointers": matrix.indptr, "indices": matrix.indices[:stored], "values": matrix.data[:stored].ravel()}
    if matrix.format == "bsr":
        return Bsr(shape=shape, block_rows=int(matrix.blocksize[0]), block_cols=int(matrix.blocksize[1]), **arrays)
    return Csr(shape=shape, **arrays) if matrix.format == "csr" else Csc(shape=shape, **arrays)


def _dense(array: Array) -> Dense:
    if array.ndim not in (1, 2) or array.dtype.kind not in "biufc":
        raise TypeError("expected a SciPy sparse matrix, or a 1-D or 2-D array of numbers")
    shape = (array.shape[0], array.shape[1] if array.ndim == 2 else 1)
    if array.flags.f_contiguous and not array.flags.c_contiguous:
        return Dense(shape=shape, order="column", values=array.ravel("F"))
    return Dense(shape=shape, order="row", values=array.ravel("C"))
