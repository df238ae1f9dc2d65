"""Triangular solves and incomplete factorisations of a square matrix, for `verify` and for `bench`."""

from typing import Any

import numpy as np

from spio_cli.checks.factor_states import FINE
from spio_cli.core.arrays import Array
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.checks.factor_kernels")


class Pattern:
    """Sorted CSR from 0, with the place of each row's diagonal. `states` has the last run's verdict on each row."""

    def __init__(self, pointers: Array, indices: Array) -> None:
        self.rows = len(pointers) - 1
        self.diagonal = np.empty(self.rows, np.int64)
        self.states = np.full(self.rows, FINE, np.uint8)
        # The arguments that every kernel takes.
        self._pattern: dict[str, Any] = {
            "pointers": pointers.astype(np.int64, copy=False),
            "indices": indices,
            "diagonal": self.diagonal,
            "rows": self.rows,
        }
        kernels.find_diagonal(**self._pattern)

    def levels(self, lower: bool) -> int:
        return kernels.count_levels(**self._pattern, lower=lower, levels=np.empty(self.rows, np.int64))

    def solve(self, values: Array, x: Array, lower: bool, unit: bool) -> None:
        """Overwrite the right-hand sides, a vector or the columns of a table, with the solutions."""
        columns = x.shape[1] if x.ndim == 2 else 1
        kernels.solve(**self._pattern, values=values, lower=lower, unit=unit, x=x, columns=columns)

    def judge_solve(self, values: Array, lower: bool, unit: bool) -> None:
        """Solve for a right-hand side of ones, to fill `states`."""
        x = np.ones(self.rows, values.dtype)
        self.solve(values, x, lower=lower, unit=unit)
        kernels.judge_solve(**self._pattern, values=values, lower=lower, unit=unit, x=x, states=self.states)

    def factorise(self, operation: str, values: Array) -> None:
        """Overwrite `values` with their "ilu0" or "ic0"."""
        kernel = getattr(kernels, operation)
        kernel(**self._pattern, values=values, place=np.full(self.rows, -1, np.int64), states=self.states)
