"""The size of a Cholesky factor, from its elimination tree and without forming it."""

from typing import Any

import numpy as np
from scipy import sparse

from spio_cli.core.arrays import Array
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.analysis.solver.fill_kernels")


def pattern_of(matrix: Any) -> Any:
    return sparse.csr_array((np.ones(matrix.nnz, bool), matrix.indices, matrix.indptr), shape=matrix.shape)


def cholesky_counts(matrix: Any) -> Array:
    """The entries in each column of the factor of A + Aᵀ's pattern, the diagonal among them. `matrix` is CSR."""
    pattern = pattern_of(matrix)
    return graph_counts(pattern, pattern.T.tocsr())


def graph_counts(graph: Any, transposed: Any = None) -> Array:
    """The same for a pattern with its transpose, or for one that is symmetric already."""
    size = graph.shape[0]
    mirrors = sparse.csr_array(graph.shape) if transposed is None else transposed
    adjacency = {
        "pointers": graph.indptr.astype(np.int64),
        "indices": graph.indices,
        "mirror_pointers": mirrors.indptr.astype(np.int64),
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


def pivoting_counts(matrix: Any) -> Array:
    """Those for AᵀA, which bound both L and U whatever rows are exchanged. `matrix` is CSR, with no empty row."""
    # A row couples all its columns. Eliminating the first of them does that too, so links from it are enough.
    first_cols = np.minimum.reduceat(matrix.indices, matrix.indptr[:-1])
    links = (np.repeat(first_cols, np.diff(matrix.indptr)), matrix.indices)
    return cholesky_counts(sparse.csr_array((np.ones(matrix.nnz, bool), links), shape=matrix.shape))
