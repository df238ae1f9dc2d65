"""SuperLU's factors of a matrix whose rows and columns were first scaled by powers of two, which is exact."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from spio_cli.analysis.solver.ordering import Limits, affordable_order, reordered
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError
from spio_cli.matrix.matrix import Matrix
from spio_cli.numerics.scaling import powers_of_four, ruiz

_BACKWARD_ERROR = 1e-11
_NUDGE = 4 * np.finfo(np.float64).eps


class Rescaled(NamedTuple):
    """`matrix` is the original with its rows and columns multiplied by these."""

    matrix: Any
    rows: Array
    cols: Array

    @classmethod
    def by(cls, matrix: Any, rows: Array, cols: Array) -> "Rescaled":
        values = matrix.data * np.repeat(rows, np.diff(matrix.indptr)) * cols[matrix.indices]
        return cls(sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape), rows, cols)

    @classmethod
    def balanced(cls, matrix: Any, links: Matrix) -> "Rescaled":
        """The largest magnitude of every row and column is near 1. `links` is the matrix as spio holds it."""
        scaling = ruiz(links, rounded=powers_of_four)
        assert scaling.rows and scaling.cols
        every = np.arange(matrix.shape[0])
        return cls.by(matrix, 1 / scaling.rows.at(every), 1 / scaling.cols.at(every))


class Lu(NamedTuple):
    scaled: Rescaled
    row_order: Array
    col_order: Array
    factors: Any

    def solve(self, b: Array, *, adjoint: bool = False) -> Array:
        """With the scaled matrix, for a vector or a table."""
        taken, given = (self.col_order, self.row_order) if adjoint else (self.row_order, self.col_order)
        x = np.empty(b.shape, self.scaled.matrix.dtype)
        x[given] = self.factors.solve(b[taken].astype(x.dtype, copy=False), trans="H" if adjoint else "N")
        return x

    def is_accurate(self) -> bool:
        """Whether a solve is backward stable, which it need not be if pivots were kept on the diagonal."""
        b = np.random.default_rng(0).uniform(-1, 1, len(self.row_order))
        x = self.solve(b)
        return bool(np.abs(self.scaled.matrix @ x - b).max() <= _BACKWARD_ERROR * np.abs(x).max() < np.inf)


def factorised(scaled: Rescaled, limits: Limits, *, pivot_threshold: float, nudges: bool = False) -> Lu | None:
    """None if a pivot is exactly zero. With `nudges`, the diagonal is first moved by a few roundings, against that.

    Below a threshold of 1, pivots are expected on the diagonal, and both sides are ordered alike.
    """
    matrix = scaled.matrix
    size = matrix.shape[0]
    if nudges:
        matrix = matrix + sparse.diags_array(_NUDGE * np.random.default_rng(0).uniform(1, 2, size), format="csr")
    exchanges_rows = pivot_threshold == 1
    order = affordable_order(matrix, limits, exchanges_rows=exchanges_rows)
    matrix = reordered(matrix, order, exchanges_rows=exchanges_rows).tocsc()
    try:
        options = {"SymmetricMode": not exchanges_rows}
        factors = splu(matrix, permc_spec="NATURAL", diag_pivot_thresh=pivot_threshold, options=options)
    except (RuntimeError, MemoryError) as error:
        if "singular" in str(error):
            return None
        raise RequestError(f"SuperLU gave up: {str(error).strip() or 'out of memory'}") from error
    return Lu(scaled, np.arange(size) if exchanges_rows else order, order, factors)
