"""COO: a row, a column and a value for each entry, sorted by row and then by column."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.options import LayoutOptions
from spio_cli.layouts.row_bands import RowBands
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types, shifted
from spio_cli.layouts.shared.reading import (
    INVALID,
    Entries,
    Locate,
    Reading,
    checked_indices,
    in_array,
    report_unsorted,
    require_size,
    windows,
)
from spio_cli.matrix.band import Triplets


@dataclass(frozen=True, kw_only=True, eq=False)
class Coo(Layout):
    name = "coo"
    rows: Array
    cols: Array
    values: Array


def plan(matrix: RowBands, options: LayoutOptions, types: Types) -> Plan:
    index = types.index_for(matrix.shape, max(matrix.shape))

    def pieces() -> Iterator[Piece]:
        done = 0
        for band in matrix.bands():
            yield Piece("rows", done, shifted(band.entry_rows(), types.base, index))
            yield Piece("cols", done, shifted(band.indices, types.base, index))
            yield Piece("values", done, band.values)
            done += band.nnz

    indices = ArraySpec(index, matrix.nnz)
    arrays = {"rows": indices, "cols": indices, "values": ArraySpec(types.value, matrix.nnz)}
    return Plan("coo", matrix.shape, types.base, matrix.nnz, {}, arrays, pieces)


def scan(coo: Coo, reading: Reading, prefix: str = "") -> Iterator[Entries]:
    require_size(f"{prefix}rows", coo.rows, len(coo.values))
    require_size(f"{prefix}cols", coo.cols, len(coo.values))

    def read(start: int, stop: int) -> list[tuple[Array, Locate]]:
        return [(getattr(coo, name)[start:stop], in_array(prefix + name, start)) for name in ("rows", "cols")]

    return scan_coordinates(coo, coo.values, f"{prefix}values", read, reading)


def scan_coordinates(
    layout: Layout,
    values: Array,
    values_name: str,
    read: Callable[[int, int], list[tuple[Array, Locate]]],
    reading: Reading,
) -> Iterator[Entries]:
    """`read(start, stop)` gives those entries' stored rows and stored columns, each with its places."""
    findings, previous = reading.findings, (0, 0)
    for start, stop in windows(len(values), reading.limit):
        stored = read(start, stop)
        rows, cols = (
            checked_indices(indices, layout.base, extent, layout.shape, findings, locate)
            for (indices, locate), extent in zip(stored, layout.shape, strict=True)
        )
        if findings.thorough:
            down, right = np.diff(rows, prepend=previous[0]), np.diff(cols, prepend=previous[1])
            descends = ((down < 0) | ((down == 0) & (right < 0))) & (rows != INVALID) & (cols != INVALID)
            report_unsorted(np.flatnonzero(descends), findings, stored[0][1])
            previous = (rows[-1], cols[-1])
        yield Entries(Triplets(rows, cols, values[start:stop]), in_array(values_name, start))
