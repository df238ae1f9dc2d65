"""Reverse Cuthill-McKee, which narrows the band. Each component starts from its node of least degree."""

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.transforms.orderings import by_degree
from spio_cli.transforms.orderings.graph import Graph, kernels


def order(graph: Graph) -> Array:
    nodes = len(graph.degrees)
    visits = np.empty(nodes, np.int64)
    kernels.cuthill_mckee(
        pointers=graph.pointers,
        neighbours=graph.neighbours,
        degrees=graph.degrees,
        starts=by_degree.order(graph),
        nodes=nodes,
        is_seen=np.zeros(nodes, bool),
        order=visits,
    )
    return visits[::-1].copy()
