"""The statistics from which a kernel is predicted. All but the sizes and the longest row come from a sample."""

from typing import Any, NamedTuple

import numpy as np

from spio_cli.compute.narrowing import narrowed
from spio_cli.core.arrays import Array
from spio_cli.matrix.band import Band

MOST_DIAGONAL_SLOTS = 1.25
"""For each entry. With more, DIA reads as many bytes as CSR with 16-bit offsets."""

_BLOCK_SIDES = (5, 4, 3)  # most larger blocks are made of these; 2 × 2 saves no more bytes than 16-bit offsets
_LINE_BYTES = 64
_SCATTERED = 0.5


class Traits(NamedTuple):
    rows: int
    cols: int
    nnz: int
    value_bytes: int
    longest_row: int
    stored_bytes: int  # of a value in its narrowest form
    diagonal_slots: float  # that DIA would have for each entry
    block_side: int  # of the dense blocks that the matrix is made of, or 1
    fresh_lines: float  # the share of the entries that read a cache line of x which no row near theirs reads
    reach: int  # the most columns that the entries of neighbouring rows are spread over

    @property
    def mean_row(self) -> float:
        return self.nnz / self.rows

    @property
    def narrows(self) -> bool:
        """Only the algorithms that repack gain by that."""
        return self.stored_bytes < self.value_bytes

    @property
    def has_full_diagonals(self) -> bool:
        return self.diagonal_slots <= MOST_DIAGONAL_SLOTS

    @property
    def is_scattered(self) -> bool:
        return self.fresh_lines > _SCATTERED

    @property
    def x_bytes(self) -> int:
        return self.cols * self.value_bytes


def traits_of(csr: Any, sample: list[Band]) -> Traits:
    rows, cols = csr.shape
    nnz = len(csr.values)
    values = np.concatenate([band.values for band in sample])
    form = narrowed(np, values, most_codes=len(values) // 4)  # in a small sample, any values are few
    diagonals = _distinct(np.concatenate([band.indices - band.entry_rows() for band in sample]))
    lines = sum(_distinct(band.indices // (_LINE_BYTES // values.itemsize)) for band in sample)
    sides = (side for side in _BLOCK_SIDES if rows % side == cols % side == 0 and _is_in_blocks(sample, side))
    return Traits(
        rows=rows,
        cols=cols,
        nnz=nnz,
        value_bytes=values.itemsize,
        longest_row=int((csr.pointers[1:] - csr.pointers[:-1]).max()),
        stored_bytes=0 if form.is_constant else form.stored.itemsize,
        diagonal_slots=diagonals * rows / nnz,
        block_side=next(sides, 1),
        fresh_lines=lines / len(values),
        reach=max(int(np.ptp(band.indices)) for band in sample),
    )


def _distinct(numbers: Array) -> int:
    ordered = np.sort(numbers)
    return 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))


def _is_in_blocks(sample: list[Band], side: int) -> bool:
    has_block_row = False
    for band in sample:
        first = -band.first_row % side
        last = first + (band.height - first) // side * side
        if last <= first:
            continue
        part = band.part(first, last)
        lengths = part.lengths().reshape(-1, side)
        if (lengths % side).any() or (lengths != lengths[:, :1]).any():
            return False
        block_rows = (part.entry_rows() - part.first_row).astype(np.int64) // side
        blocks = block_rows * (int(part.indices.max(initial=0)) + 1) + part.indices // side
        if part.nnz and _distinct(blocks) * side * side != part.nnz:
            return False
        has_block_row |= part.nnz > 0
    return has_block_row
