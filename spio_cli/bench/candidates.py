"""The parameters with which each layout is tried."""

from typing import Any

import numpy as np

from spio_cli.assembly.matrix import Matrix
from spio_cli.core.options import LayoutOptions
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.layouts.shared.blocks import Block, total_blocks

_BLOCK_SIDES = (2, 3, 4, 5, 6, 8)
_TYPES = ("dtype", "index_type", "pointer_type", "base")


def candidates(matrix: Matrix, layout: str, given: LayoutOptions, tune: bool) -> list[LayoutOptions]:
    """A parameter that was given is never varied."""
    kept = {name: getattr(given, name) for name in (*_TYPES, *LAYOUTS[layout].options)}
    variants: list[dict[str, Any]] = [{}]
    if layout == "hyb" and given.partition is None and given.ell_width is None:
        variants = [{"partition": "auto"}, {"partition": "max"}]
        variants += [{"ell_width": width} for width in _hyb_widths(matrix)] if tune else []
    elif layout == "hell":
        sizes = [given.hack_size] if given.hack_size else [32, 64, 128] if tune else [32]
        orders = [True] if given.reorder_rows else [False, True] if tune else [False]
        variants = [{"hack_size": size, "reorder_rows": order} for size in sizes for order in orders]
    elif layout == "sell" and given.slice_size is None:
        variants = [{"slice_size": size} for size in ((32, 64, 128) if tune else (32,))]
    elif "block" in kept and given.block is None:
        variants = [{"block": (side, side)} for side in _block_sides(matrix)[: None if tune else 1]]
    dialect = "cusparse" if layout == "bell" else None
    return [LayoutOptions(layout=layout, dialect=dialect, **kept | variant) for variant in variants]


def keywords_of(options: LayoutOptions) -> dict[str, Any]:
    """What is not at its default, as `spio_cli.read` takes it."""
    return {name: value for name, value in options._asdict().items() if value is not None and value is not False}


def _hyb_widths(matrix: Matrix) -> list[int]:
    """A slot is worth its bytes while about three quarters of the rows fill it, so the best width is near there."""
    lengths = matrix.whole().lengths()
    widths = {int(width) for width in np.quantile(lengths, (0.1, 0.25, 0.5, 0.75, 0.9))}
    return sorted(widths - {0, -(-matrix.nnz // len(lengths)), int(lengths.max())})


def _block_sides(matrix: Matrix) -> list[int]:
    """The smallest layout first, and none that is twice its size."""
    sizes = {
        side: total_blocks(matrix, Block(side, side, "row")) * (side * side * matrix.dtype.itemsize + 4)
        for side in _BLOCK_SIDES
    }
    return sorted((side for side in sizes if sizes[side] <= 2 * min(sizes.values())), key=sizes.__getitem__)
