"""CSC: the CSR of the transpose."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from spio_cli.core.arrays import Array
from spio_cli.layouts import csr
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.compressed import plan_compressed
from spio_cli.layouts.shared.plan import Plan, Types
from spio_cli.layouts.shared.scanning import Entries, Reading, swapped
from spio_cli.matrix.matrix import Matrix


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Csc(Layout):
    name = "csc"
    pointers: Array
    indices: Array
    values: Array

    def _in_scipy(self, sparse: Any) -> Any:
        arrays = (self.values, self._from_zero(self.indices), self._from_zero(self.pointers))
        return sparse.csc_array(arrays, self.shape)


def plan(matrix: Matrix, types: Types) -> Plan:
    return plan_compressed("csc", matrix, types, by_columns=True)


def scan(csc: Csc, reading: Reading) -> Iterator[Entries]:
    transpose = csr.Csr(
        shape=csc.shape[::-1], base=csc.base, pointers=csc.pointers, indices=csc.indices, values=csc.values
    )
    return swapped(csr.scan(transpose, reading))
