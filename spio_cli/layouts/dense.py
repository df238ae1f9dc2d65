"""Dense: every position, row after row or column after column."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types
from spio_cli.layouts.shared.scanning import Entries, Reading, in_array, stretches, through
from spio_cli.layouts.shared.validation import require_order, require_size
from spio_cli.matrix.band import Band, Triplets, index_dtype
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.values import is_not_fill
from spio_cli.native.kernels import Kernels, as_bits
from spio_cli.native.threads import Threads

kernels = Kernels("spio_cli.layouts.shared.filled_kernels")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Dense(Layout):
    name = "dense"
    order: str = "row"
    values: Array


def plan(matrix: Matrix, types: Types, *, order: str) -> Plan:
    rows, cols = matrix.shape

    def pieces() -> Iterator[Piece]:
        values = np.zeros(rows * cols, matrix.dtype)
        if matrix.nnz:
            _fill(matrix.whole(), values, matrix.context.threads, (cols, 1) if order == "row" else (1, rows))
        yield Piece("values", 0, values)

    arrays = {"values": ArraySpec(types.value, rows * cols)}
    return Plan("dense", matrix.shape, 0, matrix.nnz, arrays, pieces, {"order": order})


def _fill(band: Band, values: Array, threads: Threads, steps: tuple[int, int]) -> None:
    row_step, col_step = steps

    def fill(first: int, last: int) -> None:
        kernels.fill_dense(
            pointers=band.pointers,
            indices=band.indices,
            values=as_bits(band.values),
            first=first,
            last=last,
            row_step=row_step,
            col_step=col_step,
            out=as_bits(values),
        )

    threads.run(fill, band.spans(threads))


def scan(dense: Dense, reading: Reading) -> Iterator[Entries]:
    rows, cols = dense.shape
    index = index_dtype(rows, cols)
    require_order(dense.order)
    require_size("values", dense.values, rows * cols)
    for start, stop in stretches(rows * cols, reading.limit):
        values = dense.values[start:stop]
        kept = np.flatnonzero(is_not_fill(values))
        majors, minors = np.divmod(kept + start, cols if dense.order == "row" else rows)
        entries = Triplets(majors.astype(index), minors.astype(index), values[kept])
        locate = through(kept, in_array("values", start))
        yield Entries(entries if dense.order == "row" else entries.transposed(), locate)
