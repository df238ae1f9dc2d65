"""Operations on vectors, shared among the threads."""

import math
import weakref
from typing import Any

import numpy as np

from spio_cli.compute.contract import Call
from spio_cli.compute.cpu.team import Team
from spio_cli.compute.vectors import Space, Total
from spio_cli.core.arrays import DType
from spio_cli.native.kernels import Kernels, Operand
from spio_cli.native.threads import GRAIN, ranges

kernels = Kernels("spio_cli.compute.cpu.vector_kernels")


class CpuSpace(Space):
    """For one thread at a time, since the calls share their scalars."""

    def __init__(self, size: int, dtype: DType, threads: int) -> None:
        super().__init__(np, size, dtype)
        # The threads wake one after another, so n of them take about work / n + n wakings.
        self._spans = ranges(size, max(min(threads, math.isqrt(size // (GRAIN // 8))), 1))
        self._team = Team(len(self._spans))
        weakref.finalize(self, self._team.close)
        self._operands = {name: Operand(dtype) for name in "xypq"}
        self._scalars = np.zeros(3, dtype)
        self._totals = np.zeros((len(self._spans), 1), dtype)
        self._calls: dict[str, list[Call]] = {}

    def _run(self, name: str, a: complex, b: complex, vectors: tuple[Any, ...]) -> Total:
        if name not in self._calls:
            self._calls[name] = self._bound(name, len(vectors))
        for operand, vector in zip(self._operands.values(), vectors, strict=False):
            operand.address.value = vector.ctypes.data
        self._scalars[0] = a
        self._scalars[1] = b
        if self._team.is_closed:  # by Ctrl-C
            self._team = Team(len(self._spans))
            weakref.finalize(self, self._team.close)
        self._team.run(self._calls[name])
        return self._totals.sum

    def _bound(self, name: str, count: int) -> list[Call]:
        operands = dict(list(self._operands.items())[:count])
        return [
            getattr(kernels, name).bound(first=first, last=last, scalars=self._scalars, total=total, **operands)
            for (first, last), total in zip(self._spans, self._totals, strict=True)
        ]
