"""P A Pᵀ, which is A[p][:, p]. Every symmetry survives."""

from dataclasses import replace

from spio_cli.core.arrays import Array
from spio_cli.core.options.positions import Listing, OrderingMethod
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.selecting import taken
from spio_cli.numerics.bandwidth import bandwidth
from spio_cli.numerics.orderings import by_degree, metis, rcm, shuffled
from spio_cli.transforms.shared.effects import Reordered, Reshaped
from spio_cli.transforms.shared.operands import require_square
from spio_cli.transforms.shared.positions import permutation_in, sides_of

_BYTES_A_ROW = 48  # the order, its inverse, and what finding it takes


def reordered(matrix: Matrix, reorder: OrderingMethod | Listing, seed: int) -> Reshaped:
    require_square(matrix, "--reorder")
    side = matrix.shape[0]
    hint = "--drop-empty both leaves out the rows that are not in use; or raise --memory-limit"
    matrix.context.budget.require(_BYTES_A_ROW * side, f"an order of {side:,} rows", hint)
    part_starts: list[int] = []
    if not isinstance(reorder, OrderingMethod):
        order = permutation_in(reorder, sides_of(matrix)[0], matrix.context)
    elif reorder.parts:
        order, part_starts = metis.partition(matrix, parts=reorder.parts)
    else:
        order = _order(matrix, reorder.name, seed)
    result = taken(matrix, order, order)
    result = replace(result, notes=result.notes._replace(part_starts=tuple(part_starts)))
    return Reshaped(result, Reordered(order, bandwidth(matrix), bandwidth(result)))


def _order(matrix: Matrix, name: str, seed: int) -> Array:
    if name == "random":
        return shuffled.order(matrix.shape[0], seed)
    if name == "nd":
        return metis.nested_dissection(matrix)
    return {"rcm": rcm.order, "degree": by_degree.order}[name](matrix)
