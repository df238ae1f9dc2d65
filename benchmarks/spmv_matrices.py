"""The matrices that SpMV is measured on, from fixed seeds. `scale` multiplies the number of entries."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

from spio_cli.core.context import Context
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix


def as_matrix(matrix: sp.sparray) -> Matrix:
    csr = sp.csr_array(matrix)
    band = Band(0, csr.indptr.astype(np.int64), csr.indices.astype(np.int32), csr.data)
    return Matrix.of([band], shape=csr.shape, dtype=csr.dtype, context=Context(), in_memory=True)


def with_random_values(matrix: sp.sparray) -> sp.csr_array:
    csr = sp.csr_array(matrix)
    csr.sum_duplicates()
    csr.data = np.random.default_rng(0).uniform(0.1, 1, csr.nnz)
    return csr


def path(size: float) -> sp.csr_array:
    return sp.diags_array([1.0, 1.0, 1.0], offsets=[-1, 0, 1], shape=(round(size),) * 2, format="csr")


def star(side: float, dimensions: int) -> sp.csr_array:
    matrix = path(side)
    for _ in range(dimensions - 1):
        matrix = sp.kronsum(matrix, path(side), format="csr")
    return matrix


def box(side: float, unknowns: int = 1) -> sp.csr_array:
    matrix = sp.kron(sp.kron(path(side), path(side), format="csr"), path(side), format="csr")
    return in_blocks(matrix, unknowns) if unknowns > 1 else matrix


def in_blocks(matrix: sp.sparray, side: int) -> sp.csr_array:
    matrix = with_random_values(matrix)
    return sp.bsr_array((np.ones((matrix.nnz, side, side)), matrix.indices, matrix.indptr)).tocsr()


def scattered(lengths: np.ndarray, reach: int | None = None, cols: int | None = None) -> sp.csr_array:
    """Rows of about these lengths, with columns within `reach` of the diagonal, or anywhere."""
    random = np.random.default_rng(1)
    cols = cols or len(lengths)
    rows = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    offsets = random.integers(*((-reach, reach) if reach else (0, cols)), len(rows), dtype=np.int32)
    indices = np.clip(rows + offsets, 0, cols - 1) if reach else offsets
    return sp.csr_array((np.ones(len(rows)), indices, np.append(0, np.cumsum(lengths))), (len(lengths), cols))


def uneven(rows: float, least: int = 4, most: int = 40, reach: int | None = 3000) -> sp.csr_array:
    return scattered(np.random.default_rng(2).integers(least, most, round(rows)), reach)


def power_law(scale: float) -> sp.csr_array:
    """R-MAT with Graph500's probabilities; at scale 1, 2²¹ vertices and 32 million edges."""
    random = np.random.default_rng(3)
    levels = 21 + round(np.log2(scale))
    edges = round(32e6 * scale)
    rows = np.zeros(edges, np.int32)
    cols = np.zeros(edges, np.int32)
    quadrants = np.repeat(np.arange(4, dtype=np.uint8), [57, 19, 19, 5])
    for _ in range(levels):
        quadrant = quadrants[random.integers(0, 100, edges, dtype=np.uint8)]
        for indices, bit in ((rows, quadrant >> 1), (cols, quadrant & 1)):
            indices <<= 1
            indices |= bit
    return sp.csr_array((np.ones(edges), (rows, cols)), shape=(1 << levels,) * 2)


def with_long_rows(matrix: sp.sparray, count: int, length: int) -> sp.csr_array:
    lengths = np.zeros(matrix.shape[0], np.int64)
    lengths[np.random.default_rng(4).choice(len(lengths), count, replace=False)] = length
    return matrix + scattered(lengths)


def banded(rows: float, half_width: int, kept: float = 1) -> sp.csr_array:
    offsets = range(-half_width, half_width + 1)
    matrix = sp.diags_array([1.0] * len(offsets), offsets=offsets, shape=(round(rows),) * 2, format="csr")
    matrix.data[np.random.default_rng(5).random(matrix.nnz) > kept] = 0
    matrix.eliminate_zeros()
    return matrix


def mesh(points: float, neighbours: int) -> sp.csr_array:
    """Random points of a square, each joined to its nearest, and numbered strip by strip."""
    from scipy.spatial import KDTree

    places = np.random.default_rng(6).random((round(points), 2))
    places = places[np.lexsort((places[:, 0], (places[:, 1] * points**0.5 / 4).astype(int)))]
    nearest = KDTree(places).query(places, neighbours)[1]
    matrix = sp.csr_array((np.ones(nearest.size), nearest.ravel(), np.arange(len(places) + 1) * neighbours))
    return with_random_values(matrix) + with_random_values(matrix).T


def drawn(rows: float, draw: Callable[..., np.ndarray], reach: int | None = None) -> sp.csr_array:
    return scattered(np.minimum(draw(np.random.default_rng(7), round(rows)), rows / 4).astype(np.int64), reach)
