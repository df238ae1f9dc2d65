"""The vectors that a matrix annihilates, and whether a right-hand side is consistent with them."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from spio_cli.analysis.solver.lu import Lu
from spio_cli.analysis.solver.rounded_null import null_before_rounding
from spio_cli.analysis.solver.system import System
from spio_cli.core.arrays import Array

_WIDTHS = (8, 64)
_STEPS = 2
_NOISE = 16 * np.finfo(np.float64).eps  # that computing a vector leaves in a row, over the row's weight
_SUPPORT = 1e-6  # of a null vector's largest element, below which a row has no part in it
_ROUNDINGS_OF_B = 100
_HEAVY = 1e6  # times the usual row


class NullSpace(NamedTuple):
    vectors: int
    is_complete: bool  # or there may be more
    rows: Array  # in which some null vector is not zero
    left: Any  # orthonormal columns that Aᴴ annihilates; None if they are not known
    is_within_rounding: bool = False  # of the values, and not exactly so

    def unreachable_share(self, b: Array) -> float | None:
        """Of the worst column of b: no x has a smaller relative residual."""
        if self.left is None:
            return None
        b = b / np.maximum(np.abs(b).max(axis=0), np.finfo(np.float64).tiny)
        return float((np.linalg.norm(self.left.T.conj() @ b, axis=0) / np.maximum(np.linalg.norm(b, axis=0), 1)).max())

    def admits(self, b: Array, system: System, rtol: float) -> bool | None:
        share = self.unreachable_share(b)
        if share is None:
            return None
        allowed = max(rtol, _ROUNDINGS_OF_B * system.precision.relative if self.is_within_rounding else 0)
        if share > allowed:
            return False
        # A few heavy rows may make up all of b's norm, and hide the others.
        survey = system.survey
        usual = np.median(survey.largest[survey.largest > 0]) if survey.largest.any() else 1
        is_heavy = survey.largest > _HEAVY * usual
        if is_heavy.any() and (self.unreachable_share(b * ~is_heavy[:, None]) or 0) > allowed:
            is_penalty = survey.weight <= (1 + 1 / _HEAVY) * np.abs(survey.diagonal)
            has_a_part = np.isin(np.arange(len(b)), self.rows)
            # Null vectors that are zero at a penalty owe nothing to its row, if the light rows annihilate them too.
            leftover = np.abs(system.nonzeros.T.conj() @ (_dense(self.left) * ~is_heavy[:, None])).max()
            is_apart = (is_penalty & ~has_a_part)[is_heavy].all() and leftover <= usual / _HEAVY
            return False if is_apart else None
        return True if self.is_complete else None


def _dense(vectors: Any) -> Array:
    return vectors.toarray() if sparse.issparse(vectors) else vectors


def of_floating_pieces(system: System) -> NullSpace | None:
    """A constant on each piece whose rows sum to zero. It takes no factors."""
    pieces = system.floating_components
    if not len(pieces):
        return None
    rows = np.flatnonzero(np.isin(system.component_of_rows, pieces))
    cols = np.searchsorted(pieces, system.component_of_rows[rows])
    constants = sparse.csr_array((np.bincount(cols)[cols] ** -0.5, (rows, cols)), (system.shape[0], len(pieces)))
    survey = system.survey
    slack = system.rounding * np.diff(system.nonzeros.indptr) * survey.weight
    is_left = (np.abs(system.nonzeros.T @ np.ones(system.shape[0])) <= slack)[rows].all()
    # A graph's Laplacian has no other null vectors, but an elastic body has.
    is_laplacian = (survey.weight - 2 * np.abs(survey.diagonal) <= slack).all()
    is_signed = (survey.diagonal.real >= 0).all() or (survey.diagonal.real <= 0).all()
    is_complete = bool(is_left and is_laplacian and is_signed and len(rows) == system.shape[0])
    return NullSpace(len(pieces), is_complete, rows, constants if is_left else None)


def by_inverse_iteration(system: System, lu: Lu) -> NullSpace | None:
    """Each vector is tested against the matrix itself, so poor factors can hide one but never invent one."""
    scaled = lu.scaled
    size = system.shape[0]
    for width in _WIDTHS:
        right = np.random.default_rng(0).standard_normal((size, min(width, size)))
        for _ in range(_STEPS):
            left = np.linalg.qr(lu.solve(right, adjoint=True)).Q
            right = np.linalg.qr(lu.solve(left)).Q
        if not np.isfinite(right).all():
            return None
        null = (_annihilated(scaled.matrix.T.conj(), left), _annihilated(scaled.matrix, right))
        rounded = null_before_rounding(system, scaled, left, right) if system.precision.is_rounded else null
        is_within_rounding = rounded[1].shape[1] > null[1].shape[1]
        left, right = rounded if is_within_rounding else null
        count = right.shape[1]
        if has_room := count < width or width >= size:
            break
    if not count:
        return None
    sizes = np.abs(right)
    rows = np.flatnonzero((sizes > _SUPPORT * sizes.max(axis=0)).any(axis=1))
    # Where the pattern makes a matrix singular, a few null vectors can grow so fast that they swamp the others.
    least = len(system.unmatched_rows)
    is_complete = has_room and left.shape[1] == count >= least
    rows = rows if count >= least else np.union1d(rows, system.unmatched_cols)
    unscaled = np.linalg.qr(scaled.rows[:, None] * left).Q if left.size else None
    return NullSpace(max(count, least), is_complete, rows, unscaled, is_within_rounding)


def _annihilated(matrix: Any, basis: Array) -> Array:
    """The part of this space of which the scaled matrix leaves only noise."""
    _, remainders, directions = np.linalg.svd(matrix @ basis, full_matrices=False)
    return basis @ directions[remainders <= _NOISE * max(abs(matrix).sum(axis=1).max(), 1)].T.conj()
