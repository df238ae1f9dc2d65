"""Solving with one triangle of a matrix, or of its factors."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.native.kernels import Kernels
from spio_cli.numerics.pivots import FINE, Pattern

kernels = Kernels("spio_cli.numerics.triangular_kernels")


@dataclass(frozen=True)
class Triangle:
    """The entries of the other triangle are not read. With `unit`, neither is the diagonal."""

    pattern: Pattern
    values: Array
    lower: bool
    unit: bool = False

    def solve(self, x: Array) -> None:
        """x ← T⁻¹x, for a vector or the columns of a table in the type of the values."""
        kernels.solve(**self._arguments(), x=x, columns=x.shape[1] if x.ndim == 2 else 1)

    def states(self) -> Array:
        """The verdict on each row, from a right-hand side of ones."""
        x = np.ones(self.pattern.rows, self.values.dtype)
        self.solve(x)
        states = np.full(self.pattern.rows, FINE, np.uint8)
        kernels.judge_solve(**self._arguments(), x=x, states=states)
        return states

    def levels(self) -> int:
        """The longest chain of rows that each need the one before."""
        levels = np.empty(self.pattern.rows, np.int64)
        return kernels.count_levels(**self.pattern._asdict(), lower=self.lower, levels=levels)

    def _arguments(self) -> dict[str, Any]:
        return {**self.pattern._asdict(), "values": self.values, "lower": self.lower, "unit": self.unit}
