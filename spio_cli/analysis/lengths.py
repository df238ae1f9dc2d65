"""How long the rows are. The columns' lengths are the rows' of the transpose."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from spio_cli.layouts.row_bands import RowBands


@dataclass(frozen=True)
class Lengths:
    min: int
    median: float
    mean: float
    max: int
    deviation: float  # of the population
    empty: int
    histogram: list[tuple[int, int, int]]  # (shortest, longest, how many)


def count_lengths(matrix: RowBands) -> dict[int, int]:
    """The number of rows of each length, by ascending length."""
    counts = Counter[int]()
    for band in matrix.bands(outline=True):
        found = np.bincount(band.lengths())
        lengths = np.flatnonzero(found)
        counts.update(dict(zip(lengths.tolist(), found[lengths].tolist(), strict=True)))
    counts[0] += matrix.shape[0] - counts.total()
    return {length: count for length, count in sorted(counts.items()) if count}


def summarise(counts: dict[int, int]) -> Lengths:
    total = sum(counts.values())
    if not total:
        return Lengths(0, 0.0, 0.0, 0, 0.0, 0, [])
    lengths, reached = list(counts), np.cumsum(list(counts.values()))
    middle = [lengths[int(np.searchsorted(reached, rank, "right"))] for rank in ((total - 1) // 2, total // 2)]
    mean = sum(length * count for length, count in counts.items()) / total
    variance = sum((length - mean) ** 2 * count for length, count in counts.items()) / total
    return Lengths(
        lengths[0], sum(middle) / 2, mean, lengths[-1], math.sqrt(variance), counts.get(0, 0), _histogram(counts)
    )


def _histogram(counts: dict[int, int], bins: int = 12) -> list[tuple[int, int, int]]:
    """Even bins; or ones that double, where a few long rows would squeeze all others into the first."""
    low, high = min(counts), max(counts)
    if high - low > 8 * bins and high > 16 * max(low, 1):
        edges = [low, *(1 << bits for bits in range(low.bit_length(), high.bit_length())), high + 1]
    else:
        edges = [*range(low, high + 1, -(-(high - low + 1) // bins)), high + 1]
    totals = [0] * (len(edges) - 1)
    for place, count in zip(np.searchsorted(edges, list(counts), "right").tolist(), counts.values(), strict=True):
        totals[place - 1] += count
    return [(edges[k], edges[k + 1] - 1, total) for k, total in enumerate(totals)]
