"""Rows cut into slices of one height, each an ELL of its own: what HELL and sliced ELL have in common."""

from collections.abc import Iterator
from functools import partial
from operator import add

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.layouts.row_bands import RowBands
from spio_cli.layouts.shared import grid
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.compressed import checked_offsets
from spio_cli.layouts.shared.plan import Piece
from spio_cli.layouts.shared.reading import Entries, Reading, first_places, in_array, require_size, windows
from spio_cli.matrix.band import cut, prefix_sums

# Few enough that each piece reuses the memory of the one before, which is cheaper than fresh pages.
_SLOTS_AT_ONCE = 3 << 17


def slice_widths(lengths: Array, height: int) -> Array:
    return np.maximum.reduceat(lengths, np.arange(0, len(lengths), height)) if len(lengths) else lengths


def total_width(matrix: RowBands, height: int) -> int:
    return sum(int(slice_widths(band.lengths(), height).sum()) for band in matrix.blocks(height, outline=True))


def rows_of(matrix: RowBands, height: int) -> Iterator[tuple[int, grid.Rows]]:
    """Whole slices at a time, with the row that they start at."""
    return ((band.first_row, grid.Rows.of(band)) for band in matrix.blocks(height))


def slice_pieces(
    blocks: Iterator[tuple[int, grid.Rows]], height: int, window: int, base: int, index: DType
) -> Iterator[Piece]:
    """Pieces of indices and values; and of int64 "offsets" (from 0, with no closing one) and "row_lengths"."""
    done = 0
    for first_row, rows in blocks:
        widths = slice_widths(rows.lengths, height)
        offsets = prefix_sums(widths) * height
        yield Piece("offsets", first_row // height, offsets[:-1] + done)
        yield Piece("row_lengths", first_row, rows.lengths)
        for low, high in cut(offsets, min(window, _SLOTS_AT_ONCE)):
            part = slice(low * height, high * height)
            some = rows._replace(starts=rows.starts[part], lengths=rows.lengths[part])
            indices, values = grid.fill(some, grid.Grid.sliced(widths[low:high], height), base, index)
            yield Piece("indices", done, indices)
            yield Piece("values", done, values)
            done += len(values)


def scan_slices(
    layout: Layout,
    height: int,
    name: str,
    stored_offsets: Array,
    offset_base: int,
    indices: Array,
    values: Array,
    lengths: Array | None,
    reading: Reading,
) -> Iterator[Entries]:
    """`stored_offsets`, called `name`, may or may not have a closing element."""
    rows, findings, slots = layout.shape[0], reading.findings, len(indices)
    require_size("values", values, slots)
    count = -(-rows // height)
    for position, expected in ((0, 0), (count, slots)):
        found = stored_offsets[position : position + 1]
        if len(found) and int(found[0]) != expected + offset_base:
            message = f"an offset is {int(found[0]):,}, where {expected + offset_base:,} belongs"
            findings.fail("invalid_offset_ptr", message, [in_array(name)(position)])
    for first, last in windows(count, min(reading.limit, max(4 * slots, 1 << 20)) // height):
        offsets = checked_offsets(name, stored_offsets[first : last + 1], first, offset_base, 0, slots, findings)
        offsets = np.append(offsets, slots)[: last - first + 1]
        widths, ragged = np.divmod(np.diff(offsets), height)
        if len(bad := np.flatnonzero(ragged)):
            message = f"the distance between two offsets is no multiple of {height}"
            findings.fail("invalid_offset_ptr", message, first_places(bad, in_array(name, first)), len(bad))
            continue
        for low, high in cut(offsets, reading.limit):
            start, stop = (first + low) * height, min((first + high) * height, rows)
            stored = slice(int(offsets[low]), int(offsets[high]))
            if stored.start == stored.stop and lengths is None:
                continue  # no bytes vouch for these rows, however many the header claims
            window = grid.Window(
                start,
                stop - start,
                grid.Grid.sliced(widths[low:high], height),
                indices[stored],
                values[stored],
                None if lengths is None else lengths[start:stop],
                partial(add, stored.start),
            )
            yield grid.scan_window(layout, window, findings)[0]
