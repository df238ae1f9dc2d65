"""Reverse Cuthill-McKee, which narrows the band. Each component starts from its node of least degree."""

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.matrix.matrix import Matrix
from spio_cli.numerics.orderings.graph import graph_of, kernels


def order(matrix: Matrix) -> Array:
    graph = graph_of(matrix)
    nodes = len(graph.degrees)
    visits = np.empty(nodes, np.int64)
    kernels.cuthill_mckee(
        pointers=graph.pointers,
        neighbours=graph.neighbours,
        degrees=graph.degrees,
        starts=np.argsort(graph.degrees, kind="stable"),
        nodes=nodes,
        is_seen=np.zeros(nodes, bool),
        order=visits,
    )
    return visits[::-1].copy()
