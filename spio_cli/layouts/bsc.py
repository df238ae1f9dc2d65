"""BSC: the BSR of the transpose."""

from collections.abc import Iterator
from dataclasses import dataclass

from spio_cli.core.arrays import Array
from spio_cli.layouts import bsr
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.blocks import Block
from spio_cli.layouts.shared.plan import Plan, Types
from spio_cli.layouts.shared.scanning import Entries, Reading, swapped
from spio_cli.matrix import derive
from spio_cli.matrix.band import Shape
from spio_cli.matrix.matrix import Matrix


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Bsc(Layout):
    """`shape` counts scalars; pointers and indices count blocks."""

    name = "bsc"
    block_rows: int
    block_cols: int
    order: str = "row"
    pointers: Array
    indices: Array
    values: Array


def plan(matrix: Matrix, types: Types, *, block: Shape, order: str) -> Plan:
    own = Block(*block, order)
    of_transpose = bsr.plan_blocks(derive.transpose_of(matrix), types, own.transposed())
    return of_transpose._replace(layout="bsc", shape=own.padded(matrix.shape), parameters=own.parameters)


def scan(bsc: Bsc, reading: Reading) -> Iterator[Entries]:
    block = Block(bsc.block_rows, bsc.block_cols, bsc.order)
    block.require_tiling(bsc.shape)
    transpose = bsr.Bsr(
        shape=bsc.shape[::-1],
        base=bsc.base,
        **block.transposed().parameters,
        pointers=bsc.pointers,
        indices=bsc.indices,
        values=bsc.values,
    )
    return swapped(bsr.scan(transpose, reading))
