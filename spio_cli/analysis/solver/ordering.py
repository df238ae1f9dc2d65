"""The order to factorise in, and the refusal of a factorisation that would take too much time or memory."""

from typing import Any, NamedTuple

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.context import Context
from spio_cli.core.errors import RequestError
from spio_cli.core.limits import INT32_MAX
from spio_cli.matrix.matrix import Matrix
from spio_cli.numerics.elimination_tree import cholesky_counts, pivoting_counts
from spio_cli.numerics.orderings import colamd
from spio_cli.numerics.scipy_arrays import as_matrix

# What SuperLU manages on one core of an ordinary server, on the careful side.
_OPERATIONS_A_SECOND = 2e9
_SECONDS_A_FACTOR_ENTRY = 1e-7
_SECONDS_A_ROW = 2e-6
_ORDERING_SECONDS_AN_ENTRY = 2e-6
_ORDERING_SHARE_OF_TIME = 1 / 3
_FACTOR_COPIES = 3  # while it grows, and while its diagonal is read
_INDEX_BYTES = 4
_WORK_BYTES_A_ROW = 512


class TooSlow(RequestError):
    """A factorisation is predicted to take longer than it may."""


class Limits(NamedTuple):
    seconds: float
    context: Context


class _Prediction(NamedTuple):
    seconds: float
    entries: int  # of L and U
    size: int


def affordable_order(matrix: Any, limits: Limits, *, exchanges_rows: bool) -> Array:
    """Of the columns, or without `exchanges_rows` of both sides. A RequestError says why there is none."""
    size = matrix.shape[0]
    order = np.arange(size)
    is_ordered = matrix.nnz * _ORDERING_SECONDS_AN_ENTRY <= limits.seconds * _ORDERING_SHARE_OF_TIME
    as_given = as_matrix(matrix, limits.context)
    best = _predicted(as_given, exchanges_rows)
    if is_ordered:
        reducing = colamd.order(as_given) if exchanges_rows else colamd.minimum_degree(as_given)
        in_order = reordered(matrix, reducing, exchanges_rows=exchanges_rows)
        reduced = _predicted(as_matrix(in_order, limits.context), exchanges_rows)
        if reduced < best:
            order = reducing
            best = reduced
    if best.seconds > limits.seconds:
        how = "" if is_ordered else " in this order, and finding a better one takes too long"
        message = f"a factorisation could take {best.seconds:,.0f} s{how}; the limit is {limits.seconds:g} s"
        raise TooSlow(message, hint="raise --factor-time")
    if best.entries > INT32_MAX:
        raise RequestError(f"a factorisation could have {best.entries:,} entries, which is more than SuperLU can hold")
    limits.context.budget.require(best.size, "a factorisation")
    return order


def reordered(matrix: Any, order: Array, *, exchanges_rows: bool) -> Any:
    return matrix[:, order] if exchanges_rows else matrix[order][:, order]


def _predicted(matrix: Matrix, exchanges_rows: bool) -> _Prediction:
    counts = pivoting_counts(matrix) if exchanges_rows else cholesky_counts(matrix)
    entries = 2 * int(counts.sum())
    operations = 2 * float(np.square(counts, dtype=np.float64).sum()) * (4 if matrix.dtype.kind == "c" else 1)
    return _Prediction(
        seconds=operations / _OPERATIONS_A_SECOND + entries * _SECONDS_A_FACTOR_ENTRY + len(counts) * _SECONDS_A_ROW,
        entries=entries,
        size=_FACTOR_COPIES * entries * (matrix.dtype.itemsize + _INDEX_BYTES) + _WORK_BYTES_A_ROW * len(counts),
    )
