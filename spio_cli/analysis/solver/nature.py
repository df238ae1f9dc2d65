"""The class of a square system, from a few passes over its matrix. It decides which solvers are worth a try."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from scipy import sparse

from spio_cli.analysis.solver.system import System, some_rows
from spio_cli.core.arrays import Array

_LEAST_ASYMMETRY = 1e-12  # of a row's weight, below which no solver minds it
_STRAY_SHARE = 0.01  # of the diagonal; more entries of the other sign are no accident
_BLOCK_SIDES = (6, 5, 4, 3, 2)
_FULL_BLOCKS = 0.7  # a scalar problem on a mesh fills about half of its 2 × 2 blocks
_SAMPLED_ROWS = 1200


class Kind(StrEnum):
    """A diagonal of one sign suggests that a symmetric matrix is definite. Only factors or a solver can tell."""

    POSITIVE = "symmetric with a positive diagonal"
    NEGATIVE = "symmetric with a negative diagonal"
    POSITIVE_DEFINITE = "positive definite"
    NEGATIVE_DEFINITE = "negative definite"
    SINGULAR = "symmetric singular"
    IDENTITY_ROWS = "symmetric apart from identity rows"
    SADDLE_POINT = "saddle point"
    INDEFINITE = "symmetric indefinite"
    COMPLEX_SYMMETRIC = "complex symmetric"
    TRIANGULAR = "triangular"
    GENERAL = "nonsymmetric"


@dataclass(frozen=True, eq=False)
class Nature:
    """Symmetric means Hermitian here, and within rounding."""

    kind: Kind
    is_symmetric: bool
    sign: int  # of most of the diagonal
    identity_rows: Array  # that hold their diagonal entry alone
    wrong_sign_rows: Array
    constraint_rows: Array  # the second block of a saddle point

    @property
    def may_be_definite(self) -> bool:
        return self.kind in (Kind.POSITIVE, Kind.NEGATIVE)


def nature_of(system: System) -> Nature:
    """`system` is square and finite."""
    matrix = system.nonzeros
    diagonal = system.survey.diagonal
    is_identity = (np.diff(matrix.indptr) == 1) & (diagonal != 0)
    signs = np.where(is_identity, 0, np.sign(diagonal.real))
    sign = -1 if signs.sum() < 0 or (is_identity.all() and (diagonal.real < 0).all()) else 1
    opposed = np.flatnonzero(signs == -sign)
    is_stray = len(opposed) <= max(_STRAY_SHARE * len(diagonal), 1)
    hollow = np.flatnonzero((diagonal == 0) & (system.survey.largest > 0))
    is_symmetric = _mirrors(system, conjugates=True)
    constraints = np.union1d(hollow, opposed) if is_symmetric and not is_stray else hollow
    if not _are_constraints(system, constraints, hollow):
        constraints = constraints[:0]
    has_one_sign = not (len(opposed) or len(hollow))

    if len(constraints):
        kind = Kind.SADDLE_POINT
    elif is_symmetric:
        kind = (Kind.POSITIVE if sign > 0 else Kind.NEGATIVE) if has_one_sign else Kind.INDEFINITE
    elif system.dtype.kind == "c" and _mirrors(system, conjugates=False):
        kind = Kind.COMPLEX_SYMMETRIC
    elif is_triangle(matrix, lower=True) or is_triangle(matrix, lower=False):
        kind = Kind.TRIANGULAR
    elif has_one_sign and is_identity.any() and _mirrors(system, conjugates=True, among=~is_identity):
        kind = Kind.IDENTITY_ROWS
    else:
        kind = Kind.GENERAL
    is_suspect = is_stray and kind in (Kind.INDEFINITE, Kind.GENERAL) and not len(hollow)
    return Nature(
        kind=kind,
        is_symmetric=is_symmetric,
        sign=sign,
        identity_rows=np.flatnonzero(is_identity),
        wrong_sign_rows=opposed if is_suspect else opposed[:0],
        constraint_rows=constraints,
    )


def is_triangle(matrix: Any, *, lower: bool) -> bool:
    filled = np.flatnonzero(np.diff(matrix.indptr))
    if lower:
        return bool((matrix.indices[matrix.indptr[filled + 1] - 1] <= filled).all())
    return bool((matrix.indices[matrix.indptr[filled]] >= filled).all())


def block_side(matrix: Any) -> int:
    """The unknowns of a node, if they stand together: the side of blocks that are mostly full. Otherwise 1."""
    size = matrix.shape[0]
    fullness = {1: _FULL_BLOCKS}
    for side in (side for side in _BLOCK_SIDES if size % side == 0):
        first = max(size - _SAMPLED_ROWS, 0) // 2 // side * side
        sample = some_rows(matrix, first, min(first + _SAMPLED_ROWS, size))
        fullness[side] = sample.nnz / max(sparse.bsr_array(sample, blocksize=(side, side)).nnz, 1)
    return max(fullness, key=fullness.__getitem__)


def _mirrors(system: System, *, conjugates: bool, among: Any = True) -> bool:
    """A matrix that differs from its transpose does so on a random vector, which spares building the transpose."""
    matrix = system.nonzeros
    probe = np.random.default_rng(0).uniform(1, 2, matrix.shape[0]) * among
    with np.errstate(all="ignore"):
        mirrored = matrix.T @ probe
        gaps = np.abs(matrix @ probe - (mirrored.conj() if conjugates else mirrored)) * among
        return bool((gaps <= max(2 * system.precision.relative, _LEAST_ASYMMETRY) * system.survey.weight).all())


def _are_constraints(system: System, rows: Array, hollow: Array) -> bool:
    """There are no more of them than of the others, and those without a diagonal entry do not touch each other."""
    return 0 < len(rows) <= system.shape[0] // 2 and not system.nonzeros[hollow][:, hollow].nnz
