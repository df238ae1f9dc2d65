"""What a transform asks of its matrix."""

import numpy as np

from spio_cli.core.errors import RequestError
from spio_cli.matrix.matrix import Matrix
from spio_cli.transforms.value_type import retyped


def require_square(matrix: Matrix, option: str) -> None:
    rows, cols = matrix.shape
    if rows != cols:
        hint = "--rows and --cols can cut out a square; for an edge list, pass --input-shape square"
        raise RequestError(f"{option} needs a square matrix, and this one is {rows:,} × {cols:,}", hint=hint)


def require_single_entries(matrix: Matrix, option: str) -> None:
    if matrix.has_duplicates:
        raise RequestError(f"{option} needs one value at each position", hint="leave out --duplicates keep")


def floating(matrix: Matrix) -> Matrix:
    """Integers and patterns become float64, with a warning if that rounds one."""
    return retyped(matrix, np.dtype(np.float64).name) if matrix.dtype.kind in "bi" else matrix
