"""CSR: the entries row after row, and a pointer to where each row starts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from spio_cli.core.arrays import Array
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.compressed import plan_compressed, scan_compressed
from spio_cli.layouts.shared.plan import Plan, Types
from spio_cli.layouts.shared.scanning import Entries, Reading, in_array
from spio_cli.layouts.shared.validation import require_size
from spio_cli.matrix.matrix import Matrix


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Csr(Layout):
    """Row r has the `indices` and `values` from `pointers[r]` to `pointers[r + 1]`."""

    name = "csr"
    pointers: Array
    indices: Array
    values: Array

    def _in_scipy(self, sparse: Any) -> Any:
        arrays = (self.values, self._from_zero(self.indices), self._from_zero(self.pointers))
        return sparse.csr_array(arrays, self.shape)


def plan(matrix: Matrix, types: Types) -> Plan:
    return plan_compressed("csr", matrix, types, by_columns=False)


def scan(csr: Csr, reading: Reading) -> Iterator[Entries]:
    require_size("values", csr.values, len(csr.indices))
    for band, start in scan_compressed(csr.pointers, csr.indices, csr.values, reading, shape=csr.shape, base=csr.base):
        yield Entries(band, in_array("values", start))
