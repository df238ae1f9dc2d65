"""CSC: the CSR of the transpose."""

from collections.abc import Iterator
from dataclasses import dataclass

from spio_cli.core.arrays import Array
from spio_cli.core.options import LayoutOptions
from spio_cli.layouts import csr
from spio_cli.layouts.row_bands import RowBands
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.compressed import plan_compressed
from spio_cli.layouts.shared.plan import Plan, Types
from spio_cli.layouts.shared.reading import Entries, Reading, transposed


@dataclass(frozen=True, kw_only=True, eq=False)
class Csc(Layout):
    name = "csc"
    pointers: Array
    indices: Array
    values: Array


def plan(matrix: RowBands, options: LayoutOptions, types: Types) -> Plan:
    return plan_compressed("csc", matrix, types, by_columns=True)


def scan(csc: Csc, reading: Reading) -> Iterator[Entries]:
    turned = csr.Csr(
        shape=csc.shape[::-1], base=csc.base, pointers=csc.pointers, indices=csc.indices, values=csc.values
    )
    return transposed(csr.scan(turned, reading))
