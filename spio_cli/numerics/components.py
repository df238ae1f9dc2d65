"""The connected pieces of a square matrix's pattern, as a label for each row."""

import numpy as np
from scipy.sparse import csgraph

from spio_cli.core.arrays import Array
from spio_cli.matrix import derive
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.kernels import Kernels
from spio_cli.numerics.scipy_arrays import as_scipy

kernels = Kernels("spio_cli.numerics.component_kernels")


def components(matrix: Matrix) -> Array:
    """They are numbered in the order of their first rows."""
    band = matrix.whole()
    labels = np.arange(matrix.shape[0], dtype=band.indices.dtype)
    kernels.label_components(pointers=band.pointers, indices=band.indices, size=band.height, labels=labels)
    return labels


def strong_components(matrix: Matrix) -> Array:
    """Within one, each row reaches every other along the entries."""
    links = derive.revalued(matrix, lambda values: np.ones(len(values)), np.dtype(np.float64))
    _count, labels = csgraph.connected_components(as_scipy(links), connection="strong")
    return labels
