"""How long the rows or the columns are."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.core.integers import ceil_div
from spio_cli.matrix.matrix import Matrix


@dataclass(frozen=True)
class Lengths:
    min: int
    median: float
    mean: float
    max: int
    deviation: float  # of the population
    empty: int
    histogram: list[tuple[int, int, int]]  # (shortest, longest, how many)


def count_lengths(matrix: Matrix) -> dict[int, int]:
    """The number of rows of each length, by ascending length."""
    return tally((band.lengths() for band in matrix.bands(outline=True)), matrix.shape[0])


def tally(parts: Iterable[Array], total: int) -> dict[int, int]:
    """How often each length comes, by ascending length. Those that are missing from the `total` are 0."""
    counts = Counter[int]()
    for part in parts:
        found = np.bincount(part)
        lengths = np.flatnonzero(found)
        counts.update(dict(zip(lengths.tolist(), found[lengths].tolist(), strict=True)))
    counts[0] += total - counts.total()
    return {length: count for length, count in sorted(counts.items()) if count}


def summarise(counts: dict[int, int]) -> Lengths:
    total = sum(counts.values())
    if not total:
        return Lengths(min=0, median=0.0, mean=0.0, max=0, deviation=0.0, empty=0, histogram=[])
    lengths = list(counts)
    reached = np.cumsum(list(counts.values()))
    lower_middle = lengths[int(np.searchsorted(reached, (total - 1) // 2, "right"))]
    upper_middle = lengths[int(np.searchsorted(reached, total // 2, "right"))]
    mean = sum(length * count for length, count in counts.items()) / total
    variance = sum((length - mean) ** 2 * count for length, count in counts.items()) / total
    return Lengths(
        min=lengths[0],
        median=(lower_middle + upper_middle) / 2,
        mean=mean,
        max=lengths[-1],
        deviation=math.sqrt(variance),
        empty=counts.get(0, 0),
        histogram=_histogram(counts),
    )


def _histogram(counts: dict[int, int], bins: int = 12) -> list[tuple[int, int, int]]:
    """Even bins; or ones that double, where a few long rows would squeeze all others into the first."""
    low = min(counts)
    high = max(counts)
    if high - low > 8 * bins and high > 16 * max(low, 1):
        powers_of_two = [1 << bits for bits in range(low.bit_length(), high.bit_length())]
        starts = [low, *powers_of_two]
    else:
        starts = list(range(low, high + 1, ceil_div(high - low + 1, bins)))
    totals = [0] * len(starts)
    places = np.searchsorted(starts, list(counts), "right") - 1
    for place, count in zip(places.tolist(), counts.values(), strict=True):
        totals[place] += count
    spans = pairwise([*starts, high + 1])
    return [(start, stop - 1, total) for (start, stop), total in zip(spans, totals, strict=True)]
