"""A positive definite Laplacian on an unstructured mesh: triangles in two dimensions, and tetrahedra in three.

Each node of a grid gets a random rank, and each face and each cell is split from its corner of lowest rank. Cells that
touch then agree on the face between them, and nodes have unequal numbers of neighbours. The nodes are shuffled, as a
mesh generator would leave them. Each edge has a random weight, and the diagonal is a little more than their sum.
"""

import numpy as np

from spio_cli.collection.generators.shared.hashing import Shuffle, hashed
from spio_cli.collection.generators.shared.lattice import Lattice
from spio_cli.collection.generators.shared.rows import Slots, generated
from spio_cli.core.arrays import Array
from spio_cli.core.context import Context
from spio_cli.matrix.matrix import Matrix

_FOR_RANKS = 0
_FOR_NODES = 1
_FOR_WEIGHTS = 2
_WEIGHT_BITS = 40  # few enough that sums of weights are exact
_SURPLUS = 1 / 64


def generate(size: tuple[int, ...], context: Context, *, seed: int) -> Matrix:
    lattice = Lattice(size * 2 if len(size) == 1 else size, has_diagonals=True)
    shuffle = Shuffle(lattice.points, seed, _FOR_NODES)
    steps = lattice.steps
    centre = len(steps) // 2
    # For each step, the steps to the corners of the edge, face or cell that it crosses.
    corners = [np.flatnonzero(((steps == 0) | (steps == step)).all(axis=1)) for step in steps]

    def compute(rows: Array) -> Slots:
        nodes = shuffle.backward(rows)[:, None]
        neighbours = nodes + lattice.offsets
        ranks = hashed(seed, _FOR_RANKS, neighbours)
        lowest = np.stack([ranks[:, own].min(axis=1) for own in corners], axis=1)
        is_used = lattice.has_neighbours(nodes[:, 0]) & (np.minimum(ranks, ranks[:, [centre]]) == lowest)
        bits = hashed(seed, _FOR_WEIGHTS, np.minimum(nodes, neighbours), np.maximum(nodes, neighbours))
        values = np.where(is_used, -0.5 - (bits >> (64 - _WEIGHT_BITS)) / 2.0**_WEIGHT_BITS, 0)
        values[:, centre] = 0
        values[:, centre] = _SURPLUS - values.sum(axis=1)
        cols = np.full(neighbours.shape, lattice.points)
        cols[is_used] = shuffle.forward(neighbours[is_used])
        order = np.argsort(cols, axis=1)
        cols = np.take_along_axis(cols, order, axis=1)
        return Slots(cols=cols, values=np.take_along_axis(values, order, axis=1), is_used=cols < lattice.points)

    return generated(compute, context, shape=(lattice.points,) * 2, width=len(steps), is_symmetric=True)
