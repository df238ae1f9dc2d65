"""The size of a Cholesky factor, from its elimination tree and without forming it."""

import numpy as np
from scipy import sparse

from spio_cli.core.arrays import Array
from spio_cli.matrix import derive
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.kernels import Kernels
from spio_cli.numerics.scipy_arrays import as_matrix

kernels = Kernels("spio_cli.numerics.elimination_tree_kernels")


def cholesky_counts(matrix: Matrix, transposed: Matrix | None = None) -> Array:
    """The entries in each column of the factor of A + Aᵀ's pattern, the diagonal among them.

    A caller that has Aᵀ passes it; or passes A again, if it knows that the pattern is symmetric.
    """
    size = matrix.shape[0]
    band = matrix.whole()
    if transposed is matrix:
        mirrors = band._replace(pointers=np.zeros_like(band.pointers))
    else:
        mirrors = (transposed or derive.transpose_of(derive.pattern_of(matrix))).whole()
    adjacency = {
        "pointers": band.pointers,
        "indices": band.indices,
        "mirror_pointers": mirrors.pointers,
        "mirror_indices": mirrors.indices,
        "size": size,
    }
    parents = np.full(size, -1, np.int32)
    kernels.find_parents(parents=parents, ancestors=np.full(size, -1, np.int32), **adjacency)
    descendants = np.ones(size, np.int32)
    firsts = np.empty(size, np.int32)
    order = np.empty(size, np.int32)
    kernels.order_tree(
        parents=parents, size=size, descendants=descendants, cursors=np.empty_like(order), firsts=firsts, order=order
    )
    counts = (descendants == 1).astype(np.int32)
    kernels.count_columns(
        parents=parents,
        order=order,
        firsts=firsts,
        latest_firsts=np.full(size, -1, np.int32),
        latest_leaves=np.full(size, -1, np.int32),
        ancestors=np.arange(size, dtype=np.int32),
        counts=counts,
        **adjacency,
    )
    return counts.astype(np.int64)


def pivoting_counts(matrix: Matrix) -> Array:
    """Those for AᵀA, which bound both L and U whatever rows are exchanged. No row may be empty."""
    band = matrix.whole()
    # A row couples all its columns. Eliminating the first of them does that too, so links from it are enough.
    first_cols = np.repeat(band.indices[band.pointers[:-1]], band.lengths())
    links = sparse.csr_array((np.ones(matrix.nnz, bool), (first_cols, band.indices)), shape=matrix.shape)
    return cholesky_counts(as_matrix(links, matrix.context))
