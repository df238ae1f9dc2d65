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
    if "csr" not in by_name:
        return _advice(by_name["coo"], "most rows are empty")
    weights = _weights(row_lengths)
    rows, cols = shape
    if rows > cols:
        del weights["dia"]  # rocsparseio has no room for it
    if "bsr-split" in by_name:
        weights["bsr-split"] = weights.pop("bsr")
    weighted_bytes = {name: weight * (by_name[name].bytes or 0) for name, weight in weights.items() if name in by_name}
    best = by_name[min(weighted_bytes, key=weighted_bytes.__getitem__)]
    if best.name == "csr":
        return _advice(best, "every regular layout would read too much more")
    if best.name == "coo":
        return _advice(best, "most rows are empty or nearly so")
    best_size = format_size(best.bytes or 0)
    csr_size = format_size(by_name["csr"].bytes or 0)
    return _advice(best, f"it reads {best_size} in regular strides, against CSR's {csr_size}")


def _weights(rows: Lengths) -> dict[str, float]:
    """What a byte of each layout costs, fitted to an H100 by benchmarks/advice.py. On a tie the first wins."""
    return {
        # Finding where rows end costs little once they are long.
        "csr": 1.0 if rows.mean > 128 else 1.13,
        "coo": 1.0,
        "dia": 1.0,
        "bsr": 1.0,
        "ell": 1.0,
        "hyb-auto": 1.0,
        "hyb-smallest": 1.0,
        "hell-32": 1.05,
        # Sorting parts rows that read the same elements of x. Rows as unequal as a power law's share few anyway.
        "hell-reordered": 1.0 if rows.deviation > 4 * rows.mean else 1.2,
    }


def _advice(cost: Cost, reason: str) -> Advice:
    return Advice(name=cost.name, layout=cost.layout, options=cost.options, reason=reason)
