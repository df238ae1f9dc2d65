"""Reading rows out of a grid of slots that came from a file."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.errors import Place
from spio_cli.core.findings import Findings
from spio_cli.core.integers import ceil_div
from spio_cli.core.rules import Rule
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.grid import PADDING_INDEX, Grid, kernels
from spio_cli.layouts.shared.scanning import Entries, Locate, Reading, first_places, in_array
from spio_cli.layouts.shared.validation import check_order, checked_indices, report_padding
from spio_cli.matrix.band import Band, owners, prefix_sums
from spio_cli.matrix.values import is_not_fill
from spio_cli.native.kernels import as_bits
from spio_cli.native.threads import Threads


class StoredGrid(NamedTuple):
    """Some rows of a stored layout, in memory. `position(slot)` is where a slot lies in the stored arrays."""

    first_row: int
    rows: int
    grid: Grid
    indices: Array
    values: Array
    lengths: Array | None  # where they are stored, they overrule the padding
    position: Callable[[int], int]
    prefix: str = ""  # of the arrays' names

    def slot_in(self, array: str) -> Locate:
        return lambda slot: Place(array=self.prefix + array, position=int(self.position(int(slot))))


def scan_grid(layout: Layout, stored: StoredGrid, reading: Reading) -> Entries:
    findings = reading.findings
    threads = reading.context.threads
    stored = stored._replace(indices=_signed(stored.indices))
    lengths = _counted_lengths(stored, threads) if stored.lengths is None else _checked_lengths(stored, findings)
    pointers = prefix_sums(lengths)

    @cache
    def slots() -> Array:
        """Where each entry came from."""
        return _gathered(stored, pointers, np.arange(stored.grid.slots, dtype=np.int64), threads)[1]

    def entry_in(array: str) -> Locate:
        return lambda entry: stored.slot_in(array)(slots()[entry])

    indices, values = _gathered(stored, pointers, stored.values, threads)
    if stored.lengths is not None and len(padding := np.flatnonzero(indices == PADDING_INDEX)):
        message = "a row length counts a slot that is padding"
        findings.fail(Rule.INVALID_ROW_LENGTH, message, first_places(padding, entry_in("indices")), len(padding))
        indices[padding] = layout.base
    indices = checked_indices(indices, layout.base, layout.shape[1], layout.shape, findings, entry_in("indices"))
    check_order(pointers, indices, findings, entry_in("indices"))
    if findings.thorough and not findings.damaged:
        _check_padding(stored, pointers, slots(), findings)
    return Entries(Band(stored.first_row, pointers, indices, values), entry_in("values"))


def _signed(indices: Array) -> Array:
    dtype = np.promote_types(indices.dtype, np.int32)
    return np.ascontiguousarray(indices, dtype) if dtype.kind == "i" else indices.astype(np.int64)


def _counted_lengths(stored: StoredGrid, threads: Threads) -> Array:
    grid = stored.grid
    lengths = np.zeros(stored.rows, np.int64)

    def count(first: int, last: int) -> None:
        kernels.count(first=first, last=last, widths=grid.widths, lengths=lengths, **_walk(stored))

    threads.split(count, ceil_div(stored.rows, grid.height), grid.slots)
    return lengths


def _checked_lengths(stored: StoredGrid, findings: Findings) -> Array:
    assert stored.lengths is not None
    lengths = stored.lengths.astype(np.int64)
    room = stored.grid.widths[np.arange(stored.rows) // stored.grid.height]
    if len(bad := np.flatnonzero((lengths < 0) | (lengths > room))):
        message = f"a row length is {lengths[bad[0]]:,}, where the row has {room[bad[0]]:,} slots"
        places = first_places(bad, in_array("row_lengths", stored.first_row))
        findings.fail(Rule.INVALID_ROW_LENGTH, message, places, len(bad))
        lengths[bad] = 0
    return lengths


def _gathered(stored: StoredGrid, pointers: Array, values: Array, threads: Threads) -> tuple[Array, Array]:
    """The indices of the entries, row by row, and what `values` holds in their slots."""
    out_indices = np.empty(pointers[-1], stored.indices.dtype)
    out_values = np.empty(pointers[-1], values.dtype)

    def gather(first: int, last: int) -> None:
        kernels.gather(
            values=as_bits(values),
            first=first,
            last=last,
            skips_padding=stored.lengths is None,
            pointers=pointers,
            out_indices=out_indices,
            out_values=as_bits(out_values),
            **_walk(stored),
        )

    threads.split(gather, ceil_div(stored.rows, stored.grid.height), stored.grid.slots)
    return out_indices, out_values


def _walk(stored: StoredGrid) -> dict[str, Any]:
    """The arguments with which a kernel goes through the slots."""
    grid = stored.grid
    return {
        "indices": stored.indices,
        "starts": grid.starts,
        "height": grid.height,
        "step": grid.step,
        "rows": stored.rows,
    }


def _check_padding(stored: StoredGrid, pointers: Array, slots: Array, findings: Findings) -> None:
    grid = stored.grid
    rows = owners(np.diff(pointers))
    rank_in_row = np.arange(len(rows)) - pointers[rows]
    packed = grid.starts[rows // grid.height] + rows % grid.height + rank_in_row * grid.step
    late = slots[slots != packed]
    report_padding(late, "an entry comes after padding in its row", findings, stored.slot_in("indices"))

    is_unused = np.ones(grid.slots, bool)
    is_unused[slots] = False
    is_padding = stored.indices == PADDING_INDEX
    if len(lost := np.flatnonzero(is_unused & ~is_padding)):
        rule = Rule.INVALID_PADDING if stored.lengths is None else Rule.INVALID_ROW_LENGTH
        message = "a slot past the end of its row holds an index other than -1"
        findings.error(rule, message, first_places(lost, stored.slot_in("indices")), len(lost))
    filled = np.flatnonzero(is_unused & is_padding & is_not_fill(stored.values))
    report_padding(filled, "a padding slot holds a value other than 0", findings, stored.slot_in("values"))
