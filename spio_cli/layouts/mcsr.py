"""Modified CSR: the diagonal is `values[:rows]`, and the pointers cover the other entries, which follow it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, RequestError
from spio_cli.core.options import LayoutOptions
from spio_cli.layouts.row_bands import RowBands
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.compressed import scan_runs
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types, shifted
from spio_cli.layouts.shared.reading import Entries, Reading, in_array, require_size, through, windows
from spio_cli.matrix.band import Band, Triplets, index_dtype, is_not_fill


@dataclass(frozen=True, kw_only=True, eq=False)
class Mcsr(Layout):
    name = "mcsr"
    pointers: Array
    indices: Array
    values: Array


def plan(matrix: RowBands, options: LayoutOptions, types: Types) -> Plan:
    (rows, cols), base = matrix.shape, types.base
    if rows != cols:
        raise RequestError(f"MCSR holds square matrices, and this one is {rows:,} × {cols:,}", hint="use --format csr")
    missing = rows - sum(np.count_nonzero(band.indices == band.entry_rows()) for band in matrix.bands())
    slots = matrix.nnz + int(missing)
    index, pointer = types.index_for(matrix.shape, cols), types.pointer_for(matrix.shape, slots + base)

    def pieces() -> Iterator[Piece]:
        band = matrix.whole()
        on_diagonal = band.indices == band.entry_rows()
        diagonal, others = np.zeros(rows, matrix.dtype), band.select(~on_diagonal)
        diagonal[band.indices[on_diagonal]] = band.values[on_diagonal]
        yield Piece("pointers", 0, shifted(others.pointers, rows + base, pointer))
        yield Piece("indices", 0, np.zeros(rows, index))
        yield Piece("indices", rows, shifted(others.indices, base, index))
        yield Piece("values", 0, diagonal)
        yield Piece("values", rows, others.values)

    arrays = {
        "pointers": ArraySpec(pointer, rows + 1),
        "indices": ArraySpec(index, slots),
        "values": ArraySpec(types.value, slots),
    }
    message = f"MCSR has a slot for the whole diagonal; {missing:,} of its {rows:,} are filled with 0"
    warnings = (("diagonal_filled", message),) if missing else ()
    return Plan("mcsr", matrix.shape, base, matrix.nnz, {}, arrays, pieces, warnings)


def scan(mcsr: Mcsr, reading: Reading) -> Iterator[Entries]:
    rows, cols = mcsr.shape
    if rows != cols or len(mcsr.indices) < rows:
        raise InputError("an MCSR matrix must be square and store its whole diagonal", rule="invalid_header")
    require_size("values", mcsr.values, len(mcsr.indices))
    for start, stop in windows(rows, reading.limit):
        values = mcsr.values[start:stop]
        kept = np.flatnonzero(is_not_fill(values))
        diagonal = (kept + start).astype(index_dtype(rows))
        yield Entries(Triplets(diagonal, diagonal, values[kept]), through(kept, in_array("values", start)))
    structure = (mcsr.pointers, mcsr.indices, mcsr.shape, mcsr.shape, mcsr.base)
    for first, pointers, indices, stored in scan_runs(*structure, reading, start=rows):
        yield Entries(Band(first, pointers, indices, mcsr.values[stored]), in_array("values", stored.start))
