"""COLAMD and minimum degree, which reduce the fill of a factorisation."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spilu

from spio_cli.core.arrays import Array
from spio_cli.matrix import derive
from spio_cli.matrix.matrix import Matrix
from spio_cli.numerics.scipy_arrays import as_scipy


def order(matrix: Matrix) -> Array:
    return _by_superlu(matrix, "COLAMD")


def minimum_degree(matrix: Matrix) -> Array:
    """Of A + Aᵀ, for a factorisation that exchanges no rows."""
    return _by_superlu(matrix, "MMD_AT_PLUS_A")


def _by_superlu(matrix: Matrix, name: str) -> Array:
    """SciPy offers these only inside a factorisation, so this asks for one that drops all but a heavy diagonal."""
    size = matrix.shape[0]
    stand_in = as_scipy(derive.pattern_of(matrix)) + sparse.eye_array(size) * (4.0 * size)
    options = {"SymmetricMode": name != "COLAMD"}
    factors = spilu(stand_in.tocsc(), drop_tol=1, fill_factor=1, permc_spec=name, diag_pivot_thresh=0, options=options)
    return np.argsort(factors.perm_c)
