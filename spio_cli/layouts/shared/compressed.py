"""Pointers and indices, as CSR, CSC, BSR, BSC and MCSR all have them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.findings import Findings
from spio_cli.layouts.row_bands import RowBands
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types, shifted
from spio_cli.layouts.shared.reading import (
    Reading,
    check_order,
    checked_indices,
    first_places,
    in_array,
    require_size,
    windows,
)
from spio_cli.matrix.band import cut


class Run(NamedTuple):
    """Some validated rows (or columns) from `first` on, whose entries are stored at `stored`."""

    first: int
    pointers: Array
    indices: Array
    stored: slice


def plan_compressed(layout: str, matrix: RowBands, types: Types, by_columns: bool) -> Plan:
    majors, minors = matrix.shape[::-1] if by_columns else matrix.shape
    index, pointer = types.index_for(matrix.shape, minors), types.pointer_for(matrix.shape, matrix.nnz + types.base)
    matrix.budget.require_extent(majors, matrix.nnz, "columns" if by_columns else "rows")

    def pieces() -> Iterator[Piece]:
        done = 0
        yield Piece("pointers", 0, np.full(1, types.base, pointer))
        for band in (matrix.transposed() if by_columns else matrix).blocks():
            yield Piece("pointers", band.first_row + 1, shifted(band.pointers[1:], done + types.base, pointer))
            yield Piece("indices", done, shifted(band.indices, types.base, index))
            yield Piece("values", done, band.values)
            done += band.nnz

    arrays = {
        "pointers": ArraySpec(pointer, majors + 1),
        "indices": ArraySpec(index, matrix.nnz),
        "values": ArraySpec(types.value, matrix.nnz),
    }
    return Plan(layout, matrix.shape, types.base, matrix.nnz, {}, arrays, pieces)


def scan_runs(
    pointers: Array,
    indices: Array,
    extents: tuple[int, int],
    shape: tuple[int, int],
    base: int,
    reading: Reading,
    start: int = 0,
    blocks: bool = False,
) -> Iterator[Run]:
    """Validate and cut a structure of `extents[0]` rows, whose entries are `indices[start:]`."""
    majors, minors = extents
    require_size("pointers", pointers, majors + 1)
    findings, count = reading.findings, len(indices)
    for position, expected, verb in ((0, start + base, "start"), (majors, count + base, "end")):
        found = int(pointers[position : position + 1][0])
        if found != expected:
            message = f"the pointers {verb} at {found:,}, but must {verb} at {expected:,}"
            findings.fail("invalid_offset_ptr", message, [in_array("pointers")(position)])
    reached = start
    for first, last in windows(majors, reading.limit):
        offsets = checked_offsets("pointers", pointers[first : last + 1], first, base, reached, count, findings)
        reached = int(offsets[-1])
        for low, high in cut(offsets, reading.limit):
            stored = slice(int(offsets[low]), int(offsets[high]))
            locate = in_array("indices", stored.start)
            run_pointers = shifted(offsets[low : high + 1], -stored.start, offsets.dtype)
            run_indices = checked_indices(indices[stored], base, minors, shape, findings, locate)
            check_order(run_pointers, run_indices, findings, locate, blocks)
            yield Run(first + low, run_pointers, run_indices, stored)


def checked_offsets(
    name: str, stored: Array, first: int, base: int, least: int, most: int, findings: Findings
) -> Array:
    """Offsets as int64 from 0, ascending from `least` to at most `most`: made so, if a thorough reading goes on."""
    offsets = np.subtract(stored, base, dtype=np.int64, casting="unsafe")
    descends = offsets[1:] < offsets[:-1]
    if len(offsets) and (offsets[0] < least or offsets[-1] > most or descends.any()):
        bad = np.flatnonzero((offsets < least) | (offsets > most) | np.append(False, descends))
        message = f"offset {stored[bad[0]]:,} is below the one before it, or beyond the {most:,} stored elements"
        findings.fail("invalid_offset_ptr", message, first_places(bad, in_array(name, first)), len(bad))
        offsets = np.maximum.accumulate(np.clip(offsets, least, most))
    return offsets
