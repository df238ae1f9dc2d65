"""A row and a column for each entry, as COO and its interleaved form have them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.scanning import Entries, Locate, Reading, in_array, stretches
from spio_cli.layouts.shared.validation import INVALID, checked_indices, report_unsorted
from spio_cli.matrix.band import Triplets


class StoredIndices(NamedTuple):
    indices: Array
    locate: Locate


def scan_coordinates(
    layout: Layout,
    values: Array,
    values_name: str,
    read: Callable[[int, int], tuple[StoredIndices, StoredIndices]],
    reading: Reading,
) -> Iterator[Entries]:
    """`read(start, stop)` gives the rows and the columns of those entries."""
    findings = reading.findings

    def checked(stored: StoredIndices, extent: int) -> Array:
        return checked_indices(stored.indices, layout.base, extent, layout.shape, findings, stored.locate)

    last_row = last_col = 0
    for start, stop in stretches(len(values), reading.limit):
        stored_rows, stored_cols = read(start, stop)
        rows = checked(stored_rows, layout.shape[0])
        cols = checked(stored_cols, layout.shape[1])
        if findings.thorough:
            down = np.diff(rows, prepend=last_row)
            right = np.diff(cols, prepend=last_col)
            descends = (down < 0) | ((down == 0) & (right < 0))
            is_valid = (rows != INVALID) & (cols != INVALID)
            report_unsorted(np.flatnonzero(descends & is_valid), findings, stored_rows.locate)
            last_row = rows[-1]
            last_col = cols[-1]
        yield Entries(Triplets(rows, cols, values[start:stop]), in_array(values_name, start))
