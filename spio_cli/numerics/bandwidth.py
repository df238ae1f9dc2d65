"""How far the entries lie from the diagonal."""

import numpy as np

from spio_cli.matrix.matrix import Matrix


def bandwidth(matrix: Matrix) -> int:
    """The greatest distance of an entry from the diagonal."""
    widest = 0
    for band in matrix.bands():
        is_used = band.lengths() > 0
        rows = band.row_ids()[is_used]
        below = rows - band.indices[band.pointers[:-1][is_used]]
        above = band.indices[band.pointers[1:][is_used] - 1] - rows
        widest = int(np.maximum(below, above).max(initial=widest))
    return widest
