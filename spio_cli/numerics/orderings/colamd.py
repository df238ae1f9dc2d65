"""COLAMD, which reduces the fill of a factorisation."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spilu

from spio_cli.core.arrays import Array
from spio_cli.matrix import derive
from spio_cli.matrix.matrix import Matrix
from spio_cli.numerics.scipy_arrays import as_scipy


def order(matrix: Matrix) -> Array:
    """SciPy offers it only inside a factorisation, so this asks for one that drops all but a heavy diagonal."""
    size = matrix.shape[0]
    stand_in = as_scipy(derive.pattern_of(matrix)) + sparse.eye_array(size) * (4.0 * size)
    factors = spilu(stand_in.tocsc(), drop_tol=1, fill_factor=1, permc_spec="COLAMD", diag_pivot_thresh=0)
    return np.argsort(factors.perm_c)
