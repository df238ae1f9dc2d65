"""CSR times a table. A row's sums over a panel of the columns stay in registers, while it adds up rows of X.

The rows are in chunks between `cuts`, and each thread takes the next that no other has claimed.
"""

from typing import Any

from spio_cli.compute.cpu.lane_kernels import (
    ALPHA,
    BETA,
    ZERO,
    added,
    claimed,
    finish,
    load_first,
    moved,
    multiply_add,
    scratch,
    spread,
    store_first,
)
from spio_cli.native.jit import Pointer, Scalar, inlined, kernel, prefetch_for_read, prefetch_for_write

_TILE = 32  # rows that are turned together between the two orders
_MATRIX_AHEAD = 128
_LINES_AHEAD = 64  # of X, which are on their way at any time
_LEAST_AHEAD = 8
_Y_LINES_AHEAD = 32


@kernel
def to_rows(first: int, last: int, height: int, left: int, width: int, x: Pointer, panel: Pointer) -> None:
    """`width` columns of an X that is stored by columns, from `left` on, as rows."""
    for top in range(first, last, _TILE):
        for column in range(width):
            for row in range(top, min(top + _TILE, last)):
                panel[row * width + column] = x[(left + column) * height + row]


def __getattr__(name: str) -> Any:
    """`by_rows_16_8_whole` has panels of 16 columns, and 8 values a cache line. With `part`, the last is narrower."""
    if not name.startswith("by_"):
        raise AttributeError(name)
    _, order, panel_text, line_text, fullness = name.split("_")
    panel = int(panel_text)
    line = int(line_text)
    is_whole = fullness == "whole"
    is_narrow = panel <= 2 * line  # one chain of additions would then leave the processor waiting
    ahead = max(_LINES_AHEAD * line // max(panel, line), _LEAST_AHEAD)
    tile_size = _TILE * panel

    @inlined
    def with_entry(
        sums: Scalar, entry: int, last_entry: int, indices: Pointer, values: Pointer, x: Pointer, pitch: int, width: int
    ) -> Scalar:
        coming = indices[min(entry + ahead, last_entry)] * pitch
        for column in range(0, panel, line):
            prefetch_for_read(x, coming + column)
        prefetch_for_read(x, coming + panel - 1)  # a row seldom starts where a line does
        return multiply_add(sums, load_first(x, indices[entry] * pitch, width, sums), spread(values, entry, panel))

    @inlined
    def row_sums(
        entry: int, stop: int, last_entry: int, indices: Pointer, values: Pointer, x: Pointer, pitch: int, width: int,
        zeros: Scalar,
    ) -> Scalar:  # fmt: skip
        prefetch_for_read(values, entry + _MATRIX_AHEAD)
        sums = zeros
        if is_narrow:
            other_sums = zeros
            while entry + 1 < stop:
                prefetch_for_read(values, entry + _MATRIX_AHEAD)
                sums = with_entry(sums, entry, last_entry, indices, values, x, pitch, width)
                other_sums = with_entry(other_sums, entry + 1, last_entry, indices, values, x, pitch, width)
                entry += 2
            if entry < stop:
                sums = with_entry(sums, entry, last_entry, indices, values, x, pitch, width)
            return added(sums, other_sums)
        while entry < stop:
            sums = with_entry(sums, entry, last_entry, indices, values, x, pitch, width)
            entry += 1
        return sums

    def by_rows(
        counter: Pointer, chunks: int, cuts: Pointer, pointers: Pointer, indices: Pointer, values: Pointer, base: int,
        columns: int, x: Pointer, y: Pointer, scalars: Pointer,
    ) -> None:  # fmt: skip
        alpha = scalars[ALPHA]
        beta = scalars[BETA]
        is_plain = alpha == 1 and beta == 0
        zeros = spread(scalars, ZERO, panel)
        results = scratch(values, panel)
        last_entry = pointers[cuts[chunks]] - base - 1
        chunk = claimed(counter)
        while chunk < chunks:
            for row in range(cuts[chunk], cuts[chunk + 1]):
                start = pointers[row] - base
                stop = pointers[row + 1] - base
                left = 0
                while left < columns:
                    width = panel if is_whole else min(panel, columns - left)
                    place = row * columns + left
                    for column in range(0, panel, line):
                        prefetch_for_write(y, place + column + _Y_LINES_AHEAD * line)
                    origin = moved(x, left - base * columns)
                    sums = row_sums(start, stop, last_entry, indices, values, origin, columns, width, zeros)
                    if is_plain:
                        store_first(y, place, width, sums)
                    else:
                        store_first(results, 0, panel, sums)
                        for column in range(width):
                            finish(y, place + column, results[column], alpha, beta)
                    left += panel
            chunk = claimed(counter)

    def by_columns(
        counter: Pointer, chunks: int, cuts: Pointer, pointers: Pointer, indices: Pointer, values: Pointer, base: int,
        left: int, columns: int, x: Pointer, y: Pointer, scalars: Pointer,
    ) -> None:  # fmt: skip
        """One panel, which `to_rows` has put into `x`."""
        alpha = scalars[ALPHA]
        beta = scalars[BETA]
        zeros = spread(scalars, ZERO, panel)
        results = scratch(values, tile_size)
        height = cuts[chunks]
        last_entry = pointers[height] - base - 1
        width = panel if is_whole else columns
        origin = moved(x, -base * width)
        chunk = claimed(counter)
        while chunk < chunks:
            for top in range(cuts[chunk], cuts[chunk + 1], _TILE):
                count = min(_TILE, cuts[chunk + 1] - top)
                for i in range(count):
                    start = pointers[top + i] - base
                    stop = pointers[top + i + 1] - base
                    sums = row_sums(start, stop, last_entry, indices, values, origin, width, width, zeros)
                    store_first(results, i * panel, panel, sums)
                for column in range(width):
                    for i in range(count):
                        finish(y, (left + column) * height + top + i, results[i * panel + column], alpha, beta)
            chunk = claimed(counter)

    function = by_rows if order == "rows" else by_columns
    function.__qualname__ = name
    return kernel(function)
