"""BSC: the BSR of the transpose."""

from collections.abc import Iterator
from dataclasses import dataclass

from spio_cli.core.arrays import Array
from spio_cli.core.options import LayoutOptions
from spio_cli.layouts import bsr
from spio_cli.layouts.row_bands import RowBands
from spio_cli.layouts.shared.base import Layout, arrays_of
from spio_cli.layouts.shared.blocks import Block
from spio_cli.layouts.shared.plan import Plan, Types
from spio_cli.layouts.shared.reading import Entries, Reading, transposed


@dataclass(frozen=True, kw_only=True, eq=False)
class Bsc(Layout):
    """`shape` counts scalars; pointers and indices count blocks."""

    name = "bsc"
    block_rows: int
    block_cols: int
    order: str = "row"
    pointers: Array
    indices: Array
    values: Array


def plan(matrix: RowBands, options: LayoutOptions, types: Types) -> Plan:
    block = Block.asked(options)
    turned = block.transposed()
    of_transpose = bsr.plan(matrix.transposed(), options._replace(block=turned[:2], order=turned.order), types)
    parameters = {"block_rows": block.rows, "block_cols": block.cols, "order": block.order}
    return of_transpose._replace(layout="bsc", shape=block.padded(matrix.shape), parameters=parameters)


def scan(bsc: Bsc, reading: Reading) -> Iterator[Entries]:
    block = Block(bsc.block_rows, bsc.block_cols, bsc.order)
    block.require_tiling(bsc.shape)
    rows, cols, order = block.transposed()
    turned = bsr.Bsr(
        shape=bsc.shape[::-1], base=bsc.base, block_rows=rows, block_cols=cols, order=order, **arrays_of(bsc)
    )
    return transposed(bsr.scan(turned, reading))
