"""Sums over each row and each column, from one pass."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.numerics.sum_kernels")

Slots = Callable[[Array], Array]


class Sums(NamedTuple):
    rows: Array
    cols: Array


def of_values(matrix: Matrix) -> Sums:
    """Of a real matrix, in float64."""
    return _over_whole_sides(matrix, lambda band: band.values)


def of_nonzeros(matrix: Matrix) -> Sums:
    return _over_whole_sides(matrix, lambda band: band.values != 0)


def add_terms(matrix: Matrix, terms: Callable[[Band], Array], into: Sums, row_slots: Slots, col_slots: Slots) -> Sums:
    """`terms` gives a number for each entry, and the slots say where in `into` a row or a column has its sum."""
    for band in matrix.small_bands():
        kernels.add_up(
            height=band.height,
            pointers=band.pointers,
            row_slots=row_slots(band.row_ids()).astype(np.int64, copy=False),
            col_slots=col_slots(band.indices),
            terms=terms(band).astype(np.float64, copy=False),
            in_rows=into.rows,
            in_cols=into.cols,
        )
    return into


def _over_whole_sides(matrix: Matrix, terms: Callable[[Band], Array]) -> Sums:
    height, width = matrix.shape
    hint = "--drop-empty both leaves out those that are not in use; or raise --memory-limit"
    matrix.context.budget.require(16 * (height + width), "a sum for each row and column", hint)
    return add_terms(matrix, terms, Sums(np.zeros(height), np.zeros(width)), np.asarray, np.asarray)
