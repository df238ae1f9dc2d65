"""Cut a matrix into blocks of whole rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from spio_cli.core.integers import ceil_div
from spio_cli.matrix import derive
from spio_cli.matrix.band import Band, index_dtype
from spio_cli.matrix.matrix import Matrix


def balanced_starts(matrix: Matrix, count: int, multiple: int = 1) -> list[int]:
    """The first rows of so many blocks with about equal entries. Each starts at a multiple, and none is empty."""
    units = ceil_div(matrix.shape[0], multiple)
    wanted = (
        _rows_at_equal_shares(matrix, count) if matrix.nnz else [k * matrix.shape[0] // count for k in range(1, count)]
    )
    starts = [0]
    for row in wanted:
        leaves_enough = units - (count - len(starts))
        starts.append(min(max((row + multiple // 2) // multiple, starts[-1] + 1), leaves_enough))
    return [start * multiple for start in starts]


def _rows_at_equal_shares(matrix: Matrix, count: int) -> list[int]:
    """For each share but the last, the row boundary that is nearest to its end."""
    ends = np.array([ceil_div(share * matrix.nnz, count) for share in range(1, count)], np.int64)
    rows: list[int] = []
    before = 0
    for band in matrix.bands(outline=True):
        within = ends[(ends > before) & (ends <= before + band.nnz)] - before
        holders = np.searchsorted(band.pointers, within) - 1  # the rows that hold the shares' last entries
        is_nearer_its_end = band.pointers[holders + 1] - within <= within - band.pointers[holders]
        rows += (band.row_ids()[holders] + is_nearer_its_end).tolist()
        before += band.nnz
    return rows


def row_blocks(matrix: Matrix, boundaries: Sequence[int]) -> Iterator[Matrix]:
    """The rows between each two boundaries, with all columns. It goes through the matrix once."""
    bands = matrix.bands()
    band = next(bands, None)

    def bands_of(start: int, stop: int) -> Iterator[Band]:
        nonlocal band
        index = index_dtype(stop - start, matrix.shape[1])
        while band:
            own = band.part(band.rows_below(start), band.rows_below(stop))
            if own.nnz:
                yield own._replace(
                    first_row=own.first_row - start,
                    indices=own.indices.astype(index, copy=False),
                    listed_rows=None if own.listed_rows is None else own.listed_rows - start,
                )
            if band.end_row > stop:
                return
            band = next(bands, None)

    row_labels, col_labels = matrix.notes.labels
    for start, stop in pairwise(boundaries):
        labels = (None if row_labels is None else row_labels.taken(range(start, stop)), col_labels)
        block = derive.rebuilt(matrix, bands_of(start, stop), shape=(stop - start, matrix.shape[1]), labels=labels)
        yield replace(block, notes=block.notes._replace(part_starts=()))
