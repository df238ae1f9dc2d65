"""Which layout to store a matrix in for SpMV on a GPU: a model of the bytes that each one moves."""

from dataclasses import dataclass

from spio_cli.analysis.costs import Cost
from spio_cli.analysis.lengths import Lengths
from spio_cli.core.units import format_size


@dataclass(frozen=True)
class Advice:
    name: str  # of the entry among the costs
    layout: str
    options: list[str]
    reason: str
    command: str = ""


def advise(costs: list[Cost], row_lengths: Lengths, shape: tuple[int, int]) -> Advice:
    """`row_lengths` is `lengths.summarise(lengths.count_lengths(matrix))`."""
    by_name = {cost.name: cost for cost in costs if cost.bytes is not None}
    if "csr" not in by_name or (by_name["coo"].bytes or 0) < (by_name["csr"].bytes or 0) // 2:
        return _advice(by_name["coo"], "most rows are empty")
    csr = by_name["csr"].bytes or 0
    candidates = ["bsr", *(["dia"] if shape[0] <= shape[1] else [])]
    if row_lengths.max <= 256:
        candidates += ["hell-32", "hell-reordered"]
    best = min((by_name[name] for name in candidates if name in by_name), key=lambda cost: cost.bytes or 0)
    if (best.bytes or 0) > 1.15 * csr:
        return _advice(by_name["csr"], "the rows are too uneven for a padded layout")
    return _advice(
        best, f"it reads {format_size(best.bytes or 0)} in regular strides, against CSR's {format_size(csr)}"
    )


def _advice(cost: Cost, reason: str) -> Advice:
    return Advice(cost.name, cost.layout, cost.options, reason)
