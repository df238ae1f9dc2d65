"""Share a product among the threads. A product is steps in turn, and a step is calls side by side."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from spio_cli.compute.contract import Call, Multiplication, Repacking
from spio_cli.core.arrays import Array
from spio_cli.native import threads
from spio_cli.native.kernels import Kernel, Operand

Step: TypeAlias = list[Call]
Spans: TypeAlias = list[tuple[int, int]]

ROW_COST = 2
"""What a row costs besides its entries, counted in entries."""


class Schedule(NamedTuple):
    steps: list[Step]
    repacking: Repacking | None = None


@dataclass(frozen=True, kw_only=True)
class Binding(Multiplication):
    """With stand-ins for x and y, to which the steps are bound."""

    @cached_property
    def x(self) -> Operand:
        return Operand(self.dtype)

    @cached_property
    def y(self) -> Operand:
        return Operand(self.dtype)


def share_count(task: Binding) -> int:
    work = (task.nnz + task.matrix.shape[0]) * max((task.columns or 1) // 2, 1)
    # The threads wake one after another, so n of them take about work / n + n wakings.
    worthwhile = math.isqrt(work // (threads.GRAIN // 4))
    return max(min(task.threads, worthwhile), 1)


def even(size: int, task: Binding) -> Spans:
    return threads.ranges(size, share_count(task))


def balanced(pointers: Array, task: Binding, row_cost: int = ROW_COST, parts: int | None = None) -> Spans:
    """Ranges of rows with equal work; one for each thread, unless there are to be more `parts`."""
    rows = len(pointers) - 1

    def work_before(row: int) -> int:
        return int(pointers[row]) + row_cost * row

    marks = np.linspace(work_before(0), work_before(rows), (parts or share_count(task)) + 1)
    cuts = [bisect_left(range(rows), mark, key=work_before) for mark in marks[1:-1]]
    return list(pairwise([0, *cuts, rows]))


def whole_hacks(task: Binding) -> Spans:
    """Ranges of a HELL matrix's rows with equal work, which cut no hack."""
    hell = task.matrix
    rows = hell.shape[0]
    offsets = np.append(hell.hack_offsets, len(hell.values))
    hacks = balanced(offsets, task, row_cost=ROW_COST * hell.hack_size)
    return [(min(first * hell.hack_size, rows), min(last * hell.hack_size, rows)) for first, last in hacks]


def whole_slices(task: Binding) -> Spans:
    """Ranges of a sliced ELL's slices with equal work."""
    sell = task.matrix
    return balanced(sell.slice_offsets, task, row_cost=ROW_COST * sell.slice_size)


def step(kernel: Kernel, spans: Spans, **arguments: Any) -> Step:
    return [kernel.bound(first=first, last=last, **arguments) for first, last in spans]


def scalars(task: Binding, adds_to_y: bool = False) -> Array:
    """Alpha, beta and zero in the values' type, since a kernel takes no complex argument."""
    beta = 1 if adds_to_y else task.beta
    return np.array([task.alpha, beta, 0], task.dtype)
