"""What reshaping did to a matrix. Its notes list these steps, so that the vectors of its system can follow."""

from typing import NamedTuple, TypeAlias

import numpy as np

from spio_cli.core.arrays import Array

Positions: TypeAlias = range | Array
"""For each new row or column, the old one that it is."""


class Divisors(NamedTuple):
    """A number for each row or column. Where few are in use, only the `listed` ones have one, and the rest have 1."""

    values: Array
    listed: Array | None = None

    def slots(self, ids: Array) -> Array:
        """Where in `values` these rows or columns are. Each must be in use."""
        return ids if self.listed is None else np.searchsorted(self.listed, ids)

    def at(self, ids: Array) -> Array:
        if self.listed is None:
            return self.values.take(ids)
        found = np.ones(len(ids))
        is_listed = np.isin(ids, self.listed)
        found[is_listed] = self.values[self.slots(ids[is_listed])]
        return found


class Selected(NamedTuple):
    option: str
    rows: Positions
    cols: Positions
    keeps_solution: bool


class Reordered(NamedTuple):
    order: Array
    bandwidth_before: int
    bandwidth_after: int


class Scaled(NamedTuple):
    """The matrix became factor · R⁻¹ A C⁻¹. None stands for the identity."""

    shape: tuple[int, int]
    rows: Divisors | None = None
    cols: Divisors | None = None
    factor: float = 1.0


class Altered(NamedTuple):
    """The matrix is another operator, so what solved the old system does not solve the new one."""

    option: str


Step: TypeAlias = Selected | Reordered | Scaled | Altered
