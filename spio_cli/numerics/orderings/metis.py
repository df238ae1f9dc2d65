"""Nested dissection and partitions, from METIS."""

from typing import Any

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError, missing_extra
from spio_cli.matrix.band import owners, prefix_sums
from spio_cli.matrix.matrix import Matrix
from spio_cli.numerics.orderings.graph import graph_of


def nested_dissection(matrix: Matrix) -> Array:
    pymetis = _pymetis("--reorder nd")
    adjacency = _adjacency(matrix, pymetis)
    if not len(adjacency.adjacent):
        return np.arange(matrix.shape[0])
    order, _inverse = pymetis.nested_dissection(adjacency)
    return np.array(order, np.int64)


def partition(matrix: Matrix, parts: int) -> tuple[Array, list[int]]:
    """The rows part by part, and the first row of each part."""
    pymetis = _pymetis("--reorder partition")
    if parts > matrix.shape[0]:
        raise RequestError(f"{matrix.shape[0]:,} rows cannot make {parts:,} parts", hint="ask for fewer parts")
    part_of_row = np.array(pymetis.part_graph(parts, _adjacency(matrix, pymetis)).vertex_part, np.int64)
    starts = prefix_sums(np.bincount(part_of_row, minlength=parts))[:-1]
    return np.argsort(part_of_row, kind="stable"), starts.tolist()


def _pymetis(purpose: str) -> Any:
    try:
        import pymetis
    except ImportError as error:
        raise missing_extra(purpose, "metis") from error
    return pymetis


def _adjacency(matrix: Matrix, pymetis: Any) -> Any:
    """METIS allows no edge from a node to itself."""
    graph = graph_of(matrix)
    nodes = owners(np.diff(graph.pointers))
    neighbours = graph.neighbours[graph.neighbours != nodes]
    index = pymetis.zero_copy_dtype()
    return pymetis.CSRAdjacency(prefix_sums(graph.degrees).astype(index), neighbours.astype(index))
