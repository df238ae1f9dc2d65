"""The nodes with the fewest neighbours first. Ties keep their order."""

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.matrix.matrix import Matrix
from spio_cli.numerics.orderings.graph import graph_of


def order(matrix: Matrix) -> Array:
    return np.argsort(graph_of(matrix).degrees, kind="stable")
