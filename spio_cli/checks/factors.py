"""Triangular solves and incomplete factorisations of a square matrix, for `verify` and for `bench`."""

import numpy as np

from spio_cli.checks.factor_states import FINE
from spio_cli.core.arrays import Array
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.checks.factor_kernels")


class Pattern:
    """Sorted CSR from 0, with the place of each row's diagonal. `states` has the last run's verdict on each row."""

    def __init__(self, pointers: Array, indices: Array) -> None:
        self.pointers, self.indices = pointers.astype(np.int64, copy=False), indices
        self.rows = len(pointers) - 1
        self.diagonal = np.empty(self.rows, np.int64)
        self.states = np.full(self.rows, FINE, np.uint8)
        kernels.find_diagonal(self.pointers, indices, self.rows, self.diagonal)

    def levels(self, lower: bool) -> int:
        scratch = np.empty(self.rows, np.int64)
        return kernels.count_levels(self.pointers, self.indices, self.diagonal, self.rows, lower, scratch)

    def solve(self, values: Array, x: Array, lower: bool, unit: bool) -> None:
        """Overwrite the right-hand sides, a vector or the columns of a table, with the solutions."""
        kernels.solve(*self._with(values), lower, unit, x, x.shape[1] if x.ndim == 2 else 1)

    def judge_solve(self, values: Array, lower: bool, unit: bool) -> None:
        """Solve for a right-hand side of ones, to fill `states`."""
        x = np.ones(self.rows, values.dtype)
        self.solve(values, x, lower, unit)
        kernels.judge_solve(*self._with(values), lower, unit, x, self.states)

    def factorise(self, operation: str, values: Array) -> None:
        """Overwrite `values` with their "ilu0" or "ic0"."""
        getattr(kernels, operation)(*self._with(values), np.full(self.rows, -1, np.int64), self.states)

    def _with(self, values: Array) -> tuple[Array, Array, Array, Array, int]:
        return self.pointers, self.indices, values, self.diagonal, self.rows
