"""Sliced ELL, cuSPARSE's form of HELL: any slice height, a closing offset, and no row lengths."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.integers import ceil_div
from spio_cli.layouts.shared import slices
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types, shifted
from spio_cli.layouts.shared.scanning import Entries, Reading
from spio_cli.layouts.shared.validation import require_parameter, require_size
from spio_cli.matrix.matrix import Matrix


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Sell(Layout):
    name = "sell"
    slice_size: int
    slice_offsets: Array
    indices: Array
    values: Array


def plan(matrix: Matrix, types: Types, *, slice_size: int) -> Plan:
    rows, cols = matrix.shape
    base = types.base
    count = ceil_div(rows, slice_size)
    slots = slices.total_slots(matrix, slice_size)
    index = types.index_for(matrix.shape, cols)
    pointer = types.pointer_for(matrix.shape, slots + base)

    def pieces() -> Iterator[Piece]:
        for piece in slices.slice_pieces(matrix, slice_size, base=base, index=index):
            if piece.array == "offsets":
                yield Piece("slice_offsets", piece.start, shifted(piece.data, base, pointer))
            elif piece.array != "row_lengths":
                yield piece
        yield Piece("slice_offsets", count, np.full(1, slots + base, pointer))

    arrays = {
        "slice_offsets": ArraySpec(pointer, count + 1),
        "indices": ArraySpec(index, slots),
        "values": ArraySpec(types.value, slots),
    }
    return Plan("sell", matrix.shape, base, matrix.nnz, arrays, pieces, {"slice_size": slice_size})


def scan(sell: Sell, reading: Reading) -> Iterator[Entries]:
    require_parameter("slice_size", sell.slice_size, 1)
    require_size("slice_offsets", sell.slice_offsets, ceil_div(sell.shape[0], sell.slice_size) + 1)
    offsets = slices.Offsets("slice_offsets", sell.slice_offsets, sell.base)
    return slices.scan_slices(
        sell, reading, height=sell.slice_size, offsets=offsets, indices=sell.indices, values=sell.values
    )
