"""COO: a row, a column and a value for each entry, sorted by row and then by column."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from spio_cli.core.arrays import Array
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.coordinates import StoredIndices, scan_coordinates
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types, shifted
from spio_cli.layouts.shared.scanning import Entries, Reading, in_array
from spio_cli.layouts.shared.validation import require_size
from spio_cli.matrix.matrix import Matrix


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Coo(Layout):
    name = "coo"
    rows: Array
    cols: Array
    values: Array

    def _in_scipy(self, sparse: Any) -> Any:
        return sparse.coo_array((self.values, (self._from_zero(self.rows), self._from_zero(self.cols))), self.shape)


def plan(matrix: Matrix, types: Types) -> Plan:
    index = types.index_for(matrix.shape, max(matrix.shape))

    def pieces() -> Iterator[Piece]:
        done = 0
        for band in matrix.bands():
            yield Piece("rows", done, shifted(band.entry_rows(), types.base, index))
            yield Piece("cols", done, shifted(band.indices, types.base, index))
            yield Piece("values", done, band.values)
            done += band.nnz

    arrays = {
        "rows": ArraySpec(index, matrix.nnz),
        "cols": ArraySpec(index, matrix.nnz),
        "values": ArraySpec(types.value, matrix.nnz),
    }
    return Plan("coo", matrix.shape, types.base, matrix.nnz, arrays, pieces)


def scan(coo: Coo, reading: Reading, prefix: str = "") -> Iterator[Entries]:
    """`prefix` starts the arrays' names, where this is half of a HYB."""
    require_size(f"{prefix}rows", coo.rows, len(coo.values))
    require_size(f"{prefix}cols", coo.cols, len(coo.values))

    def read(start: int, stop: int) -> tuple[StoredIndices, StoredIndices]:
        rows = StoredIndices(coo.rows[start:stop], in_array(f"{prefix}rows", start))
        cols = StoredIndices(coo.cols[start:stop], in_array(f"{prefix}cols", start))
        return rows, cols

    return scan_coordinates(coo, coo.values, f"{prefix}values", read, reading)
