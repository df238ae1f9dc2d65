"""A stored zero wherever the diagonal has no entry; or no diagonal at all. Every symmetry survives."""

import numpy as np

from spio_cli.matrix import derive
from spio_cli.matrix.band import Band, prefix_sums
from spio_cli.matrix.matrix import Matrix


def with_diagonal(matrix: Matrix, diagonal: str) -> Matrix:
    if diagonal == "drop":
        return derive.edited(matrix, lambda band: band.select(~band.on_diagonal()), symmetry=matrix.symmetry)
    if diagonal == "add":
        return _with_full_diagonal(matrix)
    return matrix


def _with_full_diagonal(matrix: Matrix) -> Matrix:
    budget = matrix.context.budget
    rows = matrix.shape[0]
    # Every row may gain an entry, so a matrix with many empty rows can outgrow memory.
    in_memory = matrix.in_memory and rows <= budget.capacity(matrix.entry_bytes)
    bands = matrix.covering_bands(most_rows=rows if in_memory else budget.band_entries(matrix.entry_bytes))
    completed = (_completed(band, diagonal_length=min(matrix.shape)) for band in bands)
    return derive.rebuilt(matrix, completed, in_memory=in_memory, symmetry=matrix.symmetry, labels=matrix.notes.labels)


def _completed(band: Band, diagonal_length: int) -> Band:
    rows = band.entry_rows()
    is_missing = band.row_ids() < diagonal_length
    is_missing[rows[band.indices == rows] - band.first_row] = False
    if not is_missing.any():
        return band
    left_of_diagonal = np.bincount(rows[band.indices < rows] - band.first_row, minlength=band.height)
    gaps = (band.pointers[:-1] + left_of_diagonal)[is_missing]
    values = band.values.astype(np.int64) if band.values.dtype == bool else band.values  # a pattern has no zeros
    return Band(
        first_row=band.first_row,
        pointers=band.pointers + prefix_sums(is_missing),
        indices=np.insert(band.indices, gaps, band.row_ids()[is_missing]),
        values=np.insert(values, gaps, 0),
    )
