"""HYB: the first `width` entries of each row as ELL, the overflow as COO."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.core.integers import ceil_div
from spio_cli.layouts import coo, ell
from spio_cli.layouts.shared import grid
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan, Types
from spio_cli.layouts.shared.scanning import Entries, Reading
from spio_cli.matrix.band import Band, Triplets
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.kernels import as_bits
from spio_cli.native.threads import Threads


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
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


def plan(matrix: Matrix, types: Types, *, partition: str | None, ell_width: int | None) -> Plan:
    rows = matrix.shape[0]
    base = types.base
    width = _chosen_width(matrix, partition) if ell_width is None else ell_width
    index = types.index_for(matrix.shape, max(matrix.shape))
    overflow = sum(_count_overflow(band, width) for band in matrix.bands(outline=True))

    def build(band: Band, threads: Threads) -> tuple[list[Piece], Triplets | None]:
        pieces = ell.band_pieces(
            band, threads, rows=rows, pitch=rows, width=width, base=base, index=index, prefix="ell_"
        )
        count = _count_overflow(band, width) if overflow else 0
        return pieces, _overflow(band, width, count=count, base=base, index=index) if count else None

    def pieces(at_once: bool = False) -> Iterator[Piece]:
        if not width:
            for piece in coo.plan(matrix, types).pieces():
                yield piece._replace(array=f"coo_{piece.array}")
            return
        done = 0
        for ell_pieces, entries in ell.pieces_by_band(matrix, width, build, at_once=at_once):
            if entries:
                yield Piece("coo_rows", done, entries.rows)
                yield Piece("coo_cols", done, entries.cols)
                yield Piece("coo_values", done, entries.values)
                done += entries.nnz
            yield from ell_pieces

    arrays = {
        "coo_rows": ArraySpec(index, overflow),
        "coo_cols": ArraySpec(index, overflow),
        "coo_values": ArraySpec(types.value, overflow),
        "ell_indices": ArraySpec(index, rows * width),
        "ell_values": ArraySpec(types.value, rows * width),
    }
    return Plan(
        "hyb",
        matrix.shape,
        base,
        matrix.nnz,
        arrays,
        pieces,
        parameters={"width": width},
        cautions=_cautions(matrix, width),
        fewest_pieces=partial(pieces, at_once=True),
    )


def _chosen_width(matrix: Matrix, partition: str | None) -> int:
    """As rocSPARSE's csr2hyb chooses it."""
    if partition == "max":
        return matrix.longest_row()
    return ceil_div(matrix.nnz, matrix.shape[0]) if matrix.nnz else 0


def _cautions(matrix: Matrix, width: int) -> dict[str, str]:
    widest = 2 * max(matrix.nnz - 1, 0) // max(matrix.shape[0], 1) + 1
    if width <= widest:
        return {}
    return {"wide_hyb": f"the ELL width is {width:,}; rocSPARSE's own csr2hyb would refuse one above {widest:,}"}


def _count_overflow(band: Band, width: int) -> int:
    return int(np.maximum(band.lengths() - width, 0).sum())


def _overflow(band: Band, width: int, *, count: int, base: int, index: DType) -> Triplets:
    entries = Triplets(np.empty(count, index), np.empty(count, index), np.empty(count, band.values.dtype))
    grid.kernels.copy_overflow(
        pointers=band.pointers,
        indices=band.indices,
        values=as_bits(band.values),
        rows=band.height,
        width=width,
        first_row=band.first_row,
        base=base,
        out_rows=entries.rows,
        out_cols=entries.cols,
        out_values=as_bits(entries.values),
    )
    return entries


def scan(hyb: Hyb, reading: Reading) -> Iterator[Entries]:
    ell_half = ell.Ell(shape=hyb.shape, base=hyb.base, width=hyb.width, indices=hyb.ell_indices, values=hyb.ell_values)
    yield from ell.scan(ell_half, reading, prefix="ell_")
    coo_base = hyb.base if hyb.coo_base is None else hyb.coo_base
    coo_half = coo.Coo(shape=hyb.shape, base=coo_base, rows=hyb.coo_rows, cols=hyb.coo_cols, values=hyb.coo_values)
    yield from coo.scan(coo_half, reading, prefix="coo_")
