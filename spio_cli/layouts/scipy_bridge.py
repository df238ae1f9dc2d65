"""Layouts as SciPy sparse arrays and back, sharing the arrays wherever SciPy has the same layout."""

from typing import Any

import numpy as np
import scipy.sparse

from spio_cli.core.findings import Findings
from spio_cli.layouts.bsr import Bsr
from spio_cli.layouts.coo import Coo
from spio_cli.layouts.csc import Csc
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.dense import Dense
from spio_cli.layouts.shared.base import Layout, value_dtype
from spio_cli.layouts.shared.reading import Reading, scan


def to_scipy(layout: Layout) -> Any:
    def from_zero(indices: Any) -> Any:
        signed = indices if indices.dtype.kind == "i" else indices.astype(np.int64)
        return signed - layout.base if layout.base else signed

    if isinstance(layout, Csr | Csc):
        kind = scipy.sparse.csr_array if isinstance(layout, Csr) else scipy.sparse.csc_array
        return kind((layout.values, from_zero(layout.indices), from_zero(layout.pointers)), shape=layout.shape)
    if isinstance(layout, Coo):
        return scipy.sparse.coo_array((layout.values, (from_zero(layout.rows), from_zero(layout.cols))), layout.shape)
    if isinstance(layout, Bsr):
        rows, cols = layout.block_rows, layout.block_cols
        by_rows = layout.order == "row"
        blocks = layout.values.reshape(-1, rows, cols) if by_rows else layout.values.reshape(-1, cols, rows).mT
        return scipy.sparse.bsr_array((blocks, from_zero(layout.indices), from_zero(layout.pointers)), layout.shape)
    parts = [part.data.triplets() for part in scan(layout, Reading(Findings()))]
    if not parts:
        return scipy.sparse.coo_array(layout.shape, dtype=value_dtype(layout))
    entry_rows, entry_cols, values = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    return scipy.sparse.coo_array((values, (entry_rows, entry_cols)), layout.shape)


def from_scipy(matrix: Any) -> Layout:
    if not scipy.sparse.issparse(matrix):
        array = np.asarray(matrix)
        if array.ndim not in (1, 2) or array.dtype.kind not in "biufc":
            raise TypeError("expected a SciPy sparse matrix, or a 1-D or 2-D array of numbers")
        order = "column" if array.flags.f_contiguous and not array.flags.c_contiguous else "row"
        shape = (array.shape[0], array.shape[1] if array.ndim == 2 else 1)
        return Dense(shape=shape, order=order, values=array.ravel("F" if order == "column" else "C"))
    if matrix.ndim == 1:
        matrix = matrix.reshape((-1, 1))
    shape = (int(matrix.shape[0]), int(matrix.shape[1]))
    if matrix.format in ("csr", "csc", "bsr"):
        stored = int(matrix.indptr[-1])
        arrays = {"pointers": matrix.indptr, "indices": matrix.indices[:stored], "values": matrix.data[:stored].ravel()}
        if matrix.format == "bsr":
            return Bsr(shape=shape, block_rows=int(matrix.blocksize[0]), block_cols=int(matrix.blocksize[1]), **arrays)
        return (Csr if matrix.format == "csr" else Csc)(shape=shape, **arrays)
    matrix = matrix.tocoo(copy=False)
    return Coo(shape=shape, rows=matrix.row, cols=matrix.col, values=np.ascontiguousarray(matrix.data))
