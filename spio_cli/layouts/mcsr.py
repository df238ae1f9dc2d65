"""Modified CSR: the diagonal is `values[:rows]`, and the pointers cover the other entries, which follow it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, RequestError
from spio_cli.core.rules import Rule
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.compressed import scan_compressed
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types, shifted
from spio_cli.layouts.shared.scanning import Entries, Reading, in_array, stretches, through
from spio_cli.layouts.shared.validation import require_size
from spio_cli.matrix.band import Triplets, index_dtype
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.values import is_not_fill


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Mcsr(Layout):
    name = "mcsr"
    pointers: Array
    indices: Array
    values: Array


def plan(matrix: Matrix, types: Types) -> Plan:
    rows, cols = matrix.shape
    base = types.base
    if rows != cols:
        raise RequestError(f"MCSR holds square matrices, and this one is {rows:,} × {cols:,}", hint="use --format csr")
    missing = rows - sum(int(np.count_nonzero(band.on_diagonal())) for band in matrix.bands())
    slots = matrix.nnz + missing
    index = types.index_for(matrix.shape, cols)
    pointer = types.pointer_for(matrix.shape, slots + base)

    def pieces() -> Iterator[Piece]:
        band = matrix.whole()
        on_diagonal = band.on_diagonal()
        diagonal = np.zeros(rows, matrix.dtype)
        diagonal[band.indices[on_diagonal]] = band.values[on_diagonal]
        others = band.select(~on_diagonal)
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
    cautions = {"diagonal_filled": message} if missing else {}
    return Plan("mcsr", matrix.shape, base, matrix.nnz, arrays, pieces, cautions=cautions)


def scan(mcsr: Mcsr, reading: Reading) -> Iterator[Entries]:
    rows, cols = mcsr.shape
    if rows != cols or len(mcsr.indices) < rows:
        raise InputError("an MCSR matrix must be square and store its whole diagonal", rule=Rule.INVALID_HEADER)
    require_size("values", mcsr.values, len(mcsr.indices))
    for start, stop in stretches(rows, reading.limit):
        values = mcsr.values[start:stop]
        kept = np.flatnonzero(is_not_fill(values))
        diagonal = (kept + start).astype(index_dtype(rows))
        yield Entries(Triplets(diagonal, diagonal, values[kept]), through(kept, in_array("values", start)))
    for band, start in scan_compressed(
        mcsr.pointers, mcsr.indices, mcsr.values, reading, shape=mcsr.shape, base=mcsr.base, skipped=rows
    ):
        yield Entries(band, in_array("values", start))
