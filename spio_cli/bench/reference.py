"""Double-precision references that share no code with a backend, and the bound that a result must keep to.

An element that sums n terms may be off by (8 + 4√n)·ε·Σ|terms|, where ε is the working type's. Where the terms do
not have random signs (in solves, factorisations and products of two matrices) rounding can add up, and n replaces √n.
"""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from spio_cli.core.arrays import Array, DType
from spio_cli.matrix.band import cut
from spio_cli.matrix.rounding import rounding_bound

_CHUNK = 1 << 20
_CHECKED_AT_ONCE = 1 << 14  # few enough that the temporary arrays stay in cache
_MOST_PRODUCTS = 1 << 26


class Worst(NamedTuple):
    """The element of a result that is furthest off. A result of the wrong shape has no such element."""

    error: float  # as a share of its bound
    place: tuple[int, ...] = ()
    expected: Any = None
    found: Any = None


WRONG_SHAPE = Worst(np.inf)


class Expected(NamedTuple):
    values: Array
    magnitudes: Array  # Σ|terms|
    terms: Any  # n or √n

    def worst(self, found: Array, dtype: DType) -> Worst:
        """NaN counts as infinitely wrong."""
        if np.shape(found) != self.values.shape:
            return WRONG_SHAPE
        if not self.values.size:
            return Worst(0.0)
        found = np.asarray(found)
        step = max(_CHECKED_AT_ONCE // self.values[:1].size, 1)
        parts = (self._worst_among(slice(top, top + step), found, dtype) for top in range(0, len(found), step))
        return max(parts, key=lambda worst: worst.error)

    def _worst_among(self, rows: slice, found: Array, dtype: DType) -> Worst:
        terms = self.terms[rows] if np.ndim(self.terms) else self.terms
        with np.errstate(all="ignore"):
            bounds = rounding_bound(self.magnitudes[rows], growth=terms, dtype=dtype)
            errors = np.abs(found[rows] - self.values[rows]) / bounds
        within = np.unravel_index(errors.argmax(), errors.shape)  # of the first NaN, if there is one
        error = np.inf if np.isnan(errors[within]) else float(errors[within])
        index = (rows.start + int(within[0]), *map(int, within[1:]))
        return Worst(error, index, expected=self.values[index], found=found[index])


def widened(values: Any) -> Any:
    return values.astype(np.result_type(values.dtype, np.float64), copy=False)


def product(matrix: Any, x: Array) -> Array:
    """A SciPy CSR array times a vector or a table, by NumPy alone."""
    result = np.zeros((matrix.shape[0], *x.shape[1:]), np.result_type(matrix.dtype, x.dtype, np.float64))
    x = widened(x)
    across = (slice(None), *[None] * (x.ndim - 1))  # so that a value meets every column of a table
    for first, last in cut(matrix.indptr, max(_CHUNK // x[:1].size, 1)):
        pointers = matrix.indptr[first : last + 1]
        stored = slice(pointers[0], pointers[-1])
        filled = np.flatnonzero(np.diff(pointers))
        if len(filled):
            terms = matrix.data[stored][across] * x[matrix.indices[stored]]
            result[first + filled] = np.add.reduceat(terms, pointers[filled] - pointers[0])
    return result


def row_lengths(matrix: Any, like: Array) -> Array:
    return np.diff(matrix.indptr).reshape(-1, *[1] * (like.ndim - 1))


def dense_product(matrix: Any, x: Array, y: Array, alpha: complex, beta: complex) -> Expected:
    values = alpha * product(matrix, x)
    magnitudes = abs(alpha) * product(abs(matrix), abs(x))
    return _plus(Expected(values, magnitudes, np.sqrt(row_lengths(matrix, x))), beta, y)


def sampled_product(matrix: Any, left: Array, right: Array, y: Array, alpha: complex, beta: complex) -> Expected:
    rows = matrix.tocoo(copy=False).row
    step = max(_CHUNK // left.shape[1], 1)
    left = widened(left)
    right = widened(right)
    values = []
    magnitudes = []
    for start in range(0, matrix.nnz, step):
        terms = left[rows[start : start + step]] * right[matrix.indices[start : start + step]]
        values.append(alpha * terms.sum(1))
        magnitudes.append(abs(alpha) * abs(terms).sum(1))
    return _plus(Expected(np.concatenate(values), np.concatenate(magnitudes), left.shape[1] ** 0.5), beta, y)


def worst_of_solve(triangle: Any, right_side: Array, alpha: complex, found: Array, dtype: DType) -> Worst:
    """By the residual, which is small however ill-conditioned the triangle is."""
    if np.shape(found) != right_side.shape:
        return WRONG_SHAPE
    wanted = alpha * widened(right_side)
    with np.errstate(all="ignore"):
        magnitudes = product(abs(triangle), abs(found)) + abs(wanted)
        return Expected(wanted, magnitudes, row_lengths(triangle, found)).worst(product(triangle, found), dtype)


def worst_of_factors(matrix: Any, found: Array, op: str, dtype: DType) -> Worst:
    """LU, or LLᴴ, must equal the matrix on its pattern. If that product is huge, on a random sample of rows."""
    if np.shape(found) != matrix.data.shape:
        return WRONG_SHAPE
    factors = sp.csr_array((widened(found), matrix.indices, matrix.indptr), matrix.shape)
    if op == "ilu0":
        left = sp.tril(factors, -1, "csr") + sp.eye_array(matrix.shape[0])
        right = sp.triu(factors, 0, "csr")
    else:
        left = sp.tril(factors, 0, "csr")
        matrix = sp.tril(matrix, 0, "csr")
        right = left.conj().T.tocsr()
    if not (np.isfinite(left.data).all() and np.isfinite(right.data).all()):
        entry = int(np.isfinite(found).argmin())
        return Worst(np.inf, position_of(factors, entry), expected=matrix.data[entry], found=found[entry])
    rows = np.random.default_rng(0).permutation(matrix.shape[0])
    work = np.cumsum(products_by_row(left, right)[rows])
    rows = np.sort(rows[: np.searchsorted(work, _MOST_PRODUCTS) + 1])
    left = sp.csr_array(left)[rows]
    wanted = matrix[rows].tocoo()

    def on_pattern(whole: Any) -> Array:
        whole.sort_indices()
        return whole[wanted.row, wanted.col]

    terms = np.diff(left.indptr)[wanted.row]
    worst = Expected(wanted.data, on_pattern(abs(left) @ abs(right)), terms).worst(on_pattern(left @ right), dtype)
    if not worst.place:
        return worst
    (entry,) = worst.place
    return worst._replace(place=(int(rows[wanted.row[entry]]), int(wanted.col[entry])))


def position_of(matrix: Any, entry: int) -> tuple[int, int]:
    """The row and column of a SciPy CSR array's stored entry."""
    return int(np.searchsorted(matrix.indptr, entry, "right")) - 1, int(matrix.indices[entry])


def products_by_row(left: Any, right: Any) -> Array:
    """The multiplications that each row of `left @ right` takes."""
    totals = np.concatenate([[0], np.cumsum(np.diff(right.indptr)[left.indices], dtype=np.int64)])
    return np.diff(totals[left.indptr])


def _plus(expected: Expected, beta: complex, y: Array) -> Expected:
    if not beta:
        return expected
    y = widened(y)
    return Expected(expected.values + beta * y, expected.magnitudes + abs(beta) * abs(y), expected.terms)
