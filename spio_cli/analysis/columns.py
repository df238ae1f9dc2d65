"""The columns' lengths and sums, and how far a matrix is from its transpose.

A matrix in memory needs no transpose for these: one pass adds up its columns, and another looks up each entry's mirror.
"""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from spio_cli.analysis.lengths import count_lengths, tally
from spio_cli.analysis.rows import magnitudes, row_sums
from spio_cli.matrix import derive
from spio_cli.matrix.band import Band, cut, is_hypersparse
from spio_cli.matrix.matching import Match, matched, mirror_mismatches
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.kernels import Kernels
from spio_cli.native.threads import GRAIN, Span

kernels = Kernels("spio_cli.analysis.column_kernels")


class Unmatched(NamedTuple):
    """How many entries off the diagonal break each kind of symmetry. An absent mirror counts as 0."""

    pattern: int = 0
    numerical: int = 0
    hermitian: int = 0


class Columns(NamedTuple):
    lengths: dict[int, int]  # the number of columns of each length
    largest_sum: float  # of magnitudes
    unmatched: Unmatched | None  # None unless the matrix is square


def survey_columns(matrix: Matrix) -> Columns:
    rows, cols = matrix.shape
    if matrix.in_memory and not is_hypersparse(max(rows, cols), matrix.nnz):
        sums = matrix.context.threads.meanwhile(partial(_added_up, matrix), work=matrix.nnz)
        unmatched = _looked_up(matrix) if rows == cols else None
        return sums()._replace(unmatched=unmatched)
    transpose = derive.transpose_of(matrix)
    largest_sums = matrix.context.in_order(_largest_row_sum, transpose.small_bands())
    return Columns(
        lengths=count_lengths(transpose),
        largest_sum=float(np.max(list(largest_sums), initial=0)),
        unmatched=_total(matched(matrix, transpose, _unmatched_in)) if rows == cols else None,
    )


def _added_up(matrix: Matrix) -> Columns:
    """On one thread and in the order of `row_sums`, so that the rounding is that of the transpose's rows."""
    cols = matrix.shape[1]
    totals = np.zeros((cols, 2))  # a column's count and its sum share a cache line
    diagonal = np.zeros(cols)
    for band in matrix.small_bands():
        kernels.add_columns(
            row_ids=band.row_ids(),
            pointers=band.pointers,
            indices=band.indices,
            magnitudes=magnitudes(band.values),
            height=band.height,
            totals=totals,
            diagonal=diagonal,
        )
    counts, sums = totals.T
    with np.errstate(over="ignore"):
        largest_sum = float((sums + diagonal).max(initial=0))
    return Columns(lengths=tally([counts.astype(np.int64)], cols), largest_sum=largest_sum, unmatched=None)


def _looked_up(matrix: Matrix) -> Unmatched:
    band = matrix.whole()

    def count(span: Span) -> Unmatched:
        counts = np.empty(len(Unmatched._fields), np.int64)
        first, last = span
        kernels.count_unmatched(
            pointers=band.pointers, indices=band.indices, values=band.values, first=first, last=last, counts=counts
        )
        pattern, numerical, hermitian = counts.tolist()
        return Unmatched(pattern=pattern, numerical=numerical, hermitian=hermitian)

    return _total(matrix.context.in_order(count, cut(band.pointers, 4 * GRAIN)))


def _largest_row_sum(band: Band) -> float:
    return float(row_sums(band, magnitudes(band.values)).totals().max(initial=0))


def _unmatched_in(match: Match) -> Unmatched:
    kind = match.left.values.dtype.kind
    pattern = int(np.count_nonzero(match.partners < 0))
    numerical = pattern if kind == "b" else int(np.count_nonzero(mirror_mismatches(match, "symmetric")))
    hermitian = numerical
    if kind == "c":
        hermitian = int(np.count_nonzero(mirror_mismatches(match, "hermitian") & ~match.left.on_diagonal()))
    return Unmatched(pattern=pattern, numerical=numerical, hermitian=hermitian)


def _total(parts: Iterable[Unmatched]) -> Unmatched:
    return Unmatched(*map(sum, zip(*parts, strict=True)))
