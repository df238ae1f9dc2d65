"""Between a matrix and SciPy's CSR array. Both ways share the indices and the values."""

from typing import Any

import numpy as np
from scipy import sparse

from spio_cli.core.context import Context
from spio_cli.matrix.band import Band, index_dtype
from spio_cli.matrix.matrix import Matrix


def as_scipy(matrix: Matrix) -> Any:
    band = matrix.whole()
    if not band.height:
        return sparse.csr_array(matrix.shape, dtype=matrix.dtype)
    pointers = band.pointers.astype(index_dtype(matrix.nnz))
    return sparse.csr_array((band.values, band.indices, pointers), matrix.shape)


def as_matrix(csr: Any, context: Context) -> Matrix:
    """For an array that spio made itself, since nothing is checked."""
    if not csr.has_sorted_indices:
        csr = csr.sorted_indices()
    indices = csr.indices.astype(index_dtype(*csr.shape), copy=False)
    band = Band(first_row=0, pointers=csr.indptr.astype(np.int64), indices=indices, values=csr.data)
    return Matrix.of([band], shape=csr.shape, dtype=csr.dtype, context=context, in_memory=True)
