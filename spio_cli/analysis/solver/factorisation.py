"""Whether a matrix is singular or definite, its null vectors and its condition number, from SuperLU's factors.

Rows and columns are first scaled. A penalty of 1e30 on the diagonal then shows in the condition number, but neither in
the scaled one, nor does it pass for singularity.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator, onenormest

from spio_cli.analysis.solver.lu import Lu, Rescaled, factorised
from spio_cli.analysis.solver.null_space import NullSpace, by_inverse_iteration, of_floating_pieces
from spio_cli.analysis.solver.ordering import Limits
from spio_cli.analysis.solver.system import System
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError
from spio_cli.native.threads import on_own_thread
from spio_cli.numerics.scaling import powers_of_four

# At this condition number, float64 leaves less than one digit of a solution.
_SINGULAR_CONDITION = 0.1 / np.finfo(np.float64).eps
_ROUNDINGS_OF_ASYMMETRY = 16
_SAFE_SHARE = 0.01  # of the condition number at which rounding the values could make the matrix singular


class Verdict(NamedTuple):
    """None stands for what is not known, and `obstacle` then says why."""

    positive_definite: bool | None = None
    singular: bool | None = None
    condition: float | None = None
    obstacle: RequestError | None = None
    scaled_condition: float | None = None
    negative_definite: bool = False
    is_indefinite: bool = False  # though it is Hermitian, with a diagonal of one sign
    null_space: NullSpace | None = None


_SINGULAR = Verdict(positive_definite=False, singular=True, condition=math.inf, scaled_condition=math.inf)


def judge(system: System, seconds: float, *, only_definiteness: bool = False, counts_null: bool = False) -> Verdict:
    """`system` is square. With `counts_null`, even a matrix that is plainly singular may be factorised."""
    if not system.is_finite:
        return Verdict(obstacle=RequestError("some values are NaN or infinite", hint="--require finite finds them"))
    if not system.shape[0]:
        return Verdict(positive_definite=True, singular=False, condition=1, scaled_condition=1)
    known = Verdict()
    floating = of_floating_pieces(system)
    if floating or len(system.unmatched_rows):
        known = _SINGULAR._replace(null_space=floating)
        if not counts_null or (floating and floating.is_complete):
            return known
    if not seconds:
        return (
            known
            if known.singular
            else Verdict(obstacle=RequestError("--factor-time is 0", hint="raise --factor-time"))
        )
    # SuperLU gives up the GIL but never looks for signals, so this thread only waits, and hears Ctrl-C.
    limits = Limits(seconds, system.context)
    return on_own_thread(partial(_by_factorising, system, limits, known, only_definiteness)).result()


def _by_factorising(system: System, limits: Limits, known: Verdict, only_definiteness: bool) -> Verdict:
    try:
        with np.errstate(all="ignore"):
            candidate = _definite_candidate(system)
            lu = candidate and factorised(candidate, limits, pivot_threshold=0, nudges=bool(known.singular))
            if lu and (verdict := _without_exchanges(system, lu, known)):
                return verdict
            known = known._replace(positive_definite=False)
            verdict = known if only_definiteness else _with_pivoting(system, limits, known)
            return verdict._replace(is_indefinite=bool(candidate) and verdict.singular is False)
    except RequestError as obstacle:
        return known if known.singular else known._replace(obstacle=obstacle)


def _definite_candidate(system: System) -> Rescaled | None:
    """Scaled to a diagonal near 1; None unless that has one sign and the matrix is Hermitian within rounding."""
    diagonal = system.survey.diagonal.real
    sign = np.sign(diagonal[0])
    if not (sign * diagonal > 0).all():
        return None
    factors = 1 / np.sqrt(powers_of_four(sign * diagonal))
    scaled = Rescaled.by(system.nonzeros, sign * factors, factors)
    asymmetry = np.abs((scaled.matrix - scaled.matrix.T.conj()).data).max(initial=0)
    return scaled if asymmetry <= _ROUNDINGS_OF_ASYMMETRY * system.rounding else None


def _without_exchanges(system: System, lu: Lu, known: Verdict) -> Verdict | None:
    """A Hermitian matrix then has only positive pivots exactly if it is positive definite."""
    factors = lu.factors
    if not known.singular and (factors.perm_r == factors.perm_c).all() and (factors.U.diagonal().real > 0).all():
        return _conditioned(system, lu, sign=np.sign(lu.scaled.rows[0]))
    null_space = by_inverse_iteration(system, lu)
    if null_space:
        return _singular(null_space, known)
    if known.singular or not lu.is_accurate():
        return None
    verdict = _conditioned(system, lu, sign=0, seeks_null=False)
    return verdict._replace(is_indefinite=not verdict.singular)


def _with_pivoting(system: System, limits: Limits, known: Verdict) -> Verdict:
    scaled = Rescaled.balanced(system.nonzeros, system.links)
    if not known.singular and (lu := factorised(scaled, limits, pivot_threshold=1)):
        return _conditioned(system, lu, sign=0)
    lu = factorised(scaled, limits, pivot_threshold=1, nudges=True)
    return _singular(lu and by_inverse_iteration(system, lu), known)


def _singular(found: NullSpace | None, known: Verdict) -> Verdict:
    candidates = filter(None, [found, known.null_space])
    return _SINGULAR._replace(null_space=max(candidates, key=lambda each: each.vectors, default=None))


def _conditioned(system: System, lu: Lu, *, sign: int, seeks_null: bool = True) -> Verdict:
    """`sign` is that of a definite matrix, or 0."""
    ones = np.ones(system.shape[0])
    scaled_condition = _norm(abs(lu.scaled.matrix)) * _inverse_norm(lu, rows=ones, cols=ones)
    is_singular = not scaled_condition < _SINGULAR_CONDITION
    is_in_doubt = system.precision.is_rounded and scaled_condition * system.precision.relative > _SAFE_SHARE
    null_space = by_inverse_iteration(system, lu) if seeks_null and (is_singular or is_in_doubt) else None
    if is_singular or (null_space and null_space.is_within_rounding):
        return _SINGULAR._replace(null_space=null_space)
    condition = _norm(system.sizes) * _inverse_norm(lu, rows=lu.scaled.rows, cols=lu.scaled.cols)
    return Verdict(
        positive_definite=bool(sign > 0),
        negative_definite=bool(sign < 0),
        singular=False,
        condition=condition if condition > 0 else math.inf,
        scaled_condition=scaled_condition,
    )


def _norm(sizes: Any) -> float:
    return float(sizes.sum(axis=0).max())


def _inverse_norm(lu: Lu, *, rows: Array, cols: Array) -> float:
    """A lower bound on the 1-norm, which is seldom off by more than 3. `rows` and `cols` are the scaling to undo."""
    size = len(rows)

    def solve(vector: Array) -> Array:
        return cols * lu.solve(rows * vector.ravel())

    def solve_adjoint(vector: Array) -> Array:
        return rows * lu.solve(cols * vector.ravel(), adjoint=True)

    # With one column, the estimator draws no random numbers. LAPACK backs it up with this second vector.
    inverse = LinearOperator((size, size), matvec=solve, rmatvec=solve_adjoint, dtype=lu.scaled.matrix.dtype)
    estimate = onenormest(inverse, t=1)
    alternating = np.linspace(1, 2, size)
    alternating[1::2] *= -1
    return float(np.maximum(estimate, np.abs(solve(alternating)).sum() / np.abs(alternating).sum()))
