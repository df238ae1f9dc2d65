"""A system's matrix as the solvers take it: on the host for building preconditioners, and on a device for the loops."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from spio_cli.analysis.solver.nature import Kind, Nature, block_side
from spio_cli.analysis.solver.system import System
from spio_cli.compute.homes import Home
from spio_cli.compute.resident import Resident
from spio_cli.compute.vectors import Space
from spio_cli.core.arrays import Array
from spio_cli.core.context import Context
from spio_cli.layouts.csr import Csr
from spio_cli.solving.krylov import Apply

_EVEN_ROWS = 100  # the most by which rows may differ in scale for the plain residual to speak for the scaled one


def are_even(largest: Any) -> bool:
    return bool(largest.max() / _EVEN_ROWS <= largest.min())


class Modes(NamedTuple):
    """What multigrid is told of the unknowns. None leaves it to the pattern."""

    block: int | None = None
    near_null: Array | None = None


class Equations(NamedTuple):
    """The matrix on a device, with vectors of `space`."""

    space: Space
    multiply: Apply
    diagonal: Any
    weights: Any  # each row's is 1 over its largest magnitude
    has_even_rows: bool

    @classmethod
    def of(cls, space: Space, multiply: Apply, *, diagonal: Any, largest: Any) -> "Equations":
        largest = space.xp.where(largest > np.finfo(np.float64).tiny, largest, 1)
        return cls(space, multiply, diagonal, (1 / largest).astype(space.dtype, copy=False), are_even(largest))


@dataclass(frozen=True, eq=False)
class Setting:
    system: System
    nature: Nature
    modes: Modes
    home: Home

    @property
    def context(self) -> Context:
        return self.system.context

    @property
    def block(self) -> int:
        return self.modes.block or block_side(self.system.nonzeros)

    @cached_property
    def signs(self) -> Array | None:
        """By which the rows of A and b are multiplied, so that a negative definite matrix becomes a positive one."""
        rows = self.nature.identity_rows
        own = np.where(self.system.survey.diagonal[rows].real < 0, -1.0, 1.0)
        if self.nature.sign > 0 and (own > 0).all():
            return None
        signs = np.full(self.system.shape[0], float(self.nature.sign))
        signs[rows] = own
        return signs

    def signed(self, table: Array) -> Array:
        return table if self.signs is None else (self.signs * table.T).T

    @cached_property
    def matrix(self) -> Any:
        """With those signs, which change no residual's norm."""
        matrix = self.system.nonzeros
        if self.signs is None:
            return matrix
        values = matrix.data * np.repeat(self.signs, np.diff(matrix.indptr))
        return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)

    @cached_property
    def decoupled(self) -> Any:
        """Without the rest of the columns of identity rows, which is all that may keep it from being symmetric."""
        if self.nature.is_symmetric or self.nature.kind not in (Kind.IDENTITY_ROWS, Kind.SADDLE_POINT):
            return self.matrix
        is_fixed = np.zeros(self.system.shape[0])
        is_fixed[self.nature.identity_rows] = 1
        free_part = self.matrix @ sparse.diags_array(1 - is_fixed)
        return (free_part + sparse.diags_array(is_fixed * self.matrix.diagonal())).tocsr().sorted_indices()

    @cached_property
    def equations(self) -> Equations:
        space = self.space(self.system.shape[0])
        survey = self.system.survey
        diagonal = space.xp.asarray(self.signed(survey.diagonal))
        largest = space.xp.asarray(survey.largest)
        return Equations.of(space, self.product(self.matrix), diagonal=diagonal, largest=largest)

    def space(self, size: int) -> Space:
        return self.home.space(size, self.system.dtype, self.context.threads.count)

    def product(self, matrix: Any) -> Apply:
        """With any matrix of SciPy's that spio made itself."""
        matrix = sparse.csr_array(matrix, dtype=self.system.dtype)
        if matrix.data is not self.matrix.data and not (matrix.has_canonical_format and matrix.data.all()):
            matrix = matrix.sorted_indices()
            matrix.eliminate_zeros()
        if not matrix.nnz:
            return lambda _x, y: y.fill(0)
        pointers, indices = (each.astype(np.int32, copy=False) for each in (matrix.indptr, matrix.indices))
        csr = Csr(shape=matrix.shape, pointers=pointers, indices=indices, values=matrix.data)
        # Nothing changes these arrays, so the processor needs no copy of its own.
        placed = csr if self.home.xp is np else self.home.copy_of(csr)
        return Resident(placed, self.home, self.context).chosen.product
