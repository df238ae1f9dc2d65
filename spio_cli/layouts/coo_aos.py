"""COO as an array of structures: one index array that holds row and column in turn."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.coordinates import StoredIndices, scan_coordinates
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types, shifted
from spio_cli.layouts.shared.scanning import Entries, Reading, in_array
from spio_cli.layouts.shared.validation import require_size
from spio_cli.matrix.matrix import Matrix


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CooAos(Layout):
    name = "coo-aos"
    indices: Array
    values: Array


def plan(matrix: Matrix, types: Types) -> Plan:
    index = types.index_for(matrix.shape, max(matrix.shape))

    def pieces() -> Iterator[Piece]:
        done = 0
        for band in matrix.bands():
            pairs = np.column_stack([band.entry_rows(), band.indices]).ravel()
            yield Piece("indices", 2 * done, shifted(pairs, types.base, index))
            yield Piece("values", done, band.values)
            done += band.nnz

    arrays = {"indices": ArraySpec(index, 2 * matrix.nnz), "values": ArraySpec(types.value, matrix.nnz)}
    return Plan("coo-aos", matrix.shape, types.base, matrix.nnz, arrays, pieces)


def scan(coo: CooAos, reading: Reading) -> Iterator[Entries]:
    require_size("indices", coo.indices, 2 * len(coo.values))

    def read(start: int, stop: int) -> tuple[StoredIndices, StoredIndices]:
        pairs = coo.indices[2 * start : 2 * stop]
        locate = in_array("indices", 2 * start)
        rows = StoredIndices(pairs[0::2], lambda entry: locate(2 * entry))
        cols = StoredIndices(pairs[1::2], lambda entry: locate(2 * entry + 1))
        return rows, cols

    return scan_coordinates(coo, coo.values, "values", read, reading)
