"""The algorithm "swept", for columns so scattered that each entry would miss the cache.

Rows are cut into panels, whose sums stay in the second cache. A panel's entries are sorted by column, so that it reads
x from left to right. Columns are cut into stripes, so that 16 bits name one. A panel's part of a stripe is a tile.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from spio_cli.compute.contract import Repacking, Unsuited
from spio_cli.compute.cpu.packed_codes import STRIPE_BITS
from spio_cli.compute.cpu.repacked import worthwhile_form
from spio_cli.compute.cpu.sharing import Binding, Schedule, Spans, balanced, scalars
from spio_cli.compute.narrowing import Narrowed
from spio_cli.core.arrays import Array
from spio_cli.core.integers import ceil_div
from spio_cli.matrix.band import prefix_sums
from spio_cli.native.kernels import Kernels, as_bits
from spio_cli.native.threads import Threads

kernels = Kernels("spio_cli.compute.cpu.swept_kernels")

_PANEL_BYTES = 1 << 18
_FREE_TILES = 1 << 16  # that are accepted however few entries there are
_ENTRIES_A_BUCKET = 8


class _Tiles(NamedTuple):
    starts: Array
    places: Array
    values: Array  # as `narrow_value` takes them


def sweep(task: Binding) -> Schedule:
    csr = task.matrix
    height = _PANEL_BYTES // csr.values.itemsize
    tops = [np.arange(first, last, height) for first, last in balanced(csr.pointers, task)]
    panel_rows = np.append(np.concatenate(tops), csr.shape[0])
    spans = list(pairwise(prefix_sums(np.array([len(each) for each in tops])).tolist()))
    stripes = ceil_div(csr.shape[1], 1 << STRIPE_BITS)
    if len(panel_rows) * stripes > max(task.nnz, _FREE_TILES):
        raise Unsuited("it would have more tiles than entries")
    values = worthwhile_form(csr.values)
    tiles = _sort(csr, values, panel_rows, spans, stripes)
    calls = [
        kernels.multiply.bound(
            first=first,
            last=last,
            stripes=stripes,
            panel_rows=panel_rows,
            tile_starts=tiles.starts,
            places=tiles.places,
            values=tiles.values,
            table=values.table,
            sums=np.empty(height, csr.values.dtype),
            x=task.x,
            y=task.y,
            scalars=scalars(task),
        )
        for first, last in spans
    ]
    matrix_bytes = sum(array.nbytes for array in (*tiles, values.table))
    return Schedule([calls], Repacking(matrix_bytes, padding=0, narrowed=values.form))


def _sort(csr: Any, values: Narrowed, panel_rows: Array, spans: Spans, stripes: int) -> _Tiles:
    tiles = _Tiles(
        starts=np.zeros((len(panel_rows) - 1) * stripes + 1, np.int64),
        places=np.empty(2 * len(csr.indices), np.uint16),
        values=np.empty(0, np.int8) if values.is_constant else np.empty_like(values.stored),
    )

    def sort(first: int, last: int) -> None:
        for panel in range(first, last):
            first_row, last_row = panel_rows[panel : panel + 2]
            entries = int(csr.pointers[last_row] - csr.pointers[first_row])
            # Buckets of a few entries are near enough to a full sort, and keep its cost in step with the entries.
            columns_a_bucket = _ENTRIES_A_BUCKET * csr.shape[1] // max(entries, 1)
            shift = min(columns_a_bucket.bit_length(), STRIPE_BITS)
            cursors = np.zeros(stripes << (STRIPE_BITS - shift), np.int64)
            kernels.sort_panel(
                first_row=first_row,
                last_row=last_row,
                pointers=csr.pointers,
                indices=csr.indices,
                base=csr.base,
                has_values=not values.is_constant,
                values=as_bits(values.stored),
                shift=shift,
                buckets=len(cursors),
                cursors=cursors,
                places=tiles.places,
                sorted_values=as_bits(tiles.values),
            )
            tiles.starts[1:].reshape(-1, stripes)[panel] = cursors.reshape(stripes, -1)[:, -1]

    Threads(len(spans)).run(sort, spans)
    return tiles
