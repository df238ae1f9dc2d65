"""What each layout would take. The figures come from the plans that `convert` itself would follow."""

from dataclasses import dataclass

from spio_cli.analysis.lengths import count_lengths
from spio_cli.core.arrays import DType
from spio_cli.core.errors import RequestError
from spio_cli.core.options import LayoutOptions, as_arguments
from spio_cli.layouts.row_bands import RowBands
from spio_cli.layouts.shared.plan import plan_layout
from spio_cli.matrix.band import index_dtype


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


def layout_costs(matrix: RowBands, dtype: DType | None = None, block_size: int = 1) -> list[Cost]:
    """`dtype` is what the values would be stored as. BSR gets `block_size`, or 2 if that is 1."""
    dtype, side = matrix.dtype if dtype is None else dtype, max(block_size, 2)
    candidates = {
        "csr": LayoutOptions("csr"),
        "coo": LayoutOptions("coo"),
        "ell": LayoutOptions("ell"),
        "hell-32": LayoutOptions("hell"),
        "hell-64": LayoutOptions("hell", hack_size=64),
        "hell-reordered": LayoutOptions("hell", reorder_rows=True),
        "hyb-auto": LayoutOptions("hyb"),
        "hyb-max": LayoutOptions("hyb", partition="max"),
        "hyb-smallest": LayoutOptions("hyb", ell_width=_smallest_hyb_width(matrix, dtype)),
        "dia": LayoutOptions("dia"),
        "bsr": LayoutOptions("bsr", block=(side, side)),
    }
    if side == 6:  # 36 values leave much of a second warp idle, so a GPU is faster on their quarters
        candidates["bsr-split"] = LayoutOptions("bsr", block=(3, 3))
    return [_cost(matrix, name, options, dtype) for name, options in candidates.items()]


def _cost(matrix: RowBands, name: str, options: LayoutOptions, dtype: DType) -> Cost:
    assert options.layout
    try:
        plan = plan_layout(matrix, options, dtype)
    except RequestError:
        return Cost(name, options.layout, as_arguments(options), {}, dtype.name, None, None)
    return Cost(name, options.layout, as_arguments(options), plan.parameters, dtype.name, plan.nbytes, plan.padding)


def _smallest_hyb_width(matrix: RowBands, dtype: DType) -> int:
    """One more ELL column pays while the COO entries that it takes over would cost more."""
    index, longer = index_dtype(*matrix.shape).itemsize, matrix.shape[0]
    for length, count in count_lengths(matrix).items():
        longer -= count
        if longer * (2 * index + dtype.itemsize) <= matrix.shape[0] * (index + dtype.itemsize):
            return length
    return 0
