"""Where the entries are. A stored zero is an entry like any other."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spio_cli.analysis.lengths import Lengths, count_lengths, summarise
from spio_cli.analysis.value_statistics import Diagonal
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError
from spio_cli.layouts.shared.blocks import Block, count_blocks
from spio_cli.matrix.matching import Match, matched, mirror_mismatches
from spio_cli.matrix.matrix import Matrix

LARGEST_BLOCK = 8
# Blocks are natural if there are at least this many entries for each zero of fill.
_ENTRIES_PER_FILL = 9
# Fill is counted in about this many steps, so that a poor fit shows early.
_FILL_STEPS = 64
_LEAST_ROWS_A_STEP = 4096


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


class _Symmetries(NamedTuple):
    pattern: float | None
    numerical: float | None
    hermitian: float | None


class _Unmatched(NamedTuple):
    """How many entries break each kind of symmetry."""

    pattern: int
    numerical: int
    hermitian: int


def structure(matrix: Matrix, transpose: Matrix | None, diagonal: Diagonal, offsets: Array) -> Structure:
    """`offsets` are the occupied diagonals. `transpose` is None for a real matrix that is known to be symmetric."""
    (rows, cols) = matrix.shape
    row_lengths = summarise(count_lengths(matrix))
    lower = -int(offsets.min(initial=0))
    upper = int(offsets.max(initial=0))
    stored_on_diagonal = min(rows, cols) - diagonal.missing
    symmetries = _symmetries(matrix, transpose, off_diagonal=matrix.nnz - stored_on_diagonal)
    return Structure(
        density=matrix.nnz / (rows * cols) if matrix.nnz else 0.0,
        row_lengths=row_lengths,
        col_lengths=summarise(count_lengths(transpose)) if transpose else row_lengths,
        lower_bandwidth=lower,
        upper_bandwidth=upper,
        diagonals=len(offsets),
        triangular=_triangle(lower, upper),
        pattern_symmetry=symmetries.pattern,
        numerical_symmetry=symmetries.numerical,
        hermitian_symmetry=symmetries.hermitian if matrix.dtype.kind == "c" else None,
        missing_diagonal=diagonal.missing,
        zero_diagonal=diagonal.zeros,
        block_size=_natural_block_size(matrix),
    )


def _triangle(lower_bandwidth: int, upper_bandwidth: int) -> str | None:
    if lower_bandwidth and upper_bandwidth:
        return None
    if lower_bandwidth:
        return "lower"
    if upper_bandwidth:
        return "upper"
    return "diagonal"


def _symmetries(matrix: Matrix, transpose: Matrix | None, off_diagonal: int) -> _Symmetries:
    rows, cols = matrix.shape
    if rows != cols:
        return _Symmetries(pattern=None, numerical=None, hermitian=None)
    if transpose is None or not off_diagonal:
        return _Symmetries(pattern=1.0, numerical=1.0, hermitian=1.0)

    def count_unmatched(match: Match) -> _Unmatched:
        pattern = int(np.count_nonzero(match.partners < 0))
        numerical = pattern
        if matrix.dtype != bool:
            numerical = int(np.count_nonzero(mirror_mismatches(match, "symmetric")))
        hermitian = numerical
        if matrix.dtype.kind == "c":
            is_off_diagonal = match.left.indices != match.left.entry_rows()
            hermitian = int(np.count_nonzero(mirror_mismatches(match, "hermitian") & is_off_diagonal))
        return _Unmatched(pattern=pattern, numerical=numerical, hermitian=hermitian)

    parts = list(matched(matrix, transpose, count_unmatched))
    return _Symmetries(
        pattern=1 - sum(part.pattern for part in parts) / off_diagonal,
        numerical=1 - sum(part.numerical for part in parts) / off_diagonal,
        hermitian=1 - sum(part.hermitian for part in parts) / off_diagonal,
    )


def _natural_block_size(matrix: Matrix) -> int:
    for side in range(LARGEST_BLOCK, 1, -1):
        if _is_natural(matrix, side):
            return side
    return 1


def _is_natural(matrix: Matrix, side: int) -> bool:
    """Stops as soon as there is too much fill, which for most matrices is within their first rows."""
    block = Block(rows=side, cols=side, order="row")
    rows_a_step = max(matrix.shape[0] // _FILL_STEPS, _LEAST_ROWS_A_STEP)
    fill = 0
    try:
        for band in matrix.covering_bands(side, most_rows=min(rows_a_step, matrix.slots_at_once)):
            fill += int(count_blocks(band, block, matrix.context.threads).sum()) * block.size - band.nnz
            if fill * _ENTRIES_PER_FILL > matrix.nnz:
                return False
    except RequestError:  # billions of rows, nearly all empty
        return False
    return matrix.nnz > 0
