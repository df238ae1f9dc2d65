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
    if shape[0] > shape[1]:
        del weights["dia"]  # rocsparseio has no room for it
    if "bsr-split" in by_name:
        weights["bsr-split"] = weights.pop("bsr")
    best = by_name[min((n for n in weights if n in by_name), key=lambda n: weights[n] * (by_name[n].bytes or 0))]
    if best.name == "csr":
        return _advice(best, "every regular layout would read too much more")
    if best.name == "coo":
        return _advice(best, "most rows are empty or nearly so")
    sizes = (format_size(cost.bytes or 0) for cost in (best, by_name["csr"]))
    return _advice(best, "it reads {} in regular strides, against CSR's {}".format(*sizes))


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
    return Advice(cost.name, cost.layout, cost.options, reason)
