"""A function for each preconditioner. It gives z ← M⁻¹r on the setting's device, or gives up."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spilu

from spio_cli.analysis.solver.lu import Rescaled, factorised
from spio_cli.analysis.solver.ordering import Limits, TooSlow
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError
from spio_cli.numerics import ic0 as incomplete_cholesky
from spio_cli.numerics import ilu0 as incomplete_lu
from spio_cli.numerics.amplification import UNSTABLE, amplification
from spio_cli.numerics.pivots import FINE, OVERFLOW, Pattern
from spio_cli.numerics.scipy_arrays import as_matrix
from spio_cli.numerics.triangular import Triangle
from spio_cli.solving.krylov import Apply
from spio_cli.solving.report import GivenUp, Status
from spio_cli.solving.setting import Equations, Modes, Setting

_SHIFTS = (0, 0.001, 0.004, 0.016, 0.06, 0.25, 1, 4)  # of the diagonal, as a share of it
_ILUT = {"drop_tol": 1e-3, "fill_factor": 20, "permc_spec": "MMD_AT_PLUS_A", "diag_pivot_thresh": 0.01}
_DIAGONAL_PIVOTS = 0.01
_INDEX_BYTES = 4


def none(_setting: Setting) -> None:
    return None


def jacobi(setting: Setting) -> Apply:
    return by_diagonal(setting.equations, is_positive=setting.nature.is_symmetric)


def by_diagonal(equations: Equations, *, is_positive: bool) -> Apply:
    """A row without a diagonal entry is divided by its largest one."""
    space = equations.space
    diagonal = abs(equations.diagonal) if is_positive else equations.diagonal
    factors = space.xp.where(diagonal == 0, equations.weights, 1 / diagonal)
    return lambda r, z: space.scale(z, 1, factors, r)


def ic0(setting: Setting) -> Apply:
    """Even a positive definite matrix can break it, so the diagonal is raised until it goes through."""
    lower = sparse.tril(setting.decoupled, format="csr")
    diagonal = lower.diagonal().real
    if not (diagonal > 0).all():
        raise GivenUp(Status.ZERO_PIVOT, "IC(0) needs a diagonal of one sign")
    for shift in _SHIFTS:
        shifted = lower + sparse.diags_array(shift * diagonal) if shift else lower
        factors = incomplete_cholesky.ic0(as_matrix(shifted, setting.context))
        if (factors.states == FINE).all():
            break
    else:
        raise GivenUp(Status.ZERO_PIVOT, "IC(0) meets a pivot that is not positive, even with a shift")
    forward = Triangle(factors.pattern, factors.values, lower=True)
    factor = sparse.csr_array((factors.values, factors.pattern.indices, factors.pattern.pointers), lower.shape)
    adjoint = as_matrix(factor.T.conj().tocsr(), setting.context)
    backward = Triangle(Pattern.of(adjoint), adjoint.whole().values, lower=False)

    def apply(r: Array, z: Array) -> None:
        z[:] = r
        forward.solve(z)
        backward.solve(z)

    return apply


def ilu0(setting: Setting) -> Apply:
    factors = incomplete_lu.ilu0(as_matrix(setting.matrix, setting.context))
    if (factors.states == OVERFLOW).any():
        raise GivenUp(Status.UNSTABLE, "the factors overflow")
    if (factors.states != FINE).any():
        raise GivenUp(Status.ZERO_PIVOT, "`spio verify --for ilu0` names the row")
    return _if_stable(setting, lambda r: incomplete_lu.solve(factors, r.copy()))


def ilut(setting: Setting) -> Apply:
    matrix = setting.matrix
    setting.context.budget.require(matrix.nnz * _ILUT["fill_factor"] * (matrix.dtype.itemsize + _INDEX_BYTES), "ILUT")
    scaled = _balanced(setting)
    try:
        factors = spilu(scaled.matrix.tocsc(), **_ILUT)
    except RuntimeError as error:
        if "singular" not in str(error):
            raise
        raise GivenUp(Status.ZERO_PIVOT, "the incomplete factors are singular") from error
    return _if_stable(setting, lambda r: scaled.cols * factors.solve(scaled.rows * r))


def amg(setting: Setting) -> Apply:
    return _cycle(setting, setting.decoupled, setting.modes)


def schur(setting: Setting) -> Apply:
    """For [K Bᵀ; B −C] in any order: multigrid on K, and the diagonal of B diag(K)⁻¹ Bᵀ + C on the constraints."""
    second = setting.nature.constraint_rows
    if not len(second):
        raise GivenUp(Status.UNSUITED, "the matrix is no saddle point")
    matrix = setting.decoupled
    diagonal = np.abs(matrix.diagonal())
    first = np.setdiff1d(np.arange(len(diagonal)), second, assume_unique=True)
    upper = matrix[first]
    couplings = abs(matrix[second][:, first].multiply(upper[:, second].T))
    complement = couplings @ np.divide(1, diagonal[first], out=np.zeros(len(first)), where=diagonal[first] > 0)
    complement += diagonal[second]
    diagonal[second] = np.where(complement > 0, complement, 1)
    block, near_null = setting.modes
    modes = Modes(block, near_null if near_null is None or len(near_null) == len(first) else near_null[first])
    on_first = _cycle(setting, upper[:, first].sorted_indices(), modes)
    space = setting.equations.space
    factors = space.vector(1 / diagonal)
    rows = space.xp.asarray(first)
    part = space.xp.empty(len(first), space.dtype)

    def apply(r: Any, z: Any) -> None:
        space.scale(z, 1, factors, r)
        on_first(r[rows], part)
        z[rows] = part

    return apply


def lu(setting: Setting, seconds: float) -> Apply:
    """Pivots on the diagonal fill in far less, so rows are freely exchanged only where those will not do."""
    scaled = _balanced(setting)
    attempt = partial(factorised, scaled, Limits(seconds, setting.context))
    hollow = np.count_nonzero(setting.system.survey.diagonal == 0)
    try:
        factors = None if hollow > len(setting.nature.constraint_rows) else attempt(pivot_threshold=_DIAGONAL_PIVOTS)
        if factors is None or not factors.is_accurate():
            factors = None if len(setting.system.unmatched_rows) else attempt(pivot_threshold=1)
        factors = factors or attempt(pivot_threshold=1, nudges=True)  # a singular system may still be consistent
    except RequestError as refusal:
        raise GivenUp(
            Status.OUT_OF_TIME if isinstance(refusal, TooSlow) else Status.OUT_OF_MEMORY, refusal.message
        ) from refusal
    if factors is None:
        raise GivenUp(Status.ZERO_PIVOT, "the matrix is singular")
    return lambda r, z: np.copyto(z, scaled.cols * factors.solve(scaled.rows * r))


def _cycle(setting: Setting, matrix: Any, modes: Modes) -> Apply:
    """PyAMG takes longer to import than a small system takes to solve."""
    return import_module("spio_cli.solving.multigrid").cycle(setting, matrix, modes)


def _balanced(setting: Setting) -> Rescaled:
    return Rescaled.balanced(setting.matrix, setting.system.links)


def _if_stable(setting: Setting, solve: Callable[[Array], Array]) -> Apply:
    if (growth := amplification(setting.matrix, solve, setting.system.dtype)) >= UNSTABLE:
        raise GivenUp(Status.UNSTABLE, f"they amplify by {growth:.0e}")
    return lambda r, z: np.copyto(z, solve(r))
