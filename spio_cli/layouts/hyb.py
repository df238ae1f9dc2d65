"""HYB: the first `width` entries of each row as ELL, the overflow as COO."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.options import LayoutOptions
from spio_cli.layouts import coo, ell
from spio_cli.layouts.row_bands import RowBands
from spio_cli.layouts.shared import grid
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types
from spio_cli.layouts.shared.reading import Entries, Reading
from spio_cli.native.kernels import as_bits


@dataclass(frozen=True, kw_only=True, eq=False)
class Hyb(Layout):
    """`coo_base` is set only where a file gives the two halves different bases."""

    name = "hyb"
    width: int
    coo_base: int | None = None
    coo_rows: Array
    coo_cols: Array
    coo_values: Array
    ell_indices: Array
    ell_values: Array


def ell_width(matrix: RowBands, options: LayoutOptions) -> int:
    """As rocSPARSE's csr2hyb chooses it."""
    if options.ell_width is not None:
        return options.ell_width
    if options.partition == "max":
        return matrix.longest_row()
    return -(-matrix.nnz // matrix.shape[0]) if matrix.nnz else 0


def plan(matrix: RowBands, options: LayoutOptions, types: Types) -> Plan:
    rows, base, width = matrix.shape[0], types.base, ell_width(matrix, options)
    index = types.index_for(matrix.shape, max(matrix.shape))
    overflow = sum(_overflow(band.lengths(), width) for band in matrix.bands(outline=True))

    def pieces() -> Iterator[Piece]:
        if not width:
            yield from (
                piece._replace(array=f"coo_{piece.array}") for piece in coo.plan(matrix, options, types).pieces()
            )
            return
        done = 0
        for band in ell.row_blocks(matrix, width):
            if count := _overflow(band.lengths(), width):
                out_rows, out_cols, values = (
                    np.empty(count, index),
                    np.empty(count, index),
                    np.empty(count, matrix.dtype),
                )
                source = (band.pointers, band.indices, as_bits(band.values), band.height)
                grid.kernels.copy_overflow(*source, width, band.first_row, base, out_rows, out_cols, as_bits(values))
                for name, array in (("coo_rows", out_rows), ("coo_cols", out_cols), ("coo_values", values)):
                    yield Piece(name, done, array)
                done += count
            yield from ell.band_pieces(band, band.height, rows, width, base, index, "ell_")

    arrays = {
        "coo_rows": ArraySpec(index, overflow),
        "coo_cols": ArraySpec(index, overflow),
        "coo_values": ArraySpec(types.value, overflow),
        "ell_indices": ArraySpec(index, rows * width),
        "ell_values": ArraySpec(types.value, rows * width),
    }
    widest = 2 * max(matrix.nnz - 1, 0) // max(rows, 1) + 1
    message = f"the ELL width is {width:,}; rocSPARSE's own csr2hyb would refuse one above {widest:,}"
    warnings = (("wide_hyb", message),) if width > widest else ()
    return Plan("hyb", matrix.shape, base, matrix.nnz, {"width": width}, arrays, pieces, warnings)


def scan(hyb: Hyb, reading: Reading) -> Iterator[Entries]:
    shape, coo_base = hyb.shape, hyb.base if hyb.coo_base is None else hyb.coo_base
    ell_half = ell.Ell(shape=shape, base=hyb.base, width=hyb.width, indices=hyb.ell_indices, values=hyb.ell_values)
    yield from ell.scan(ell_half, reading, "ell_")
    coo_half = coo.Coo(shape=shape, base=coo_base, rows=hyb.coo_rows, cols=hyb.coo_cols, values=hyb.coo_values)
    yield from coo.scan(coo_half, reading, "coo_")


def _overflow(lengths: Array, width: int) -> int:
    return int(np.maximum(lengths - width, 0).sum())
