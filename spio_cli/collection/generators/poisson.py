"""The Dirichlet Laplacian: -1 for each neighbour in the stencil, and their full number on the diagonal.

With several unknowns at a point, each entry is multiplied by a block with 2 on its diagonal and 1 elsewhere, which
keeps the matrix positive definite.
"""

import numpy as np

from spio_cli.collection.generators.shared.lattice import Lattice
from spio_cli.collection.generators.shared.rows import Slots, generated
from spio_cli.core.arrays import Array
from spio_cli.core.context import Context
from spio_cli.core.errors import UsageError
from spio_cli.matrix.matrix import Matrix

_DIMENSIONS = {3: 1, 5: 2, 9: 2, 7: 3, 27: 3}  # by the points of the stencil


def generate(size: tuple[int, ...], context: Context, *, points: int | None, unknowns: int) -> Matrix:
    if points and len(size) == 1:
        size *= _DIMENSIONS[points]
    if points and _DIMENSIONS[points] != len(size):
        fitting = " or ".join(str(count) for count, dimensions in _DIMENSIONS.items() if dimensions == len(size))
        raise UsageError(
            f"a grid of {len(size)} dimensions has no stencil of {points} points", hint=f"it has {fitting}"
        )
    lattice = Lattice(size, has_diagonals=points in (9, 27))
    is_centre = ~lattice.steps.any(axis=1)
    stencil = np.where(is_centre, len(lattice.steps) - 1.0, -1.0)
    block = np.eye(unknowns) + 1 if unknowns > 1 else np.ones((1, 1))
    values_by_unknown = np.kron(stencil, block)
    offsets = (lattice.offsets[:, None] * unknowns + np.arange(unknowns)).ravel()

    def compute(rows: Array) -> Slots:
        if unknowns == 1:
            return Slots(cols=rows[:, None] + offsets, values=stencil, is_used=lattice.has_neighbours(rows))
        point, unknown = np.divmod(rows, unknowns)
        return Slots(
            cols=(point * unknowns)[:, None] + offsets,
            values=values_by_unknown[unknown],
            is_used=np.repeat(lattice.has_neighbours(point), unknowns, axis=1),
        )

    side = lattice.points * unknowns
    nnz = lattice.count_neighbours() * unknowns**2
    return generated(compute, context, shape=(side, side), width=len(offsets), nnz=nnz, is_symmetric=True)
