"""Share a product among the threads. A product is steps in turn, and a step is calls side by side."""

from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from spio_cli.bench.protocol import Problem
from spio_cli.bench.team import Call
from spio_cli.core.arrays import Array
from spio_cli.native import threads
from spio_cli.native.kernels import Kernel

Step: TypeAlias = list[Call]
Spans: TypeAlias = list[tuple[int, int]]

ROW_COST = 2
"""What a row costs besides its entries, counted in entries."""


def share_count(problem: Problem) -> int:
    work = problem.nnz + problem.matrix.shape[0]
    worthwhile = work // (threads.GRAIN // 2)
    return max(min(problem.threads, worthwhile), 1)


def even(size: int, problem: Problem) -> Spans:
    return threads.ranges(size, share_count(problem))


def balanced(pointers: Array, problem: Problem, row_cost: int = ROW_COST) -> Spans:
    """Ranges of rows with equal work."""
    work = pointers + row_cost * np.arange(len(pointers))
    marks = np.linspace(work[0], work[-1], share_count(problem) + 1)
    cuts = np.searchsorted(work, marks[1:-1])
    return list(pairwise([0, *cuts.tolist(), len(pointers) - 1]))


def whole_hacks(problem: Problem) -> Spans:
    """Ranges of a HELL matrix's rows with equal work, which cut no hack."""
    hell = problem.matrix
    rows = hell.shape[0]
    offsets = np.append(hell.hack_offsets, len(hell.values))
    hacks = balanced(offsets, problem, row_cost=ROW_COST * hell.hack_size)
    return [(min(first * hell.hack_size, rows), min(last * hell.hack_size, rows)) for first, last in hacks]


def whole_slices(problem: Problem) -> Spans:
    """Ranges of a sliced ELL's slices with equal work."""
    sell = problem.matrix
    return balanced(sell.slice_offsets, problem, row_cost=ROW_COST * sell.slice_size)


def step(kernel: Kernel, spans: Spans, **arguments: Any) -> Step:
    return [kernel.bound(first=first, last=last, **arguments) for first, last in spans]


def scalars(problem: Problem, adds_to_y: bool = False) -> Array:
    """Alpha, beta and zero in the values' type, since a kernel takes no complex argument."""
    beta = 1 if adds_to_y else problem.beta
    return np.array([problem.alpha, beta, 0], problem.alpha.dtype)
