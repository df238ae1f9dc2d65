"""Graph500's Kronecker graph as a symmetric pattern, with its nodes shuffled, and without loops or repeated edges.

An edge can fall in any row, so the edges are assembled like a file's: in a scratch file, if they exceed memory.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from spio_cli.assembly.assemble import assemble
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.collection.generators.shared.hashing import Shuffle, fractions
from spio_cli.core.context import Context
from spio_cli.core.errors import UsageError
from spio_cli.layouts.shared.scanning import Entries, Reading, in_array, stretches
from spio_cli.matrix.band import Triplets, index_dtype
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.threads import Span

# The chances that an edge lies in the upper left, the upper right and the lower left quarter, at every level.
_UPPER_LEFT = 0.57
_UPPER_RIGHT = 0.19
_LOWER_LEFT = 0.19
_EDGES_AT_ONCE = 1 << 16
_FOR_EDGES = 0
_FOR_NODES = 1


def generate(size: tuple[int, ...], context: Context, *, edge_factor: int, seed: int) -> Matrix:
    nodes = size[0]
    if len(size) > 1 or nodes.bit_count() != 1:
        hint = f"for example --size {1 << nodes.bit_length()}"
        raise UsageError("rmat takes one power of two for --size, the number of nodes", hint=hint)
    count = edge_factor * nodes
    draw = partial(_edges, nodes=nodes, seed=seed)

    def scan(reading: Reading) -> Iterator[Entries]:
        for done, edges in enumerate(reading.context.in_order(draw, stretches(count, _EDGES_AT_ONCE))):
            reading.context.progress("generating", done * _EDGES_AT_ONCE, count)
            yield Entries(edges, in_array("edges"))

    header = Header("coo", (nodes, nodes), np.dtype(bool), stored=count, symmetry="symmetric", is_assembled=False)
    return assemble(StoredObject(header, scan), context)


def _edges(span: Span, *, nodes: int, seed: int) -> Triplets:
    """In the lower triangle."""
    numbers = np.arange(*span)
    rows = np.zeros(len(numbers), np.int64)
    cols = np.zeros(len(numbers), np.int64)
    for level in range(nodes.bit_length() - 1):
        draws = fractions(seed, _FOR_EDGES, level, numbers)
        is_lower = draws >= _UPPER_LEFT + _UPPER_RIGHT
        right_from = np.where(is_lower, _UPPER_LEFT + _UPPER_RIGHT + _LOWER_LEFT, _UPPER_LEFT)
        rows = 2 * rows + is_lower
        cols = 2 * cols + (draws >= right_from)
    shuffle = Shuffle(nodes, seed, _FOR_NODES)
    is_edge = rows != cols
    ends = shuffle.forward(rows[is_edge]), shuffle.forward(cols[is_edge])
    index = index_dtype(nodes)
    return Triplets(np.maximum(*ends).astype(index), np.minimum(*ends).astype(index), np.ones(len(ends[0]), bool))
