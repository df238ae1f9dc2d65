"""ELL: every row padded to one width. Entry k of row i is at `k * pitch + i`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.core.integers import round_up
from spio_cli.layouts.shared import grid
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.grid import Grid
from spio_cli.layouts.shared.plan import SLOTS_AT_ONCE, ArraySpec, Piece, Plan, Types
from spio_cli.layouts.shared.scanning import Entries, Reading, stretches
from spio_cli.layouts.shared.stored_grid import StoredGrid, scan_grid
from spio_cli.layouts.shared.validation import require_parameter, require_size
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.threads import ALONE, Threads

Result = TypeVar("Result")

_LEAST_ROWS = 4096
_INDICES_A_LINE = 16  # of the cache
_BANDS_IN_BUDGET = 2


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Ell(Layout):
    """`pitch` and `row_lengths` are there in spGPU's form only; otherwise the pitch is the number of rows."""

    name = "ell"
    width: int
    pitch: int | None = None
    row_lengths: Array | None = None
    indices: Array
    values: Array


def plan(matrix: Matrix, types: Types, *, pitch_align: int | None) -> Plan:
    rows, cols = matrix.shape
    index = types.index_for(matrix.shape, cols)
    width = matrix.longest_row()
    pitch = round_up(rows, pitch_align or 1)

    def build(band: Band, threads: Threads) -> list[Piece]:
        pieces = band_pieces(band, threads, rows=rows, pitch=pitch, width=width, base=types.base, index=index)
        if pitch_align:
            pieces.append(Piece("row_lengths", band.first_row, band.lengths().astype(index)))
        return pieces

    def pieces(at_once: bool = False) -> Iterator[Piece]:
        if width or pitch_align:
            yield from chain.from_iterable(pieces_by_band(matrix, width, build, at_once=at_once))

    arrays = {"row_lengths": ArraySpec(index, rows)} if pitch_align else {}
    arrays |= {"indices": ArraySpec(index, pitch * width), "values": ArraySpec(types.value, pitch * width)}
    parameters = {"width": width, "pitch": pitch} if pitch_align else {"width": width}
    return Plan(
        "ell",
        matrix.shape,
        types.base,
        matrix.nnz,
        arrays,
        pieces,
        parameters,
        fewest_pieces=partial(pieces, at_once=True),
    )


def pieces_by_band(
    matrix: Matrix, width: int, build: Callable[[Band, Threads], Result], *, at_once: bool
) -> Iterator[Result]:
    """`build` for bands that cover the rows: small ones side by side, or with `at_once` as few as memory allows."""
    context = matrix.context
    rows_in_budget = matrix.slots_at_once // max(width, 1)
    if at_once:
        return (build(band, context.threads) for band in matrix.covering_bands(most_rows=rows_in_budget))
    # Each column of a band is written apart from the others, so it must not be too short.
    rows = max(SLOTS_AT_ONCE // max(width, 1), _LEAST_ROWS)
    # Columns that lay a power of two apart would push each other out of the cache.
    rows = round_up(rows, 2 * _INDICES_A_LINE) + _INDICES_A_LINE
    rows = min(rows, rows_in_budget // _BANDS_IN_BUDGET)
    bands = matrix.covering_bands(most_rows=rows)
    return context.threads.in_order(lambda band: build(band, ALONE), bands, most=rows_in_budget // max(rows, 1))


def band_pieces(
    band: Band, threads: Threads, *, rows: int, pitch: int, width: int, base: int, index: DType, prefix: str = ""
) -> list[Piece]:
    """The first `width` entries of each of the band's rows. The last band also pads the `rows` up to the pitch."""
    lanes = pitch - band.first_row if band.end_row == rows else band.height
    indices, values = grid.fill(band, Grid.rectangle(lanes, width), threads, base=base, index=index)
    arrays = {f"{prefix}indices": indices, f"{prefix}values": values}
    if lanes == pitch:
        return [Piece(name, 0, array) for name, array in arrays.items()]
    return [
        Piece(name, k * pitch + band.first_row, array[k * lanes : (k + 1) * lanes])
        for name, array in arrays.items()
        for k in range(width)
    ]


def scan(ell: Ell, reading: Reading, prefix: str = "") -> Iterator[Entries]:
    """`prefix` starts the arrays' names, where this is half of a HYB."""
    rows = ell.shape[0]
    width = ell.width
    pitch = rows if ell.pitch is None else ell.pitch
    require_parameter("width", width, 0)
    require_parameter("pitch", pitch, rows)
    require_size(f"{prefix}indices", ell.indices, pitch * width)
    require_size(f"{prefix}values", ell.values, pitch * width)
    if ell.row_lengths is not None:
        require_size("row_lengths", ell.row_lengths, rows)
    elif not width:
        return

    def lanes_of(array: Array, first: int, lanes: int) -> Array:
        if lanes == pitch or not width:
            return array[:]
        return np.concatenate([array[k * pitch + first : k * pitch + first + lanes] for k in range(width)])

    def position(first: int, lanes: int, slot: int) -> int:
        k, lane = divmod(slot, lanes)
        return k * pitch + first + lane

    for first, last in stretches(rows, reading.limit // max(width, 1)):
        lanes = (pitch if last == rows else last) - first
        stored = StoredGrid(
            first_row=first,
            rows=last - first,
            grid=Grid.rectangle(lanes if width else last - first, width),
            indices=lanes_of(ell.indices, first, lanes),
            values=lanes_of(ell.values, first, lanes),
            lengths=None if ell.row_lengths is None else ell.row_lengths[first:last],
            position=partial(position, first, lanes),
            prefix=prefix,
        )
        yield scan_grid(ell, stored, reading)
