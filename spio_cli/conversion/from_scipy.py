"""SciPy's sparse matrices and NumPy's arrays as layouts, sharing the arrays wherever spio has the same layout."""

from typing import Any

import numpy as np
import scipy.sparse

from spio_cli.core.arrays import Array
from spio_cli.layouts.bsr import Bsr
from spio_cli.layouts.coo import Coo
from spio_cli.layouts.csc import Csc
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.dense import Dense
from spio_cli.layouts.shared.base import Layout


def layout_of(matrix: Any) -> Layout:
    if not scipy.sparse.issparse(matrix):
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
