"""The pattern of A + Aᵀ, in memory, as the graph that an ordering works on."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.matrix import derive
from spio_cli.matrix.band import Band, as_one
from spio_cli.matrix.combining import combined
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.numerics.orderings.graph_kernels")

_BYTES_AN_EDGE = 12  # an index and a mark, as gathered and as joined


class Graph(NamedTuple):
    """A node may be among its own neighbours, but its degree does not count that."""

    pointers: Array
    neighbours: Array
    degrees: Array


def graph_of(matrix: Matrix) -> Graph:
    side = matrix.shape[0]
    pattern = derive.pattern_of(matrix)
    if matrix.has_duplicates:
        pattern = replace(derive.edited(pattern, _without_repeats), has_duplicates=False)
    band = _held(pattern)
    if matrix.symmetry == "general" and not _is_symmetric(band):
        band = _held(combined(pattern, derive.transpose_of(pattern), np.maximum, absent=0, symmetry="symmetric"))
    degrees = np.empty(side, np.int64)
    kernels.count_neighbours(pointers=band.pointers, neighbours=band.indices, nodes=side, degrees=degrees)
    return Graph(band.pointers, band.indices, degrees)


def _without_repeats(band: Band) -> Band:
    return band.without(band.repeats())


def _held(pattern: Matrix) -> Band:
    if pattern.in_memory:
        return pattern.whole()
    hint = "raise --memory-limit; --reorder random and --reorder @FILE need no pattern"
    pattern.context.budget.require(_BYTES_AN_EDGE * pattern.nnz, "the pattern for an ordering", hint)
    return derive.rebuilt(pattern, as_one(pattern.bands()), in_memory=True).whole()


def _is_symmetric(band: Band) -> bool:
    cursors = band.pointers[:-1].copy()
    return bool(kernels.is_symmetric(pointers=band.pointers, indices=band.indices, rows=band.height, cursors=cursors))
