"""Pointers and indices, as CSR, CSC, BSR, BSC and MCSR all have them."""

from collections.abc import Iterator

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types, shifted
from spio_cli.layouts.shared.scanning import Reading, in_array, stretches
from spio_cli.layouts.shared.validation import check_order, checked_indices, checked_offsets, require_size
from spio_cli.matrix import derive
from spio_cli.matrix.band import Band, Shape, cut
from spio_cli.matrix.matrix import Matrix


def plan_compressed(layout: str, matrix: Matrix, types: Types, *, by_columns: bool) -> Plan:
    majors, minors = matrix.shape[::-1] if by_columns else matrix.shape
    base = types.base
    index = types.index_for(matrix.shape, minors)
    pointer = types.pointer_for(matrix.shape, matrix.nnz + base)
    matrix.context.budget.require_extent(majors, matrix.nnz, "columns" if by_columns else "rows")

    def pieces() -> Iterator[Piece]:
        by_majors = derive.transpose_of(matrix) if by_columns else matrix
        done = 0
        yield Piece("pointers", 0, np.full(1, base, pointer))
        for band in by_majors.covering_bands():
            yield Piece("pointers", band.first_row + 1, shifted(band.pointers[1:], done + base, pointer))
            yield Piece("indices", done, shifted(band.indices, base, index))
            yield Piece("values", done, band.values)
            done += band.nnz

    arrays = {
        "pointers": ArraySpec(pointer, majors + 1),
        "indices": ArraySpec(index, matrix.nnz),
        "values": ArraySpec(types.value, matrix.nnz),
    }
    return Plan(layout, matrix.shape, base, matrix.nnz, arrays, pieces)


def scan_compressed(
    pointers: Array,
    indices: Array,
    values: Array,
    reading: Reading,
    *,
    shape: Shape,
    base: int,
    block_counts: Shape | None = None,
    skipped: int = 0,
) -> Iterator[tuple[Band, int]]:
    """Validated bands, each with the position of its first index. The first `skipped` indices belong to no row.

    With `block_counts` (down and across), the rows and indices count blocks, and each index has a block of values.
    """
    majors, minors = block_counts or shape
    findings = reading.findings
    count = len(indices)
    values_each = max(len(values) // max(count, 1), 1)
    limit = max(reading.limit // values_each, 1)
    require_size("pointers", pointers, majors + 1)
    _check_end(pointers, 0, skipped + base, "start", findings)
    _check_end(pointers, majors, count + base, "end", findings)
    reached = skipped
    for first, last in stretches(majors, limit):
        offsets = checked_offsets("pointers", pointers[first : last + 1], first, base, reached, count, findings)
        reached = int(offsets[-1])
        for low, high in cut(offsets, limit):
            start = int(offsets[low])
            stop = int(offsets[high])
            locate = in_array("indices", start)
            band = Band(
                first_row=first + low,
                pointers=shifted(offsets[low : high + 1], -start, offsets.dtype),
                indices=checked_indices(indices[start:stop], base, minors, shape, findings, locate),
                values=values[start * values_each : stop * values_each],
            )
            check_order(band.pointers, band.indices, findings, locate, blocks=block_counts is not None)
            yield band, start


def _check_end(pointers: Array, position: int, expected: int, verb: str, findings: Findings) -> None:
    found = int(pointers[position : position + 1][0])
    if found != expected:
        message = f"the pointers {verb} at {found:,}, but must {verb} at {expected:,}"
        findings.fail(Rule.INVALID_OFFSET_PTR, message, [in_array("pointers")(position)])
