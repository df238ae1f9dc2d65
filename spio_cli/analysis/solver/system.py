"""A matrix as SciPy holds it, with the facts about it that several figures need. Each is found when first asked for."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from spio_cli.analysis.rows import magnitudes
from spio_cli.analysis.solver.precision import Precision
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError
from spio_cli.core.limits import INT32_MAX
from spio_cli.matrix.band import Band, entry_bytes
from spio_cli.matrix.derive import cast_to, transpose_of
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.kernels import Kernels
from spio_cli.numerics.components import components, strong_components
from spio_cli.numerics.elimination_tree import cholesky_counts
from spio_cli.numerics.matching import matched_cols
from spio_cli.numerics.scipy_arrays import as_matrix, as_scipy

kernels = Kernels("spio_cli.analysis.solver.survey_kernels")

# SciPy's copies, transposes and differences of the matrix.
_COPIES = 5
_BYTES_A_ROW = 128


class Survey(NamedTuple):
    """Of each row."""

    diagonal: Array
    largest: Array  # magnitude
    weight: Array  # the sum of the magnitudes


class System:
    """A stored zero couples nothing, so everything but `stored` leaves those out."""

    def __init__(self, matrix: Matrix, purpose: str) -> None:
        """`purpose` is the option that a refusal names."""
        self.context = matrix.context
        self.shape = matrix.shape
        self.is_square = matrix.shape[0] == matrix.shape[1]
        self.rounding = float(np.finfo(matrix.dtype if matrix.dtype.kind in "fc" else np.float64).eps)
        self.dtype = np.dtype(np.complex128 if matrix.dtype.kind == "c" else np.float64)
        size = _COPIES * matrix.nnz * entry_bytes(matrix.shape, self.dtype) + _BYTES_A_ROW * max(matrix.shape)
        self.context.budget.require_extent(max(matrix.shape), matrix.nnz, "rows or columns")
        self.context.budget.require(size, purpose)
        if max(*matrix.shape, matrix.nnz) > INT32_MAX // 2:
            raise RequestError(f"{purpose} is limited to a billion rows and entries", hint="--rows and --cols cut it")
        self._matrix = matrix
        self.stored = self._in_scipy(matrix)

    def _in_scipy(self, matrix: Matrix) -> Any:
        return as_scipy(cast_to(matrix, self.dtype))

    @cached_property
    def transposed(self) -> Any:
        """Of `stored`, for a square matrix."""
        if self._matrix.symmetry == "symmetric":
            return self.stored
        return self._in_scipy(transpose_of(self._matrix))

    @cached_property
    def has_symmetric_pattern(self) -> bool:
        """Whether `stored` has."""
        own = self.stored
        other = self.transposed
        return own is other or (np.array_equal(own.indptr, other.indptr) and np.array_equal(own.indices, other.indices))

    @cached_property
    def is_hermitian(self) -> bool:
        """For a square matrix of finite values. A real one is never called so."""
        return self.dtype.kind == "c" and not (self.stored - self.transposed.conj()).nnz

    @cached_property
    def nonzeros(self) -> Any:
        if self.stored.data.all():
            return self.stored
        nonzeros = self.stored.copy()
        nonzeros.eliminate_zeros()
        return nonzeros

    @cached_property
    def links(self) -> Matrix:
        """`nonzeros`, as the algorithms take it."""
        return as_matrix(self.nonzeros, self.context)

    @cached_property
    def is_finite(self) -> bool:
        return bool(np.isfinite(self.stored.data).all())

    @cached_property
    def sizes(self) -> Any:
        """The magnitudes of the nonzeros."""
        nonzeros = self.nonzeros
        return sparse.csr_array((magnitudes(nonzeros.data), nonzeros.indices, nonzeros.indptr), shape=self.shape)

    @cached_property
    def survey(self) -> Survey:
        rows = self.shape[0]
        survey = Survey(np.zeros(rows, self.dtype), np.empty(rows), np.empty(rows))
        band = self.links.whole()
        kernels.survey_rows(
            rows=rows, pointers=band.pointers, indices=band.indices, values=band.values, **survey._asdict()
        )
        return survey

    @cached_property
    def precision(self) -> Precision:
        """For finite values."""
        return Precision.of(self.nonzeros.data) if self._matrix.dtype.kind in "fc" else Precision()

    @cached_property
    def zero_rows(self) -> Array:
        return np.flatnonzero(np.diff(self.nonzeros.indptr) == 0)

    @cached_property
    def zero_cols(self) -> Array:
        is_zero = np.ones(self.shape[1], bool)
        is_zero[self.nonzeros.indices] = False
        return np.flatnonzero(is_zero)

    @cached_property
    def component_of_rows(self) -> Array:
        """For a square matrix. They are numbered in the order of their first rows."""
        return components(self.links)

    def strong_component_of_rows(self) -> Array:
        if self.nonzeros is self.stored and self.has_symmetric_pattern:
            return self.component_of_rows
        return strong_components(self.links)

    def fill(self) -> int:
        """The entries of a Cholesky factor of `stored` with its transpose."""
        stored = as_matrix(self.stored, self.context)
        transposed = stored if self.has_symmetric_pattern else as_matrix(self.transposed, self.context)
        return int(cholesky_counts(stored, transposed).sum())

    @cached_property
    def matched_cols(self) -> Array:
        """For each row, its column in a largest set of nonzeros that share no row and no column; or -1."""
        if self.is_square and self.survey.diagonal.all():
            return np.arange(self.shape[0])
        return matched_cols(self.links)

    @property
    def unmatched_rows(self) -> Array:
        return np.flatnonzero(self.matched_cols < 0)

    @property
    def unmatched_cols(self) -> Array:
        is_free = np.ones(self.shape[1], bool)
        is_free[self.matched_cols[self.matched_cols >= 0]] = False
        return np.flatnonzero(is_free)

    @cached_property
    def floating_components(self) -> Array:
        """Those whose rows all sum to zero, within the rounding of their values."""
        ones = np.ones(self.shape[1])
        lengths = np.diff(self.nonzeros.indptr)
        with np.errstate(all="ignore"):
            slack = self.rounding * lengths * self.survey.weight
            is_balanced = (np.abs(self.nonzeros @ ones) <= slack) & np.isfinite(slack)
        anchors = np.bincount(self.component_of_rows, weights=~is_balanced)
        return np.flatnonzero(anchors == 0)


def some_rows(matrix: Any, first: int, last: int) -> Any:
    """`matrix[first:last]`, which SciPy would pick out entry by entry."""
    band = Band(0, matrix.indptr, matrix.indices, matrix.data).part(first, last)
    shape = (last - first, matrix.shape[1])
    return sparse.csr_array((band.values, band.indices, band.pointers.astype(np.int32)), shape=shape)
