"""What each layout would take. The figures come from the plans that `convert` itself would follow."""

from dataclasses import dataclass, replace

from spio_cli.analysis.lengths import count_lengths
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError
from spio_cli.layouts.dia import plan_diagonals
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.layouts.shared.plan import Types, plan_layout
from spio_cli.matrix.band import index_dtype
from spio_cli.matrix.matrix import Matrix


@dataclass(frozen=True)
class Cost:
    """`bytes` counts the arrays and no file header. The figures are None where `convert` could not plan it either."""

    name: str
    layout: str
    options: list[str]  # for `spio convert`
    parameters: dict[str, int | str]
    dtype: str
    bytes: int | None
    padding: int | None


def layout_costs(matrix: Matrix, *, block_size: int, diagonals: Array) -> list[Cost]:
    """BSR gets `block_size`, or 2 if that is 1. `diagonals` are the occupied ones."""
    side = max(block_size, 2)
    candidates = {
        "csr": LayoutOptions(layout="csr"),
        "coo": LayoutOptions(layout="coo"),
        "ell": LayoutOptions(layout="ell"),
        "hell-32": LayoutOptions(layout="hell"),
        "hell-64": LayoutOptions(layout="hell", hack_size=64),
        "hell-reordered": LayoutOptions(layout="hell", reorder_rows=True),
        "hyb-auto": LayoutOptions(layout="hyb"),
        "hyb-max": LayoutOptions(layout="hyb", partition="max"),
        "hyb-smallest": LayoutOptions(layout="hyb", ell_width=_smallest_hyb_width(matrix)),
        "dia": LayoutOptions(layout="dia"),
        "bsr": LayoutOptions(layout="bsr", block=(side, side), pad=any(length % side for length in matrix.shape)),
    }
    return [_cost(matrix, name, options, diagonals) for name, options in candidates.items()]


def _cost(matrix: Matrix, name: str, options: LayoutOptions, diagonals: Array) -> Cost:
    assert options.layout
    cost = Cost(name, options.layout, options.words(), parameters={}, dtype=matrix.dtype.name, bytes=None, padding=None)
    try:
        if options.layout == "dia":
            plan = plan_diagonals(matrix, Types(matrix.dtype), diagonals)
        else:
            plan = plan_layout(matrix, options)
    except RequestError:
        return cost
    return replace(cost, parameters=dict(plan.parameters), bytes=plan.nbytes, padding=plan.padding)


def _smallest_hyb_width(matrix: Matrix) -> int:
    """One more ELL column pays while the COO entries that it takes over would cost more."""
    rows = matrix.shape[0]
    index_bytes = index_dtype(*matrix.shape).itemsize
    slot_bytes = index_bytes + matrix.dtype.itemsize
    longer_rows = rows
    for length, count in count_lengths(matrix).items():
        longer_rows -= count
        if longer_rows * (index_bytes + slot_bytes) <= rows * slot_bytes:
            return length
    return 0
