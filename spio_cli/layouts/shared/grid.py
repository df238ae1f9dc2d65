"""The slots that ELL, HYB, HELL and sliced ELL share: filling them from rows, and reading rows out of them."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.core.findings import Findings
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.reading import (
    Entries,
    Locate,
    check_order,
    checked_indices,
    first_places,
    in_array,
    report_padding,
)
from spio_cli.matrix.band import Band, is_not_fill, prefix_sums
from spio_cli.native import threads
from spio_cli.native.kernels import Kernels, as_bits

kernels = Kernels("spio_cli.layouts.shared.grid_kernels")

# Rows of an ELL that are filled together, so that both sides stay in cache.
_TILE = 64


class Grid(NamedTuple):
    """Slot k of row i of group g is at `starts[g] + k * step + i`. There are `lanes` rows, padding included."""

    starts: Array
    widths: Array
    height: int
    step: int
    lanes: int
    slots: int

    @classmethod
    def rectangle(cls, lanes: int, width: int) -> "Grid":
        starts = np.arange(0, lanes, _TILE, dtype=np.int64)
        return cls(starts, np.full(len(starts), width, np.int64), _TILE, lanes, lanes, lanes * width)

    @classmethod
    def sliced(cls, widths: Array, height: int) -> "Grid":
        offsets = prefix_sums(widths) * height
        return cls(offsets[:-1], widths, height, height, len(widths) * height, int(offsets[-1]))


class Rows(NamedTuple):
    """Rows to fill a grid from: entry k of row i is at `starts[i] + k * step`, and its index counts from `base`."""

    starts: Array
    lengths: Array
    step: int
    indices: Array
    values: Array
    base: int

    @classmethod
    def of(cls, band: Band) -> "Rows":
        return cls(band.pointers, band.lengths(), 1, band.indices, band.values, 0)


def fill(rows: Rows, grid: Grid, base: int, index: DType) -> tuple[Array, Array]:
    """The grid's indices and values. What does not fit a group's width is left out."""
    indices, values = np.empty(grid.slots, index), np.empty(grid.slots, rows.values.dtype)
    source = (*rows[:4], as_bits(rows.values), len(rows.lengths), base - rows.base)
    threads.split(
        lambda first, last: kernels.fill(*source, *grid[:5], first, last, indices, as_bits(values)),
        len(grid.starts),
        grid.slots,
    )
    return indices, values


class Window(NamedTuple):
    """Some rows of a stored layout, in memory. `position(slot)` is where a slot lies in the stored arrays."""

    first_row: int
    rows: int
    grid: Grid
    indices: Array
    values: Array
    lengths: Array | None
    position: Callable[[int], int]


def scan_window(layout: Layout, window: Window, findings: Findings, prefix: str = "") -> tuple[Entries, bool]:
    """The window's entries, and whether all padding came after them. Stored row lengths overrule the padding."""
    grid, rows = window.grid, window.rows
    stored = np.ascontiguousarray(window.indices, np.promote_types(window.indices.dtype, np.int32))
    if stored.dtype.kind != "i":
        stored = window.indices.astype(np.int64)
    groups = -(-rows // grid.height)
    if window.lengths is None:
        lengths = np.zeros(rows, np.int64)
        threads.split(lambda *span: kernels.count(stored, *grid[:4], rows, *span, lengths), groups, grid.slots)
    else:
        lengths = _checked_lengths(window, findings)
    pointers = prefix_sums(lengths)

    def gather(values: Array) -> tuple[Array, Array, int]:
        out_indices, out_values = np.empty(pointers[-1], stored.dtype), np.empty(pointers[-1], values.dtype)
        source = (stored, as_bits(values), grid.starts, grid.height, grid.step, rows)
        target = (window.lengths is None, pointers, out_indices, as_bits(out_values))
        holes = threads.split(lambda *span: kernels.gather(*source, *span, *target), groups, grid.slots)
        return out_indices, out_values, sum(holes)

    @cache
    def slots() -> Array:
        return gather(np.arange(grid.slots, dtype=np.int64))[1]

    def slot_in(name: str) -> Locate:
        return lambda slot: in_array(prefix + name)(window.position(int(slot)))

    def entry_in(name: str) -> Locate:
        return lambda entry: slot_in(name)(slots()[entry])

    indices, values, holes = gather(window.values)
    if window.lengths is not None and len(counted := np.flatnonzero(indices == -1)):
        message = "a row length counts a slot that is padding"
        findings.fail("invalid_row_length", message, first_places(counted, entry_in("indices")), len(counted))
        indices[counted] = layout.base
    indices = checked_indices(indices, layout.base, layout.shape[1], layout.shape, findings, entry_in("indices"))
    check_order(pointers, indices, findings, entry_in("indices"))
    if findings.thorough and not findings.damaged:
        _check_padding(window, stored, pointers, slots(), findings, slot_in)
    return Entries(Band(window.first_row, pointers, indices, values), entry_in("values")), not holes


def _checked_lengths(window: Window, findings: Findings) -> Array:
    assert window.lengths is not None
    lengths = window.lengths.astype(np.int64)
    room = window.grid.widths[np.arange(window.rows) // window.grid.height]
    if len(bad := np.flatnonzero((lengths < 0) | (lengths > room))):
        message = f"a row length is {lengths[bad[0]]:,}, where the row has {room[bad[0]]:,} slots"
        places = first_places(bad, in_array("row_lengths", window.first_row))
        findings.fail("invalid_row_length", message, places, len(bad))
        lengths[bad] = 0
    return lengths


def _check_padding(
    window: Window, stored: Array, pointers: Array, slots: Array, findings: Findings, slot_in: Callable[[str], Locate]
) -> None:
    grid = window.grid
    rows = np.repeat(np.arange(window.rows), np.diff(pointers))
    packed = grid.starts[rows // grid.height] + rows % grid.height + (np.arange(len(rows)) - pointers[rows]) * grid.step
    report_padding(slots[slots != packed], "an entry comes after padding in its row", findings, slot_in("indices"))
    unused = np.ones(grid.slots, bool)
    unused[slots] = False
    if len(lost := np.flatnonzero(unused & (stored != -1))):
        rule = "invalid_padding" if window.lengths is None else "invalid_row_length"
        message = "a slot past the end of its row holds an index other than -1"
        findings.add("error", rule, message, first_places(lost, slot_in("indices")), len(lost))
    filled = np.flatnonzero(unused & (stored == -1) & is_not_fill(window.values))
    report_padding(filled, "a padding slot holds a value other than 0", findings, slot_in("values"))
