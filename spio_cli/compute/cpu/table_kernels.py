"""CSR times a table. A row's sums over a panel of the columns stay in registers, while it adds up rows of X."""

from typing import Any

from spio_cli.compute.cpu.lane_kernels import (
    ALPHA,
    BETA,
    ZERO,
    finish,
    load_first,
    multiply_add,
    scratch,
    spread,
    store_first,
)
from spio_cli.native.jit import Pointer, Scalar, inlined, kernel, prefetch_for_read

_TILE = 32  # rows that are turned together between the two orders
_MATRIX_AHEAD = 128
_LINES_AHEAD = 64  # of X, which are on their way at any time
_LEAST_AHEAD = 8


@kernel
def to_rows(first: int, last: int, height: int, left: int, width: int, x: Pointer, panel: Pointer) -> None:
    """`width` columns of an X that is stored by columns, from `left` on, as rows."""
    for top in range(first, last, _TILE):
        for column in range(width):
            for row in range(top, min(top + _TILE, last)):
                panel[row * width + column] = x[(left + column) * height + row]


def __getattr__(name: str) -> Any:
    """`by_rows_16_8_whole` has panels of 16 columns, with 8 values a cache line; with `part` they may be narrower."""
    if not name.startswith("by_"):
        raise AttributeError(name)
    _, order, panel_text, line_text, fullness = name.split("_")
    panel = int(panel_text)
    line = int(line_text)
    is_whole = fullness == "whole"
    ahead = max(_LINES_AHEAD * line // max(panel, line), _LEAST_AHEAD)
    tile_size = _TILE * panel

    @inlined
    def row_sums(
        start: int, stop: int, last_entry: int, indices: Pointer, values: Pointer, x: Pointer, origin: int, pitch: int,
        width: int, sums: Scalar,
    ) -> Scalar:  # fmt: skip
        prefetch_for_read(values, start + _MATRIX_AHEAD)
        for entry in range(start, stop):
            coming = origin + indices[min(entry + ahead, last_entry)] * pitch
            for column in range(0, panel, line):
                prefetch_for_read(x, coming + column)
            prefetch_for_read(x, coming + panel - 1)  # a row seldom starts where a line does
            factors = load_first(x, origin + indices[entry] * pitch, width, sums)
            sums = multiply_add(sums, factors, spread(values, entry, panel))
        return sums

    def by_rows(
        first: int, last: int, pointers: Pointer, indices: Pointer, values: Pointer, base: int, columns: int,
        x: Pointer, y: Pointer, scalars: Pointer,
    ) -> None:  # fmt: skip
        alpha = scalars[ALPHA]
        beta = scalars[BETA]
        zeros = spread(scalars, ZERO, panel)
        results = scratch(values, panel)
        last_entry = pointers[last] - base - 1
        for row in range(first, last):
            start = pointers[row] - base
            stop = pointers[row + 1] - base
            for left in range(0, columns, panel):
                width = panel if is_whole else min(panel, columns - left)
                origin = left - base * columns
                sums = row_sums(start, stop, last_entry, indices, values, x, origin, columns, width, zeros)
                if alpha == 1 and beta == 0:
                    store_first(y, row * columns + left, width, sums)
                    continue
                store_first(results, 0, panel, sums)
                for column in range(width):
                    finish(y, row * columns + left + column, results[column], alpha, beta)

    def by_columns(
        first: int, last: int, pointers: Pointer, indices: Pointer, values: Pointer, base: int, height: int, left: int,
        columns: int, x: Pointer, y: Pointer, scalars: Pointer,
    ) -> None:  # fmt: skip
        """One panel, which `to_rows` has put into `x`."""
        alpha = scalars[ALPHA]
        beta = scalars[BETA]
        zeros = spread(scalars, ZERO, panel)
        results = scratch(values, tile_size)
        last_entry = pointers[last] - base - 1
        width = panel if is_whole else columns
        for top in range(first, last, _TILE):
            count = min(_TILE, last - top)
            for i in range(count):
                start = pointers[top + i] - base
                stop = pointers[top + i + 1] - base
                sums = row_sums(start, stop, last_entry, indices, values, x, -base * width, width, width, zeros)
                store_first(results, i * panel, panel, sums)
            for column in range(width):
                for i in range(count):
                    finish(y, (left + column) * height + top + i, results[i * panel + column], alpha, beta)

    function = by_rows if order == "rows" else by_columns
    function.__qualname__ = name
    return kernel(function)
