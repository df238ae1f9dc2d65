"""What a requirement yields for each stretch of the matrix."""

from collections.abc import Iterator
from typing import NamedTuple

from spio_cli.matrix.matrix import Matrix


class Fault(NamedTuple):
    message: str
    found: int
    positions: list[tuple[int, ...]]  # (row, col) or (row,), from 0


def square_faults(matrix: Matrix) -> Iterator[Fault]:
    rows, cols = matrix.shape
    yield Fault(f"the matrix is {rows:,} × {cols:,}, not square", found=rows != cols, positions=[])
