"""The vectors that a matrix annihilates, and whether a right-hand side is consistent with them."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from spio_cli.analysis.solver.lu import Lu, Rescaled
from spio_cli.analysis.solver.system import System
from spio_cli.core.arrays import Array

_WIDTHS = (8, 64)
_STEPS = 2
_NOISE = 16 * np.finfo(np.float64).eps  # that computing a vector leaves in a row, over the row's weight
_DEVIATIONS = 2  # of the rounding errors' sum, each taken at its largest
_SUPPORT = 1e-6  # of a null vector's largest element, below which a row has no part in it
_ROUNDINGS_OF_B = 100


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
        slack = _ROUNDINGS_OF_B * system.precision.relative if self.is_within_rounding else 0
        return None if share is None else share <= max(rtol, slack)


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
    errors = system.precision.errors(system.nonzeros.data)
    errors = sparse.csr_array((errors, system.nonzeros.indices, system.nonzeros.indptr), system.shape)
    errors = Rescaled.by(errors, scaled.rows, scaled.cols).matrix
    weights = np.maximum(abs(scaled.matrix).sum(axis=1), 1)
    for width in _WIDTHS:
        right = np.random.default_rng(0).standard_normal((size, min(width, size)))
        for _ in range(_STEPS):
            left = np.linalg.qr(lu.solve(right, adjoint=True)).Q
            right = np.linalg.qr(lu.solve(left)).Q
        if not np.isfinite(right).all():
            return None
        right = _least_first(scaled.matrix, right)
        left = _least_first(scaled.matrix.T.conj(), left)
        remainders = np.abs(scaled.matrix @ right)
        noise = _NOISE * np.outer(weights, np.abs(right).max(axis=0))
        is_exact = np.linalg.norm(remainders, axis=0) <= _NOISE * weights.max()
        is_null = is_exact | (remainders <= noise + errors @ np.abs(right)).all(axis=0)
        for at in np.flatnonzero(is_null & ~is_exact):
            is_null[at] = _rounding_explains(system, scaled, errors, left[:, at], right[:, at])
        if is_complete := not is_null.all() or width >= size:
            break
    count = int(is_null.sum())
    if not count:
        return None
    sizes = np.abs(right[:, is_null])
    rows = np.flatnonzero((sizes > _SUPPORT * sizes.max(axis=0)).any(axis=1))
    left = np.linalg.qr(scaled.rows[:, None] * left[:, is_null]).Q
    return NullSpace(count, is_complete, rows, left, is_within_rounding=not is_exact[is_null].all())


def _least_first(matrix: Any, basis: Array) -> Array:
    """The same space, by how little of each vector the matrix leaves."""
    return basis @ np.linalg.svd(matrix @ basis, full_matrices=False).Vh[::-1].T.conj()


def _rounding_explains(system: System, scaled: Rescaled, errors: Any, left: Array, right: Array) -> bool:
    """A slender beam that is clamped would be singular too, if every value were off in the worst direction.

    But only equal values are rounded alike, and the errors of the others mostly cancel.
    """
    values = system.nonzeros.data
    terms = np.repeat(left.conj(), np.diff(errors.indptr)) * errors.data * right[errors.indices] * np.sign(values)
    alike = np.unique_inverse(np.abs(values)).inverse_indices
    spread = np.linalg.norm([np.bincount(alike, terms.real), np.bincount(alike, terms.imag)])
    return bool(np.linalg.norm(scaled.matrix @ right) <= _DEVIATIONS * spread)
