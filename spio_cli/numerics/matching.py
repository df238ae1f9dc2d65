"""A largest set of entries that share no row and no column, by breadth-first searches from all rows at once.

SciPy's `maximum_bipartite_matching` takes minutes on a power-law graph of ten million entries, and hears no Ctrl-C.
"""

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.numerics.matching_kernels")


def matched_cols(matrix: Matrix) -> Array:
    """For each row of the matrix, its column or -1."""
    rows, cols = matrix.shape
    band = matrix.whole()
    col_of_row = np.full(rows, -1, np.int32)
    arrays = {
        "pointers": band.pointers,
        "indices": band.indices,
        "col_of_row": col_of_row,
        "row_of_col": np.full(cols, -1, np.int32),
    }
    # Short rows have the fewest choices, so they choose first.
    waiting = np.argsort(band.lengths(), kind="stable").astype(np.int32)
    kernels.match_greedily(waiting=waiting, count=rows, **arrays)
    queue = np.empty(rows, np.int32)
    roots = np.empty(rows, np.int32)
    reached_from = np.empty(cols, np.int32)
    while True:
        waiting = waiting[col_of_row[waiting] < 0]
        queue[: len(waiting)] = waiting
        roots[: len(waiting)] = waiting
        is_reached = np.zeros(cols, bool)
        kernels.extend_matching(
            queue=queue, roots=roots, count=len(waiting), is_reached=is_reached, reached_from=reached_from, **arrays
        )
        if (col_of_row[waiting] < 0).all():
            return col_of_row
