"""ELL: every row padded to one width. Entry k of row i is at `k * pitch + i`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.core.options import LayoutOptions
from spio_cli.layouts.row_bands import RowBands
from spio_cli.layouts.shared import grid
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types
from spio_cli.layouts.shared.reading import Entries, Reading, require_parameter, require_size, windows
from spio_cli.matrix.band import Band


@dataclass(frozen=True, kw_only=True, eq=False)
class Ell(Layout):
    """`pitch` and `row_lengths` are there in spGPU's form only; otherwise the pitch is the number of rows."""

    name = "ell"
    width: int
    pitch: int | None = None
    row_lengths: Array | None = None
    indices: Array
    values: Array


def plan(matrix: RowBands, options: LayoutOptions, types: Types) -> Plan:
    rows, align = matrix.shape[0], options.pitch_align
    index, width = types.index_for(matrix.shape, matrix.shape[1]), matrix.longest_row()
    pitch = rows + -rows % (align or 1)

    def pieces() -> Iterator[Piece]:
        for band in row_blocks(matrix, width) if width or align else ():
            if align:
                yield Piece("row_lengths", band.first_row, band.lengths().astype(index))
            lanes = pitch - band.first_row if band.end_row == rows else band.height
            yield from band_pieces(band, lanes, pitch, width, types.base, index)

    arrays = {"row_lengths": ArraySpec(index, rows)} if align else {}
    arrays |= {"indices": ArraySpec(index, pitch * width), "values": ArraySpec(types.value, pitch * width)}
    parameters = {"width": width, "pitch": pitch} if align else {"width": width}
    return Plan("ell", matrix.shape, types.base, matrix.nnz, parameters, arrays, pieces)


def row_blocks(matrix: RowBands, width: int) -> Iterator[Band]:
    return matrix.blocks(most_rows=matrix.window // max(width, 1))


def band_pieces(
    band: Band, lanes: int, pitch: int, width: int, base: int, index: DType, prefix: str = ""
) -> Iterator[Piece]:
    """The first `width` entries of the band's rows, as `lanes` rows of an ELL."""
    arrays = grid.fill(grid.Rows.of(band), grid.Grid.rectangle(lanes, width), base, index)
    for name, array in zip(("indices", "values"), arrays, strict=True):
        if lanes == pitch:
            yield Piece(prefix + name, 0, array)
        else:
            for k in range(width):
                yield Piece(prefix + name, k * pitch + band.first_row, array[k * lanes : (k + 1) * lanes])


def scan(ell: Ell, reading: Reading, prefix: str = "") -> Iterator[Entries]:
    rows, width = ell.shape[0], ell.width
    pitch = rows if ell.pitch is None else ell.pitch
    require_parameter("width", width, 0)
    require_parameter("pitch", pitch, rows)
    require_size(f"{prefix}indices", ell.indices, pitch * width)
    require_size(f"{prefix}values", ell.values, pitch * width)
    if ell.row_lengths is not None:
        require_size("row_lengths", ell.row_lengths, rows)
    elif not width:
        return

    def position(first: int, lanes: int, slot: int) -> int:
        return slot // lanes * pitch + first + slot % lanes

    for first, last in windows(rows, reading.limit // max(width, 1)):
        lanes = (pitch if last == rows else last) - first
        indices, values = (_lanes(array, first, lanes, pitch, width) for array in (ell.indices, ell.values))
        lengths = None if ell.row_lengths is None else ell.row_lengths[first:last]
        slots = grid.Grid.rectangle(lanes if width else last - first, width)
        window = grid.Window(first, last - first, slots, indices, values, lengths, partial(position, first, lanes))
        entries, is_packed = grid.scan_window(ell, window, reading.findings, prefix)
        whole = replace(ell, indices=indices, values=values) if is_packed and lanes == pitch else None
        yield entries._replace(whole=whole)


def _lanes(array: Array, first: int, lanes: int, pitch: int, width: int) -> Array:
    if lanes == pitch or not width:
        return array[:]
    return np.concatenate([array[k * pitch + first : k * pitch + first + lanes] for k in range(width)])
