"""Where the entries are. A stored zero is an entry like any other."""

from dataclasses import dataclass

import numpy as np

from spio_cli.analysis.lengths import Lengths, count_lengths, summarise
from spio_cli.analysis.value_statistics import Diagonal
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError
from spio_cli.layouts.row_bands import RowBands
from spio_cli.layouts.shared.blocks import Block, count_blocks
from spio_cli.matrix.matching import Match, matched, mirror_mismatches

LARGEST_BLOCK = 8
# Blocks are natural if there are at least this many entries for each zero of fill.
_ENTRIES_PER_FILL = 9


@dataclass(frozen=True)
class Structure:
    """Symmetries are fractions of the entries off the diagonal, and None unless the matrix is square."""

    density: float
    row_lengths: Lengths
    col_lengths: Lengths
    lower_bandwidth: int
    upper_bandwidth: int
    diagonals: int
    triangular: str | None  # lower, upper or diagonal
    pattern_symmetry: float | None
    numerical_symmetry: float | None
    hermitian_symmetry: float | None  # for complex values
    missing_diagonal: int
    zero_diagonal: int
    block_size: int


def structure(matrix: RowBands, transpose: RowBands | None, diagonal: Diagonal, offsets: Array) -> Structure:
    """`offsets` are the occupied diagonals. `transpose` is None for a real matrix that is known to be symmetric."""
    (rows, cols), row_lengths = matrix.shape, summarise(count_lengths(matrix))
    lower, upper = -int(offsets.min(initial=0)), int(offsets.max(initial=0))
    pattern, numerical, hermitian = _symmetries(matrix, transpose, matrix.nnz - min(rows, cols) + diagonal.missing)
    return Structure(
        density=matrix.nnz / (rows * cols) if matrix.nnz else 0.0,
        row_lengths=row_lengths,
        col_lengths=summarise(count_lengths(transpose)) if transpose else row_lengths,
        lower_bandwidth=lower,
        upper_bandwidth=upper,
        diagonals=len(offsets),
        triangular=None if lower and upper else "lower" if lower else "upper" if upper else "diagonal",
        pattern_symmetry=pattern,
        numerical_symmetry=numerical,
        hermitian_symmetry=hermitian if matrix.dtype.kind == "c" else None,
        missing_diagonal=diagonal.missing,
        zero_diagonal=diagonal.zeros,
        block_size=next((side for side in range(LARGEST_BLOCK, 1, -1) if _is_natural(matrix, side)), 1),
    )


def _symmetries(matrix: RowBands, transpose: RowBands | None, off_diagonal: int) -> list[float | None]:
    if matrix.shape[0] != matrix.shape[1]:
        return [None] * 3
    if transpose is None or not off_diagonal:
        return [1.0] * 3

    def count_faults(match: Match) -> list[int]:
        faults = [match.partners < 0]
        if matrix.dtype != bool:
            faults.append(mirror_mismatches(match, "symmetric"))
        if matrix.dtype.kind == "c":
            faults.append(mirror_mismatches(match, "hermitian") & (match.left.indices != match.left.entry_rows()))
        return [int(np.count_nonzero(faults[min(kind, len(faults) - 1)])) for kind in range(3)]

    return [1 - sum(counts) / off_diagonal for counts in zip(*matched(matrix, transpose, count_faults), strict=True)]


def _is_natural(matrix: RowBands, side: int) -> bool:
    """Stops as soon as there is too much fill, which for most matrices is within their first rows."""
    block, fill = Block(side, side, "row"), 0
    try:
        for band in matrix.blocks(side, most_rows=min(max(matrix.shape[0] // 64, 4096), matrix.window)):
            fill += int(count_blocks(band, block).sum()) * block.size - band.nnz
            if fill * _ENTRIES_PER_FILL > matrix.nnz:
                return False
    except RequestError:  # billions of rows, nearly all empty
        return False
    return matrix.nnz > 0
