"""The parameters with which each layout is tried, and whether it is worth building."""

from typing import Any

import numpy as np

from spio_cli.core.context import Context
from spio_cli.core.errors import RequestError
from spio_cli.core.integers import ceil_div
from spio_cli.core.units import format_size
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.registry import LAYOUTS, LayoutOptions
from spio_cli.layouts.shared.blocks import Block, total_blocks
from spio_cli.layouts.shared.plan import Plan, plan_layout, shifted
from spio_cli.matrix.band import Band, index_dtype
from spio_cli.matrix.matrix import Matrix

_TUNED_SIZES = (32, 64, 128)
_SORT_WINDOWS = (512, 2048)
_BLOCK_SIDES = (2, 3, 4, 5, 6, 8)
_TYPES = ("dtype", "index_type", "pointer_type", "base")
# Unless it was asked for by name, a large layout with this many slots an entry is not worth building.
_HOPELESS_SLOTS = 8
_SMALL_BYTES = 1 << 24


def candidates(matrix: Matrix, layout: str, asked: LayoutOptions, tune: bool) -> list[LayoutOptions]:
    """A parameter that was given is never varied."""
    spec = LAYOUTS[layout]
    kept = {name: value for name, value in asked.given.items() if name in _TYPES or spec.takes(name)}
    sizes = _TUNED_SIZES if tune else _TUNED_SIZES[:1]
    variants: list[dict[str, Any]] = [{}]
    if layout == "hyb" and "partition" not in kept and "ell_width" not in kept:
        variants = [{"partition": "auto"}, {"partition": "max"}]
        if tune:
            variants += [{"ell_width": width} for width in _hyb_widths(matrix)]
    elif layout == "hell":
        sizes = (kept["hack_size"],) if "hack_size" in kept else sizes
        variants = [{"hack_size": size} for size in sizes]
        if tune and "reorder_rows" not in kept and "sort_window" not in kept:
            variants += [{"hack_size": size, "reorder_rows": True} for size in sizes]
            variants += [{"hack_size": sizes[0], "sort_window": window} for window in _SORT_WINDOWS]
    elif layout == "sell" and "slice_size" not in kept:
        variants = [{"slice_size": size} for size in sizes]
    elif spec.takes("block") and "block" not in kept:
        sides = _block_sides(matrix)
        variants = [{"block": (side, side)} for side in (sides if tune else sides[:1])]
    dialect = "cusparse" if layout == "bell" else None
    return [LayoutOptions(layout=layout, dialect=dialect, **(kept | variant)) for variant in variants]


def affordable_plan(matrix: Matrix, options: LayoutOptions, *, is_named: bool) -> Plan:
    """Raises RequestError for a layout that is not worth building."""
    options.check()
    plan = plan_layout(matrix, options)
    slots = (plan.padding + plan.nnz) / max(plan.nnz, 1)
    size = f"it would take {format_size(plan.nbytes)}"
    # Half is left for the matrix, the reference and a backend's copy.
    if plan.nbytes > matrix.context.budget.usable // 2:
        raise RequestError(f"{size}, over half of the memory limit")
    if slots > _HOPELESS_SLOTS and plan.nbytes > _SMALL_BYTES and not is_named:
        raise RequestError(f"{size}, at {slots:,.0f} slots an entry")
    return plan


def as_csr(matrix: Matrix) -> Csr:
    """It shares the indices and the values."""
    band = matrix.whole()
    pointers = band.pointers.astype(index_dtype(matrix.nnz, *matrix.shape))
    return Csr(shape=matrix.shape, pointers=pointers, indices=band.indices, values=band.values)


def matrix_of(csr: Csr, context: Context) -> Matrix:
    """For arrays that spio built itself, since nothing is checked."""
    pointers = shifted(csr.pointers, -csr.base, np.dtype(np.int64))
    indices = shifted(csr.indices, -csr.base, index_dtype(*csr.shape))
    band = Band(first_row=0, pointers=pointers, indices=indices, values=csr.values)
    return Matrix.of([band], shape=csr.shape, dtype=csr.dtype, context=context, in_memory=True)


def _hyb_widths(matrix: Matrix) -> list[int]:
    """A slot is worth its bytes while about three quarters of the rows fill it, so the best width is near there."""
    lengths = matrix.whole().lengths()
    widths = {int(width) for width in np.quantile(lengths, (0.1, 0.25, 0.5, 0.75, 0.9))}
    return sorted(widths - {0, ceil_div(matrix.nnz, len(lengths)), int(lengths.max())})


def _block_sides(matrix: Matrix) -> list[int]:
    """The smallest layout first, and none that is twice its size."""
    sizes = {
        side: total_blocks(matrix, Block(side, side, "row")) * (side * side * matrix.dtype.itemsize + 4)
        for side in _BLOCK_SIDES
    }
    return sorted((side for side in sizes if sizes[side] <= 2 * min(sizes.values())), key=sizes.__getitem__)
