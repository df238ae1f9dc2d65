"""The order in a file, such as one that --save-permutation wrote."""

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError
from spio_cli.matrix.matrix import Matrix
from spio_cli.transforms.shared.positions import Axis, read_positions


def order(matrix: Matrix, path: str) -> Array:
    side = matrix.shape[0]
    positions = read_positions(path, Axis("row", side, matrix.notes.row_labels), matrix.context)
    counts = np.bincount(positions, minlength=side)
    if len(wrong := np.flatnonzero(counts != 1)):
        row = wrong[0]
        fault = f"is listed {counts[row]} times" if counts[row] else "is missing"
        hint = f"list each of the {side:,} rows once, counting from 0; --rows and --cols take any list"
        raise InputError(f"this is no permutation: row {row} {fault}", file=path, hint=hint)
    return positions
