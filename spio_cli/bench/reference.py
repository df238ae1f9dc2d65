"""Double-precision references that share no code with a backend, and the bound that a result must keep to.

An element that sums n terms may be off by (8 + 4√n)·ε·Σ|terms|, where ε is the working type's. Where the terms do
not have random signs (in solves, factorisations and products of two matrices) rounding can add up, and n replaces √n.
"""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from spio_cli.core.arrays import Array, DType
from spio_cli.matrix.band import cut

_CHUNK = 1 << 20
_MOST_PRODUCTS = 1 << 26


class Expected(NamedTuple):
    values: Array
    magnitudes: Array  # Σ|terms|
    terms: Any  # n or √n

    def error(self, found: Array, dtype: DType) -> float:
        """The largest error as a share of its bound. NaN counts as infinitely wrong."""
        if np.shape(found) != self.values.shape:
            return np.inf
        limits = np.finfo(dtype)
        bound = (8 + 4 * self.terms) * (float(limits.eps) * self.magnitudes + float(limits.tiny))
        with np.errstate(all="ignore"):
            worst = float((np.abs(found - self.values) / bound).max(initial=0))
        return np.inf if np.isnan(worst) else worst


def widened(values: Any) -> Any:
    return values.astype(np.result_type(values.dtype, np.float64), copy=False)


def product(matrix: Any, x: Array) -> Array:
    """A SciPy CSR array times a vector or a table, by NumPy alone."""
    result = np.zeros((matrix.shape[0], *x.shape[1:]), np.result_type(matrix.dtype, x.dtype, np.float64))
    x, across = widened(x), (slice(None), *[None] * (x.ndim - 1))
    for first, last in cut(matrix.indptr, max(_CHUNK // x[:1].size, 1)):
        pointers = matrix.indptr[first : last + 1]
        stored, filled = slice(pointers[0], pointers[-1]), np.flatnonzero(np.diff(pointers))
        if len(filled):
            terms = matrix.data[stored][across] * x[matrix.indices[stored]]
            result[first + filled] = np.add.reduceat(terms, pointers[filled] - pointers[0])
    return result


def row_lengths(matrix: Any, like: Array) -> Array:
    return np.diff(matrix.indptr).reshape(-1, *[1] * (like.ndim - 1))


def dense_product(matrix: Any, x: Array, y: Array, alpha: complex, beta: complex) -> Expected:
    values, magnitudes = alpha * product(matrix, x), abs(alpha) * product(abs(matrix), abs(x))
    return _plus(Expected(values, magnitudes, np.sqrt(row_lengths(matrix, x))), beta, y)


def sampled_product(matrix: Any, left: Array, right: Array, y: Array, alpha: complex, beta: complex) -> Expected:
    rows, step = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr)), max(_CHUNK // left.shape[1], 1)
    left, right, values, magnitudes = widened(left), widened(right), [], []
    for start in range(0, matrix.nnz, step):
        terms = left[rows[start : start + step]] * right[matrix.indices[start : start + step]]
        values.append(alpha * terms.sum(1))
        magnitudes.append(abs(alpha) * abs(terms).sum(1))
    return _plus(Expected(np.concatenate(values), np.concatenate(magnitudes), left.shape[1] ** 0.5), beta, y)


def solve_error(triangle: Any, right_side: Array, alpha: complex, found: Array, dtype: DType) -> float:
    """By the residual, which is small however ill-conditioned the triangle is."""
    if np.shape(found) != right_side.shape:
        return np.inf
    wanted = alpha * widened(right_side)
    with np.errstate(all="ignore"):
        magnitudes = product(abs(triangle), abs(found)) + abs(wanted)
        return Expected(wanted, magnitudes, row_lengths(triangle, found)).error(product(triangle, found), dtype)


def factor_error(matrix: Any, found: Array, op: str, dtype: DType) -> float:
    """LU, or LLᴴ, must equal the matrix on its pattern. If that product is huge, on a random sample of rows."""
    if np.shape(found) != matrix.data.shape:
        return np.inf
    factors = sp.csr_array((widened(found), matrix.indices, matrix.indptr), matrix.shape)
    if op == "ilu0":
        left, right = sp.tril(factors, -1, "csr") + sp.eye_array(matrix.shape[0]), sp.triu(factors, 0, "csr")
    else:
        left, matrix = sp.tril(factors, 0, "csr"), sp.tril(matrix, 0, "csr")
        right = left.conj().T.tocsr()
    if not (np.isfinite(left.data).all() and np.isfinite(right.data).all()):
        return np.inf
    rows = np.random.default_rng(0).permutation(matrix.shape[0])
    work = np.cumsum(products_by_row(left, right)[rows])
    rows = np.sort(rows[: np.searchsorted(work, _MOST_PRODUCTS) + 1])
    left, wanted = sp.csr_array(left)[rows], matrix[rows].tocoo()

    def on_pattern(whole: Any) -> Array:
        whole.sort_indices()
        return whole[wanted.row, wanted.col]

    terms = np.diff(left.indptr)[wanted.row]
    return Expected(wanted.data, on_pattern(abs(left) @ abs(right)), terms).error(on_pattern(left @ right), dtype)


def products_by_row(left: Any, right: Any) -> Array:
    """The multiplications that each row of `left @ right` takes."""
    totals = np.concatenate([[0], np.cumsum(np.diff(right.indptr)[left.indices], dtype=np.int64)])
    return np.diff(totals[left.indptr])


def _plus(expected: Expected, beta: complex, y: Array) -> Expected:
    if not beta:
        return expected
    y = widened(y)
    return Expected(expected.values + beta * y, expected.magnitudes + abs(beta) * abs(y), expected.terms)
