"""CSR: the entries row after row, and a pointer to where each row starts."""

from collections.abc import Iterator
from dataclasses import dataclass

from spio_cli.core.arrays import Array
from spio_cli.core.options import LayoutOptions
from spio_cli.layouts.row_bands import RowBands
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.compressed import plan_compressed, scan_runs
from spio_cli.layouts.shared.plan import Plan, Types
from spio_cli.layouts.shared.reading import Entries, Reading, in_array, require_size
from spio_cli.matrix.band import Band


@dataclass(frozen=True, kw_only=True, eq=False)
class Csr(Layout):
    name = "csr"
    pointers: Array
    indices: Array
    values: Array


def plan(matrix: RowBands, options: LayoutOptions, types: Types) -> Plan:
    return plan_compressed("csr", matrix, types, by_columns=False)


def scan(csr: Csr, reading: Reading) -> Iterator[Entries]:
    require_size("values", csr.values, len(csr.indices))
    for first, pointers, indices, stored in scan_runs(
        csr.pointers, csr.indices, csr.shape, csr.shape, csr.base, reading
    ):
        yield Entries(Band(first, pointers, indices, csr.values[stored]), in_array("values", stored.start))
