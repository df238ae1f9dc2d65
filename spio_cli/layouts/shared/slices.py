"""Rows cut into slices of one height, each an ELL of its own: what HELL and sliced ELL have in common."""

from collections.abc import Iterator
from functools import partial
from operator import add
from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.core.findings import Findings
from spio_cli.core.integers import ceil_div
from spio_cli.core.rules import Rule
from spio_cli.layouts.shared import grid
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.grid import Grid
from spio_cli.layouts.shared.plan import SLOTS_AT_ONCE, Piece
from spio_cli.layouts.shared.scanning import Entries, Reading, first_places, in_array, stretches
from spio_cli.layouts.shared.stored_grid import StoredGrid, scan_grid
from spio_cli.layouts.shared.validation import checked_offsets, require_size
from spio_cli.matrix.band import Band, cut, prefix_sums
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.threads import ALONE, Span

_FREE_ROWS = 1 << 20  # that a scan takes at a time, however few slots vouch for them


class Offsets(NamedTuple):
    """Where each slice starts, as stored. There may or may not be a closing element."""

    name: str
    stored: Array
    base: int


def slice_widths(lengths: Array, height: int) -> Array:
    return np.maximum.reduceat(lengths, np.arange(0, len(lengths), height)) if len(lengths) else lengths


def total_slots(matrix: Matrix, height: int) -> int:
    """From the rows that the bands have, so that empty ones between them cost nothing."""
    matrix.context.budget.require_extent(matrix.shape[0], matrix.nnz, "rows")
    total = 0
    last_slice = -1
    last_width = 0
    for band in matrix.bands(outline=True):
        if not band.height:
            continue
        if band.listed_rows is None:
            starts = np.maximum(np.arange(-(band.first_row % height), band.height, height), 0)
        else:
            starts = np.flatnonzero(np.diff(band.listed_rows // height, prepend=-1))
        widths = np.maximum.reduceat(band.lengths(), starts)
        if band.row_id(0) // height == last_slice:  # the band before had part of this slice
            widths[0] = max(widths[0], last_width)
            total -= last_width
        total += int(widths.sum())
        last_slice = (band.end_row - 1) // height
        last_width = int(widths[-1])
    return height * total


def slice_pieces(
    matrix: Matrix, height: int, *, base: int, index: DType, row_order: Array | None = None
) -> Iterator[Piece]:
    """Pieces of indices and values; and of int64 "offsets" (from 0, with no closing one) and "row_lengths".

    `row_order` is for a matrix in memory, whose rows are then read where they lie.
    """

    def fill(band: Band, widths: Array, span: Span) -> tuple[Array, Array]:
        low, high = span
        rows = slice(low * height, min(high * height, band.height))
        chosen = rows if row_order is None else row_order[rows]
        return grid.fill(band, Grid.sliced(widths[low:high], height), ALONE, base=base, index=index, chosen=chosen)

    bands = matrix.covering_bands(height) if row_order is None else [matrix.whole()]
    done = 0
    for band in bands:
        lengths = band.lengths() if row_order is None else band.lengths()[row_order]
        widths = slice_widths(lengths, height)
        offsets = prefix_sums(widths) * height
        yield Piece("offsets", band.first_row // height, offsets[:-1] + done)
        yield Piece("row_lengths", band.first_row, lengths)
        spans = cut(offsets, min(matrix.slots_at_once // 2, SLOTS_AT_ONCE))
        for indices, values in matrix.context.in_order(partial(fill, band, widths), spans):
            yield Piece("indices", done, indices)
            yield Piece("values", done, values)
            done += len(values)


def scan_slices(
    layout: Layout,
    reading: Reading,
    *,
    height: int,
    offsets: Offsets,
    indices: Array,
    values: Array,
    lengths: Array | None = None,
) -> Iterator[Entries]:
    findings = reading.findings
    rows = layout.shape[0]
    slots = len(indices)
    count = ceil_div(rows, height)
    require_size("values", values, slots)
    _check_offset(offsets, position=0, expected=0, findings=findings)
    _check_offset(offsets, position=count, expected=slots, findings=findings)
    rows_at_once = min(reading.limit, max(4 * slots, _FREE_ROWS))
    for first, last in stretches(count, rows_at_once // height):
        starts = checked_offsets(
            offsets.name, offsets.stored[first : last + 1], first, offsets.base, 0, slots, findings
        )
        starts = np.append(starts, slots)[: last - first + 1]
        widths, ragged = np.divmod(np.diff(starts), height)
        if len(bad := np.flatnonzero(ragged)):
            message = f"the distance between two offsets is no multiple of {height}"
            findings.fail(Rule.INVALID_OFFSET_PTR, message, first_places(bad, in_array(offsets.name, first)), len(bad))
            continue
        for low, high in cut(starts, reading.limit):
            first_row = (first + low) * height
            end_row = min((first + high) * height, rows)
            part = slice(int(starts[low]), int(starts[high]))
            if part.start == part.stop and lengths is None:
                continue  # no bytes vouch for these rows, however many the header claims
            stored = StoredGrid(
                first_row=first_row,
                rows=end_row - first_row,
                grid=Grid.sliced(widths[low:high], height),
                indices=indices[part],
                values=values[part],
                lengths=None if lengths is None else lengths[first_row:end_row],
                position=partial(add, part.start),
            )
            yield scan_grid(layout, stored, reading)


def _check_offset(offsets: Offsets, *, position: int, expected: int, findings: Findings) -> None:
    found = offsets.stored[position : position + 1]
    if len(found) and int(found[0]) != expected + offsets.base:
        message = f"an offset is {int(found[0]):,}, where {expected + offsets.base:,} belongs"
        findings.fail(Rule.INVALID_OFFSET_PTR, message, [in_array(offsets.name)(position)])
