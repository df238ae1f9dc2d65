"""A + Aᵀ, half of that, the greater of the two, or A with a stored zero wherever a mirror is missing."""

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError
from spio_cli.matrix import derive
from spio_cli.matrix.combining import checked_sum, summing_dtype, with_transpose
from spio_cli.matrix.matrix import Matrix
from spio_cli.transforms.shared.operands import floating, require_single_entries, require_square


def symmetrized(matrix: Matrix, symmetrize: str) -> Matrix:
    require_square(matrix, "--symmetrize")
    require_single_entries(matrix, "--symmetrize")
    if symmetrize == "max" and matrix.dtype.kind == "c":
        raise RequestError("complex values have no greater one", hint="--symmetrize takes sum, mean or pattern too")
    if matrix.symmetry == "symmetric" and symmetrize != "sum":
        return matrix
    if symmetrize == "pattern" and matrix.dtype.kind != "b":
        return with_transpose(matrix, _own, absent=0, symmetry=matrix.symmetry)
    if symmetrize == "sum":
        matrix = derive.cast_to(matrix, summing_dtype(matrix.dtype))
        return with_transpose(matrix, checked_sum, absent=-0.0, symmetry="symmetric")
    if symmetrize == "mean":
        matrix = floating(matrix)
        return with_transpose(matrix, _mean, absent=-0.0, symmetry="symmetric")
    # A pattern has no zeros to store, so it gains ones.
    return with_transpose(matrix, np.maximum, absent=0, symmetry="symmetric")


def _own(values: Array, _mirrors: Array) -> Array:
    return values


def _mean(values: Array, mirrors: Array) -> Array:
    part = values.real.dtype
    left = values.view(part)
    right = mirrors.view(part)
    with np.errstate(all="ignore"):
        means = (left + right) / 2
        overflows = np.flatnonzero(np.isinf(means))
        means[overflows] = left[overflows] / 2 + right[overflows] / 2
    return means.view(values.dtype)
