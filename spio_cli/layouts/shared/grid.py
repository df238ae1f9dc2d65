"""The slots that ELL, HYB, HELL and sliced ELL share, and filling them from rows. Padding has the index -1."""

from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.matrix.band import Band, prefix_sums
from spio_cli.native.kernels import Kernels, as_bits
from spio_cli.native.threads import Threads

kernels = Kernels("spio_cli.layouts.shared.grid_kernels")

PADDING_INDEX = -1
_EVERY_ROW = slice(None)
# Rows of an ELL that are filled together, so that both sides stay in cache.
_TILE = 64


class Grid(NamedTuple):
    """Slot k of row i of group g is at `starts[g] + k * step + i`. There are `lanes` rows, padding included."""

    starts: Array
    widths: Array
    height: int
    step: int
    lanes: int
    slots: int

    @classmethod
    def rectangle(cls, lanes: int, width: int) -> "Grid":
        starts = np.arange(0, lanes, _TILE, dtype=np.int64)
        widths = np.full(len(starts), width, np.int64)
        return cls(starts, widths, height=_TILE, step=lanes, lanes=lanes, slots=lanes * width)

    @classmethod
    def sliced(cls, widths: Array, height: int) -> "Grid":
        offsets = prefix_sums(widths) * height
        return cls(offsets[:-1], widths, height=height, step=height, lanes=len(widths) * height, slots=int(offsets[-1]))


def fill(
    band: Band, grid: Grid, threads: Threads, *, base: int, index: DType, chosen: Array | slice = _EVERY_ROW
) -> tuple[Array, Array]:
    """The grid's indices and values, from the band's rows or those `chosen`. What exceeds a width is left out."""
    indices = np.empty(grid.slots, index)
    values = np.empty(grid.slots, band.values.dtype)
    row_starts = band.pointers[:-1][chosen]
    row_ends = band.pointers[1:][chosen]

    def fill_groups(first: int, last: int) -> None:
        kernels.fill(
            row_starts=row_starts,
            row_ends=row_ends,
            indices=band.indices,
            values=as_bits(band.values),
            rows=len(row_starts),
            base=base,
            starts=grid.starts,
            widths=grid.widths,
            height=grid.height,
            step=grid.step,
            lanes=grid.lanes,
            first=first,
            last=last,
            out_indices=indices,
            out_values=as_bits(values),
        )

    threads.split(fill_groups, len(grid.starts), grid.slots)
    return indices, values
