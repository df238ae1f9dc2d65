import numpy as np
import pytest
import scipy.linalg
import scipy.sparse as sp

from spio_cli.core.context import Context
from spio_cli.numerics.ic0 import ic0
from spio_cli.numerics.ilu0 import ilu0
from spio_cli.numerics.pivots import Pattern
from spio_cli.numerics.scipy_arrays import as_matrix
from spio_cli.numerics.triangular import Triangle
from tests.support import random_matrix


def definite(dtype):
    """Hermitian and dominant, with a full row and column so that long rows get searched."""
    dense = random_matrix(90, 90, 0.03, dtype).toarray()
    dense[0, :] = dense[60, :] = 0.5
    dense = dense + dense.conj().T
    np.fill_diagonal(dense, abs(dense).sum(1) + 1)
    return dense


def dense_ilu0(dense):
    factors, stored = dense.astype(complex), dense != 0
    for k in range(len(dense)):
        factors[k + 1 :, k] /= factors[k, k]
        factors[k + 1 :, k + 1 :] -= np.outer(factors[k + 1 :, k], factors[k, k + 1 :]) * stored[k + 1 :, k + 1 :]
    return factors


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("operation", ["ilu0", "ic0"])
def test_factors_equal_dense_elimination(operation, dtype):
    dense = definite(dtype)
    sparse, expected = sp.csr_array(dense), dense_ilu0(dense)
    factors = {"ilu0": ilu0, "ic0": ic0}[operation](as_matrix(sparse, Context()))
    np.testing.assert_array_equal(sparse.toarray(), dense)
    found = sp.csr_array((factors.values, sparse.indices, sparse.indptr)).toarray()
    if operation == "ic0":  # for a Hermitian matrix it is ILU(0)'s L, scaled by the roots of the pivots
        found, expected = np.tril(found), (np.tril(expected, -1) + np.eye(90)) * np.sqrt(expected.diagonal())
    np.testing.assert_allclose(found, expected, atol=1000 * np.finfo(dtype).eps)


@pytest.mark.parametrize("unit", [False, True])
@pytest.mark.parametrize("lower", [False, True])
def test_solve_equals_lapack(lower, unit):
    dense = definite("complex128")
    sparse, x = sp.csr_array(dense), random_matrix(90, 3, 1, "complex128").toarray()
    expected = scipy.linalg.solve_triangular(dense, x, lower=lower, unit_diagonal=unit)
    Triangle(Pattern.of(as_matrix(sparse, Context())), sparse.data, lower, unit).solve(x)
    np.testing.assert_allclose(x, expected, rtol=1e-9)
