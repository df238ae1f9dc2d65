"""Gather the parts of a scan into whole arrays. The threads copy each part to its place while it is still in cache.

Indices that ascend are outlined and not copied. So input by rows touches no array of row indices, and input by columns
none of column indices.
"""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.context import Context
from spio_cli.matrix.band import Band, Triplets
from spio_cli.matrix.sorting import row_sort
from spio_cli.matrix.sorting.order import Order
from spio_cli.matrix.sorting.outline import Outline
from spio_cli.matrix.values import promoted
from spio_cli.native.threads import ALONE

Watcher: TypeAlias = Callable[[Band | None], None]
"""Gets each part once it is in its place: as a band, if it is sorted by rows and has no position twice."""


class Collected(NamedTuple):
    """Entries in the order in which they came: as a band, if that was by rows or by columns."""

    entries: Band | Triplets
    by_columns: bool = False  # the band is one of the transpose
    room: tuple[Array, Array] | None = None  # longer arrays that start with the band's indices and values
    is_own: bool = False  # nothing else holds the arrays

    def triplets(self) -> Triplets:
        return self.entries.triplets().transposed() if self.by_columns else self.entries.triplets()


class _Placed(NamedTuple):
    """Where a part went, and the outlines that stand in for its indices."""

    span: slice
    rows: Outline | None
    cols: Outline | None
    for_watcher: Band | None


class Collector:
    """A lone part is kept as it is. `expected` entries are reserved, which costs nothing until they come."""

    def __init__(
        self, expected: int, context: Context, *, outlines: bool = True, watcher: Watcher | None = None
    ) -> None:
        self._expected = expected
        self._context = context
        self._outlines = outlines
        self._watcher = watcher
        self._lone: Band | Triplets | None = None
        self._arrays: Triplets | None = None
        self._placed: list[_Placed] = []
        self._placing = deque[Callable[[], _Placed]]()
        self.nnz = 0

    def add(self, part: Band | Triplets, order: Order | None = None) -> None:
        """`part` has at least one entry."""
        if not self.nnz:
            self._lone = part
        else:
            if self._lone is not None:
                self._place(self._lone, None, start=0)
                self._lone = None
            self._place(part, order, start=self.nnz)
        self.nnz += part.nnz

    def take(self) -> Collected | None:
        """Everything so far, which the collector then forgets."""
        collected = None
        if self._arrays is not None:
            self._wait()
            collected = self._of_arrays(self._arrays)
        elif self._lone is not None:
            collected = self._of_lone(self._lone)
        self._lone = None
        self._arrays = None
        self._placed = []
        self.nnz = 0
        return collected

    def _of_lone(self, part: Band | Triplets) -> Collected:
        if isinstance(part, Triplets) and self._outlines:
            if rows := Outline.of(part.rows):
                return Collected(rows.band(part.cols, part.values))
            if cols := Outline.of(part.cols):
                return Collected(cols.band(part.rows, part.values), by_columns=True)
        return Collected(part)

    def _of_arrays(self, arrays: Triplets) -> Collected:
        rows = Outline.joined([placed.rows for placed in self._placed])
        cols = None if rows else Outline.joined([placed.cols for placed in self._placed])

        def fill_in(first: int, last: int) -> None:
            for placed in self._placed[first:last]:
                if placed.rows and not rows:
                    arrays.rows[placed.span] = placed.rows.expanded()
                if placed.cols and not cols:
                    arrays.cols[placed.span] = placed.cols.expanded()

        self._context.threads.split(fill_in, len(self._placed), work=self.nnz)
        entries = arrays.select(slice(self.nnz))
        if rows:
            return Collected(rows.band(entries.cols, entries.values), room=(arrays.cols, arrays.values))
        if cols:
            return Collected(
                cols.band(entries.rows, entries.values), by_columns=True, room=(arrays.rows, arrays.values)
            )
        return Collected(entries, is_own=True)

    def _place(self, part: Band | Triplets, order: Order | None, start: int) -> None:
        if not self._outlines:
            part = part.triplets()
        arrays = self._with_room(part, start)
        part = part._replace(values=promoted(part.values, arrays.values.dtype, self._context.findings))
        span = slice(start, start + part.nnz)
        copy = partial(self._copy, part, order, arrays, span)
        self._placing.append(self._context.threads.start(copy, work=part.nnz))
        self._wait(most_left=min(self._context.threads.count, self._context.budget.chunks_in_flight))

    def _copy(self, part: Band | Triplets, order: Order | None, arrays: Triplets, span: slice) -> _Placed:
        arrays.values[span] = part.values
        rows: Outline | None
        if isinstance(part, Band):
            rows, cols = Outline.of_rows(part), None
            arrays.cols[span] = part.indices
        else:
            rows, cols = _outlines(part, order) if self._outlines else (None, None)
            if rows is None:
                arrays.rows[span] = part.rows
            if cols is None or self._watcher:
                arrays.cols[span] = part.cols
        if not (self._watcher and rows):
            return _Placed(span, rows, cols, for_watcher=None)
        band = rows.band(arrays.cols[span], arrays.values[span])
        is_canonical = (order and not order.by_columns) or row_sort.is_canonical(band, ALONE)
        return _Placed(span, rows, cols, for_watcher=band if is_canonical else None)

    def _wait(self, most_left: int = 0) -> None:
        while len(self._placing) > most_left:
            placed = self._placing.popleft()()
            self._placed.append(placed)
            if self._watcher:
                self._watcher(placed.for_watcher)

    def _with_room(self, part: Band | Triplets, start: int) -> Triplets:
        """The arrays, made anew if they are too short or too narrow for the part."""
        indices = (part.indices, part.indices) if isinstance(part, Band) else (part.rows, part.cols)
        dtypes = [array.dtype for array in (*indices, part.values)]
        end = start + part.nnz
        held = self._arrays
        if held is not None:
            dtypes = [np.promote_types(array.dtype, dtype) for array, dtype in zip(held, dtypes, strict=True)]
            if end <= held.nnz and dtypes == [array.dtype for array in held]:
                return held
        self._wait()
        size = self._expected if end <= self._expected else 2 * end
        self._arrays = arrays = Triplets(*(np.empty(size, dtype) for dtype in dtypes))
        if held is not None:
            arrays.rows[:start] = held.rows[:start]
            arrays.cols[:start] = held.cols[:start]
            arrays.values[:start] = promoted(held.values[:start], arrays.values.dtype, self._context.findings)
        return arrays


def _outlines(part: Triplets, order: Order | None) -> tuple[Outline | None, Outline | None]:
    """Those of its rows and of its columns."""
    rows = order.outline if order and not order.by_columns else Outline.of(part.rows)
    cols = order.outline if order and order.by_columns else Outline.of(part.cols)
    return rows, cols
