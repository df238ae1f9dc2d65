"""Sliced ELL, cuSPARSE's form of HELL: any slice height, a closing offset, and no row lengths."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.options import LayoutOptions
from spio_cli.layouts.row_bands import RowBands
from spio_cli.layouts.shared import slices
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types, shifted
from spio_cli.layouts.shared.reading import Entries, Reading, require_parameter, require_size

DEFAULT_SLICE_SIZE = 32


@dataclass(frozen=True, kw_only=True, eq=False)
class Sell(Layout):
    name = "sell"
    slice_size: int
    slice_offsets: Array
    indices: Array
    values: Array


def plan(matrix: RowBands, options: LayoutOptions, types: Types) -> Plan:
    base, height = types.base, options.slice_size or DEFAULT_SLICE_SIZE
    count, slots = -(-matrix.shape[0] // height), height * slices.total_width(matrix, height)
    index, pointer = types.index_for(matrix.shape, matrix.shape[1]), types.pointer_for(matrix.shape, slots + base)

    def pieces() -> Iterator[Piece]:
        for piece in slices.slice_pieces(slices.rows_of(matrix, height), height, matrix.window, base, index):
            if piece.array == "offsets":
                yield Piece("slice_offsets", piece.start, shifted(piece.data, base, pointer))
            elif piece.array in arrays:
                yield piece
        yield Piece("slice_offsets", count, np.full(1, slots + base, pointer))

    arrays = {
        "slice_offsets": ArraySpec(pointer, count + 1),
        "indices": ArraySpec(index, slots),
        "values": ArraySpec(types.value, slots),
    }
    return Plan("sell", matrix.shape, base, matrix.nnz, {"slice_size": height}, arrays, pieces)


def scan(sell: Sell, reading: Reading) -> Iterator[Entries]:
    require_parameter("slice_size", sell.slice_size, 1)
    require_size("slice_offsets", sell.slice_offsets, -(-sell.shape[0] // sell.slice_size) + 1)
    offsets = ("slice_offsets", sell.slice_offsets, sell.base)
    return slices.scan_slices(sell, sell.slice_size, *offsets, sell.indices, sell.values, None, reading)
