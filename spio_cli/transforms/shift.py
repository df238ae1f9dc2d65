"""A + S·I for a real S. Every symmetry but skew survives."""

from collections.abc import Iterator

import numpy as np

from spio_cli.core.errors import RequestError
from spio_cli.matrix import derive, values
from spio_cli.matrix.band import Band, index_dtype
from spio_cli.matrix.combining import summing_dtype, total
from spio_cli.matrix.matrix import Matrix
from spio_cli.transforms.shared.operands import floating, require_single_entries

_EXACT_WHOLE = 2**53


def shifted(matrix: Matrix, shift: float) -> Matrix:
    if shift == 0:
        return matrix
    require_single_entries(matrix, "--shift")
    is_whole = shift.is_integer() and abs(shift) <= _EXACT_WHOLE
    matrix = derive.cast_to(matrix, summing_dtype(matrix.dtype)) if is_whole else floating(matrix)
    symmetry = "general" if matrix.symmetry == "skew" else matrix.symmetry
    return total(matrix, _identity_times(shift, matrix), symmetry=symmetry)


def _identity_times(shift: float, like: Matrix) -> Matrix:
    budget = like.context.budget
    length = min(like.shape)
    budget.require_extent(length, like.nnz, "rows")
    value = values.cast(np.array([shift]), like.dtype)
    if not np.isfinite(value).all():
        raise RequestError(f"{like.dtype} cannot hold the shift {shift}", hint="convert to a wider --dtype first")
    fits = length <= budget.capacity(like.entry_bytes)
    step = max(length, 1) if fits else budget.band_entries(like.entry_bytes)

    def bands() -> Iterator[Band]:
        for first in range(0, length, step):
            indices = np.arange(first, min(first + step, length), dtype=index_dtype(*like.shape))
            yield Band(first, np.arange(len(indices) + 1, dtype=np.int64), indices, value.repeat(len(indices)))

    return derive.rebuilt(like, bands(), in_memory=fits)
