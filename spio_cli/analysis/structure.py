"""Where the entries are. A stored zero is an entry like any other."""

from dataclasses import dataclass
from typing import NamedTuple

from spio_cli.analysis.columns import Columns, Unmatched
from spio_cli.analysis.lengths import Lengths, count_lengths, summarise
from spio_cli.analysis.value_statistics import Diagonal
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError
from spio_cli.layouts.shared.blocks import Block, bands_with_blocks, count_blocks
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


def structure(
    matrix: Matrix, columns: Columns | None, diagonal: Diagonal, offsets: Array, block_size: int
) -> Structure:
    """`offsets` are the occupied diagonals. `columns` is None for a real matrix that is known to be symmetric."""
    rows, cols = matrix.shape
    row_lengths = summarise(count_lengths(matrix))
    lower = -int(offsets.min(initial=0))
    upper = int(offsets.max(initial=0))
    stored_on_diagonal = min(rows, cols) - diagonal.missing
    symmetries = _symmetries(
        columns.unmatched if columns else Unmatched(), off_diagonal=matrix.nnz - stored_on_diagonal
    )
    return Structure(
        density=matrix.nnz / (rows * cols) if matrix.nnz else 0.0,
        row_lengths=row_lengths,
        col_lengths=summarise(columns.lengths) if columns else row_lengths,
        lower_bandwidth=lower,
        upper_bandwidth=upper,
        diagonals=len(offsets),
        triangular=_triangle(lower, upper),
        pattern_symmetry=symmetries.pattern,
        numerical_symmetry=symmetries.numerical,
        hermitian_symmetry=symmetries.hermitian if matrix.dtype.kind == "c" else None,
        missing_diagonal=diagonal.missing,
        zero_diagonal=diagonal.zeros,
        block_size=block_size,
    )


def _triangle(lower_bandwidth: int, upper_bandwidth: int) -> str | None:
    if lower_bandwidth and upper_bandwidth:
        return None
    if lower_bandwidth:
        return "lower"
    if upper_bandwidth:
        return "upper"
    return "diagonal"


def _symmetries(unmatched: Unmatched | None, off_diagonal: int) -> _Symmetries:
    if unmatched is None:
        return _Symmetries(pattern=None, numerical=None, hermitian=None)
    count = max(off_diagonal, 1)
    return _Symmetries(
        pattern=1 - unmatched.pattern / count,
        numerical=1 - unmatched.numerical / count,
        hermitian=1 - unmatched.hermitian / count,
    )


def natural_block_size(matrix: Matrix) -> int:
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
        for band in bands_with_blocks(matrix, side, most_rows=min(rows_a_step, matrix.slots_at_once)):
            fill += int(count_blocks(band, block, matrix.context.threads).sum()) * block.size - band.nnz
            if fill * _ENTRIES_PER_FILL > matrix.nnz:
                return False
    except RequestError:  # billions of rows, nearly all empty
        return False
    return matrix.nnz > 0
