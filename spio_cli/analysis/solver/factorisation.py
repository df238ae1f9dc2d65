"""Whether a matrix is singular or positive definite, and its condition number, from SuperLU's factors.

Rows and columns are first scaled by powers of two, which is exact. A penalty of 1e30 on the diagonal then shows in the
condition number, but does not pass for singularity.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, onenormest, splu

from spio_cli.analysis.solver.ordering import Limits, affordable_order, reordered
from spio_cli.analysis.solver.system import System
from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import RequestError
from spio_cli.native.threads import on_own_thread
from spio_cli.numerics.scaling import powers_of_four, ruiz

# At this condition number, float64 leaves less than one digit of a solution.
_SINGULAR_CONDITION = 0.1 / np.finfo(np.float64).eps
_ROUNDINGS_OF_ASYMMETRY = 16


class Verdict(NamedTuple):
    """None stands for what is not known, and `obstacle` then says why."""

    positive_definite: bool | None = None
    singular: bool | None = None
    condition: float | None = None
    obstacle: RequestError | None = None


_SINGULAR = Verdict(positive_definite=False, singular=True, condition=math.inf)


class _Scaled(NamedTuple):
    """`matrix` is the original with its rows and columns multiplied by these."""

    matrix: Any
    rows: Array
    cols: Array


def judge(system: System, seconds: float, *, only_definiteness: bool = False) -> Verdict:
    """`system` is square."""
    if not system.is_finite:
        return Verdict(obstacle=RequestError("some values are NaN or infinite", hint="--require finite finds them"))
    if not system.shape[0]:
        return Verdict(positive_definite=True, singular=False, condition=1)
    if len(system.unmatched_rows) or len(system.floating_components):
        return _SINGULAR
    # SuperLU gives up the GIL but never looks for signals, so this thread only waits, and hears Ctrl-C.
    limits = Limits(seconds, system.context)
    return on_own_thread(partial(_by_factorising, system, limits, only_definiteness)).result()


def _by_factorising(system: System, limits: Limits, only_definiteness: bool) -> Verdict:
    known = Verdict()
    try:
        with np.errstate(all="ignore"):
            candidate = _definite_candidate(system)
            if candidate and (verdict := _if_definite(system, candidate, limits)):
                return verdict
            known = Verdict(positive_definite=False)
            return known if only_definiteness else _with_pivoting(system, limits)
    except RequestError as obstacle:
        return known._replace(obstacle=obstacle)


def _definite_candidate(system: System) -> _Scaled | None:
    """Scaled to a diagonal near 1; None unless that is positive and the matrix is Hermitian within rounding."""
    diagonal = system.nonzeros.diagonal().real
    if not (diagonal > 0).all():
        return None
    factors = 1 / np.sqrt(powers_of_four(diagonal))
    scaled = _scaled(system.nonzeros, factors, factors)
    asymmetry = np.abs((scaled.matrix - scaled.matrix.T.conj()).data).max(initial=0)
    return scaled if asymmetry <= _ROUNDINGS_OF_ASYMMETRY * system.rounding else None


def _if_definite(system: System, scaled: _Scaled, limits: Limits) -> Verdict | None:
    """Without exchanges, a Hermitian matrix has only positive pivots exactly if it is positive definite."""
    _require_time(limits)
    order = affordable_order(scaled.matrix, limits, exchanges_rows=False)
    scaled = _Scaled(reordered(scaled.matrix, order, exchanges_rows=False), scaled.rows[order], scaled.cols[order])
    factors = _factorised(scaled.matrix, pivot_threshold=0)
    if factors is None or (factors.perm_r != factors.perm_c).any() or not (factors.U.diagonal().real > 0).all():
        return None
    return _conditioned(system, scaled, factors, is_definite=True)


def _with_pivoting(system: System, limits: Limits) -> Verdict:
    _require_time(limits)
    scaled = _scaled(system.nonzeros, *_balancing_factors(system))
    order = affordable_order(scaled.matrix, limits, exchanges_rows=True)
    scaled = _Scaled(reordered(scaled.matrix, order, exchanges_rows=True), scaled.rows, scaled.cols[order])
    factors = _factorised(scaled.matrix, pivot_threshold=1)
    return _SINGULAR if factors is None else _conditioned(system, scaled, factors, is_definite=False)


def _require_time(limits: Limits) -> None:
    if not limits.seconds:
        raise RequestError("--factor-time is 0", hint="raise --factor-time")


def _factorised(matrix: Any, *, pivot_threshold: float) -> Any:
    """None if a pivot is exactly zero."""
    try:
        return splu(matrix.tocsc(), permc_spec="NATURAL", diag_pivot_thresh=pivot_threshold)
    except (RuntimeError, MemoryError) as error:
        if "singular" in str(error):
            return None
        raise RequestError(f"SuperLU gave up: {str(error).strip() or 'out of memory'}") from error


def _conditioned(system: System, scaled: _Scaled, factors: Any, *, is_definite: bool) -> Verdict:
    ones = np.ones(system.shape[0])
    scaled_condition = _norm(abs(scaled.matrix)) * _inverse_norm(factors, system.dtype, rows=ones, cols=ones)
    if not scaled_condition < _SINGULAR_CONDITION:
        return _SINGULAR
    condition = _norm(system.sizes) * _inverse_norm(factors, system.dtype, rows=scaled.rows, cols=scaled.cols)
    return Verdict(positive_definite=is_definite, singular=False, condition=condition if condition > 0 else math.inf)


def _norm(sizes: Any) -> float:
    return float(sizes.sum(axis=0).max())


def _inverse_norm(factors: Any, dtype: DType, *, rows: Array, cols: Array) -> float:
    """A lower bound on the 1-norm, which is seldom off by more than 3. `rows` and `cols` are the scaling to undo."""
    size = len(rows)

    def solve(vector: Array) -> Array:
        return cols * factors.solve(rows * vector.ravel().astype(dtype))

    def solve_adjoint(vector: Array) -> Array:
        return rows * factors.solve(cols * vector.ravel().astype(dtype), trans="H")

    # With one column, the estimator draws no random numbers. LAPACK backs it up with this second vector.
    estimate = onenormest(LinearOperator((size, size), matvec=solve, rmatvec=solve_adjoint, dtype=dtype), t=1)
    alternating = np.linspace(1, 2, size)
    alternating[1::2] *= -1
    return float(np.maximum(estimate, np.abs(solve(alternating)).sum() / np.abs(alternating).sum()))


def _balancing_factors(system: System) -> tuple[Array, Array]:
    """They bring the largest magnitude of every row and column near 1."""
    scaling = ruiz(system.links, rounded=powers_of_four)
    assert scaling.rows and scaling.cols
    return 1 / scaling.rows.values, 1 / scaling.cols.values


def _scaled(matrix: Any, rows: Array, cols: Array) -> _Scaled:
    values = matrix.data * np.repeat(rows, np.diff(matrix.indptr)) * cols[matrix.indices]
    return _Scaled(sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape), rows, cols)
