"""hypre's rule for a repeated position: in a rank's own rows, the later entry replaces the earlier one."""

from collections.abc import Iterable, Iterator

import numpy as np

from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.context import Context
from spio_cli.core.errors import RequestError
from spio_cli.layouts.shared.scanning import Entries, through
from spio_cli.matrix.band import Triplets

_COLUMN_BITS = 31
_ENTRY_BYTES = 96  # an entry, its key and its place in the order, with room for the assembled matrix


def last_of_each(parts: Iterable[Entries], own_rows: range, context: Context) -> Iterator[Entries]:
    """One rank's entries, less those that are replaced.

    They are judged as many at a time as fit in memory. If that is not all, the rows must ascend, as hypre writes them.
    """
    held: list[Entries] = []
    count = 0
    open_row = own_rows.start  # the rows before this one have been passed on
    for part in parts:
        rows = part.data.triplets().rows
        if open_row > own_rows.start and ((rows >= own_rows.start) & (rows < open_row)).any():
            message = "this rank's rows are out of order, and too many to look for repeated entries in memory"
            raise RequestError(message, hint="raise --memory-limit, or sort the lines by row")
        held.append(part)
        count += len(rows)
        if count > context.budget.capacity(_ENTRY_BYTES) and len(rows):
            open_row = max(open_row, min(int(rows[-1]), own_rows.stop))
            settled = _settled(held, own_rows, context)
            waits = [(own.data.triplets().rows >= open_row) & _is_own(own.data.triplets(), own_rows) for own in settled]
            yield from (_selected(own, ~mask) for own, mask in zip(settled, waits, strict=True))
            held = [_selected(own, mask) for own, mask in zip(settled, waits, strict=True) if mask.any()]
            count = 0
    yield from _settled(held, own_rows, context)


def _is_own(entries: Triplets, own_rows: range) -> Array:
    return (entries.rows >= own_rows.start) & (entries.rows < own_rows.stop)


def _selected(part: Entries, keep: Array) -> Entries:
    if keep.all():
        return part
    kept = np.flatnonzero(keep)
    return Entries(part.data.triplets().select(kept), through(kept, part.locate))


def _may_repeat(parts: list[Triplets], context: Context) -> bool:
    """A quick look, in which two positions of a huge matrix may share a key.

    Each part is sorted on its own. Across parts, only the rows that they may have in common are compared.
    """
    least_rows = np.array([*(part.rows.min() for part in parts), limits.DIMENSION])
    greatest_rows = np.array([-1, *(part.rows.max() for part in parts)])
    least_after = np.minimum.accumulate(least_rows[::-1])[::-1][1:]
    greatest_before = np.maximum.accumulate(greatest_rows)

    def shared_keys(number: int) -> Array | None:
        """None if the part itself has a repeat."""
        rows, cols, _ = parts[number]
        keys = (rows.astype(np.int64) << _COLUMN_BITS) + cols
        shared = keys[(rows <= greatest_before[number]) | (rows >= least_after[number])]
        return None if _has_repeats(keys) else shared

    found = list(context.in_order(shared_keys, range(len(parts))))
    shared = [keys for keys in found if keys is not None]
    return len(shared) < len(found) or _has_repeats(np.concatenate(shared))


def _has_repeats(keys: Array) -> bool:
    """It may sort them."""
    if (keys[1:] > keys[:-1]).all():
        return False
    keys.sort()
    return bool((keys[1:] == keys[:-1]).any())


def _settled(parts: list[Entries], own_rows: range, context: Context) -> list[Entries]:
    parts = [part for part in parts if part.data.nnz]
    pieces = [part.data.triplets() for part in parts]
    if not pieces or not _may_repeat(pieces, context):
        return parts
    entries = Triplets.joined(pieces)
    order = np.lexsort((entries.cols, entries.rows))  # stable, so that the last of a position stays last
    is_repeated = (np.diff(entries.rows[order]) == 0) & (np.diff(entries.cols[order]) == 0)
    is_replaced = np.zeros(entries.nnz, bool)
    is_replaced[order[:-1][is_repeated]] = True
    keep = ~(is_replaced & _is_own(entries, own_rows))
    masks = np.split(keep, np.cumsum([piece.nnz for piece in pieces[:-1]], dtype=np.int64))
    return [_selected(part, mask) for part, mask in zip(parts, masks, strict=True)]
