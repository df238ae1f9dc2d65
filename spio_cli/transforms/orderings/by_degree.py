"""The nodes with the fewest neighbours first. Ties keep their order."""

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.transforms.orderings.graph import Graph


def order(graph: Graph) -> Array:
    return np.argsort(graph.degrees, kind="stable")
