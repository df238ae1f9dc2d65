"""Dense: every position, row after row or column after column."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.options import LayoutOptions
from spio_cli.layouts.row_bands import RowBands
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types
from spio_cli.layouts.shared.reading import Entries, Reading, in_array, require_order, require_size, through, windows
from spio_cli.matrix.band import Triplets, index_dtype, is_not_fill
from spio_cli.native import threads
from spio_cli.native.kernels import Kernels, as_bits

kernels = Kernels("spio_cli.layouts.shared.filled_kernels")


@dataclass(frozen=True, kw_only=True, eq=False)
class Dense(Layout):
    name = "dense"
    order: str = "row"
    values: Array


def plan(matrix: RowBands, options: LayoutOptions, types: Types) -> Plan:
    (rows, cols), order = matrix.shape, options.order or "row"

    def pieces() -> Iterator[Piece]:
        values = np.zeros(rows * cols, matrix.dtype)
        if matrix.nnz:
            band, steps = matrix.whole(), (cols, 1) if order == "row" else (1, rows)
            source = (band.pointers, band.indices, as_bits(band.values))
            threads.run(lambda *span: kernels.fill_dense(*source, *span, *steps, as_bits(values)), band.spans())
        yield Piece("values", 0, values)

    arrays = {"values": ArraySpec(types.value, rows * cols)}
    return Plan("dense", matrix.shape, 0, matrix.nnz, {"order": order}, arrays, pieces)


def scan(dense: Dense, reading: Reading) -> Iterator[Entries]:
    (rows, cols), index = dense.shape, index_dtype(*dense.shape)
    require_order(dense.order)
    require_size("values", dense.values, rows * cols)
    for start, stop in windows(rows * cols, reading.limit):
        values = dense.values[start:stop]
        kept = np.flatnonzero(is_not_fill(values))
        majors, minors = np.divmod(kept + start, cols if dense.order == "row" else rows)
        entries = Triplets(majors.astype(index), minors.astype(index), values[kept])
        locate = through(kept, in_array("values", start))
        yield Entries(entries if dense.order == "row" else entries.transposed(), locate)
