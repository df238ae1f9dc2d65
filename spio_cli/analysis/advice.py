"""Which layout to store a matrix in for SpMV on a GPU: a model of the bytes that each one moves."""

from dataclasses import dataclass
from typing import NamedTuple

from spio_cli.analysis.costs import Cost
from spio_cli.analysis.lengths import Lengths
from spio_cli.core.units import format_size

_LONG_ROW = 128
_POWER_LAW_DEVIATION = 4  # of the row lengths, over their mean


@dataclass(frozen=True)
class Advice:
    name: str  # of the entry among the costs
    layout: str
    options: list[str]
    reason: str
    command: str = ""


class _Weight(NamedTuple):
    """What a byte of a layout costs, and why that is more than 1."""

    factor: float = 1.0
    cause: str = ""


def advise(costs: list[Cost], row_lengths: Lengths, shape: tuple[int, int]) -> Advice:
    """`row_lengths` is `lengths.summarise(lengths.count_lengths(matrix))`."""
    by_name = {cost.name: cost for cost in costs if cost.bytes is not None}
    if "csr" not in by_name:
        return _advice(by_name["coo"], "most rows are empty")
    weights = _weights(row_lengths)
    rows, cols = shape
    if rows > cols:
        del weights["dia"]  # rocsparseio has no room for it
    if "bsr" in by_name and "--pad" in by_name["bsr"].options:
        del weights["bsr"]  # it would be another matrix
    field = [by_name[name] for name in weights if name in by_name]
    best = min(field, key=lambda cost: weights[cost.name].factor * _size(cost))
    smallest = min(field, key=_size)
    if _size(smallest) < _size(best):
        reason = _despite_its_size(best, smallest, weights)
    elif best.name == "csr":
        reason = _for_its_size(best, rival=min((cost for cost in field if cost is not best), key=_size))
    else:
        reason = _for_its_size(best, rival=by_name["csr"])
    if rows > cols and "dia" in by_name and _size(by_name["dia"]) < _size(best):
        reason += " (DIA is smaller, but a .rsio file cannot hold a tall one)"
    return _advice(best, reason)


def _weights(rows: Lengths) -> dict[str, _Weight]:
    """Fitted to an H100 by benchmarks/advice.py. On a tie the first wins."""
    # Finding where rows end costs little once they are long.
    csr = _Weight() if rows.mean > _LONG_ROW else _Weight(1.13, "must find where each short row ends")
    # Sorting parts rows that read the same elements of x. Rows as unequal as a power law's share few anyway.
    is_power_law = rows.deviation > _POWER_LAW_DEVIATION * rows.mean
    reordered = _Weight() if is_power_law else _Weight(1.2, "parts rows that read the same elements of x")
    return {
        "csr": csr,
        "coo": _Weight(),
        "dia": _Weight(),
        "bsr": _Weight(),
        "ell": _Weight(),
        "hyb-auto": _Weight(),
        "hyb-smallest": _Weight(),
        "hell-32": _Weight(1.05, "must look up each row's start and length"),
        "hell-reordered": reordered,
    }


def _for_its_size(best: Cost, rival: Cost) -> str:
    own_size = format_size(_size(best))
    rival_size = format_size(_size(rival))
    if own_size == rival_size:
        return f"it has the least to read: {own_size}, about the same as {_title(rival)}"
    return f"it has the least to read: {own_size}, against {rival_size} for {_title(rival)}"


def _despite_its_size(best: Cost, smallest: Cost, weights: dict[str, _Weight]) -> str:
    weight = weights[smallest.name]
    slower = weight.factor / weights[best.name].factor - 1
    larger = _size(best) / _size(smallest) - 1
    excess = f"only {larger:.0%}" if larger >= 0.01 else "under 1%"
    return (
        f"it reads {excess} more than {_title(smallest)}, "
        f"which {weight.cause} and so takes about {slower:.0%} longer a byte"
    )


def _size(cost: Cost) -> int:
    return cost.bytes or 0


def _title(cost: Cost) -> str:
    return "reordered HELL" if cost.name == "hell-reordered" else cost.layout.upper()


def _advice(cost: Cost, reason: str) -> Advice:
    return Advice(name=cost.name, layout=cost.layout, options=cost.options, reason=reason)
