"""Which vectors a matrix annihilated before its values were rounded.

On a regular mesh all rows are rounded alike, which acts like a faint spring on every node. That can be as stiff as the
first bending mode of a slender, clamped beam. But rows that sum to zero within rounding show the springs, and without
them the two are far apart.
"""

from typing import Any

import numpy as np
from scipy import sparse

from spio_cli.analysis.solver.lu import Rescaled
from spio_cli.analysis.solver.system import System
from spio_cli.core.arrays import Array

_NODE_SIDES = (3, 2)
_NOISE = 16 * np.finfo(np.float64).eps
_ROW_SLACK = 8  # since the vectors are found from the rounded matrix
_DEVIATIONS = 2  # of the rounding errors' sum, each taken at its largest
_UNEXPLAINED = 0.01  # of that sum's worst case, for the same reason as the slack


def null_before_rounding(system: System, scaled: Rescaled, left: Array, right: Array) -> tuple[Array, Array]:
    """Left and right ones of the scaled matrix, from within the spaces of its smallest singular vectors."""
    matrix = system.nonzeros
    errors = sparse.csr_array((system.precision.errors(matrix.data), matrix.indices, matrix.indptr), system.shape)
    errors.data += _NOISE * np.abs(matrix.data)
    side, springs, is_balanced = _springs(matrix, errors)
    rows = np.repeat(np.arange(system.shape[0]), np.diff(matrix.indptr))
    at_own_node = rows - rows % side + matrix.indices % side
    alike = np.unique_inverse(np.abs(matrix.data)).inverse_indices
    signed_errors = errors.data * np.sign(matrix.data)

    def is_null(u: Array, v: Array, energy: float) -> bool:
        allowed = errors @ np.abs(v)
        noise = _NOISE * np.abs(v / scaled.cols).max() / np.abs(scaled.rows)
        if not (np.abs(matrix @ v) <= _ROW_SLACK * allowed + noise).all():
            return False
        # Only equal values are rounded alike. The errors of the others mostly cancel.
        terms = u.conj()[rows] * signed_errors * (v[matrix.indices] - is_balanced[rows] * v[at_own_node])
        of_alike = np.hypot(np.bincount(alike, terms.real), np.bincount(alike, terms.imag))
        explained = min(_DEVIATIONS * np.linalg.norm(of_alike), of_alike.sum())
        return bool(energy <= explained + _UNEXPLAINED * np.abs(u) @ allowed + _NOISE)

    us = scaled.rows[:, None] * left
    vs = scaled.cols[:, None] * right
    of_left, energies, of_right = np.linalg.svd(us.T.conj() @ (matrix @ vs - springs @ vs))
    of_right = of_right.T.conj()
    kept = [at for at, energy in enumerate(energies) if is_null(us @ of_left[:, at], vs @ of_right[:, at], energy)]
    return left @ of_left[:, kept], right @ of_right[:, kept]


def _springs(matrix: Any, errors: Any) -> tuple[int, Any, Array]:
    """The unknowns of a node; what its rows make of each translation, as diagonal blocks; and which rows those are."""
    size = matrix.shape[0]
    for side in (*(side for side in _NODE_SIDES if size % side == 0), 1):
        translations = np.tile(np.eye(side), (size // side, 1))
        sums = matrix @ translations
        is_balanced = (np.abs(sums) <= errors @ translations).all(axis=1)
        if is_balanced.mean() > 1 / 2:
            break
    blocks = (sums * is_balanced[:, None]).reshape(-1, side, side)
    nodes = np.arange(len(blocks) + 1)
    return side, sparse.bsr_array((blocks, nodes[:-1], nodes), matrix.shape), is_balanced
