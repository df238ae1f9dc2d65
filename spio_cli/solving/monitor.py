"""When a loop has done its job, and when it is given up."""

import math
import time
from typing import Any

from spio_cli.compute.vectors import Space
from spio_cli.solving.options import SolveOptions
from spio_cli.solving.report import GivenUp, Status

_PROGRESS = 2 / 3  # of the residual at the last progress
_DIVERGENCE = 1e10


class Monitor:
    """For one right-hand side. A loop only estimates its residual, so each run of it is anchored to a true one."""

    def __init__(self, space: Space, wanted: SolveOptions, *, patience: int, deadline: float) -> None:
        self.history: list[float] = []
        self.restart = min(wanted.restart, space.size)
        self._space = space
        self._wanted = wanted
        self._patience = patience
        self._deadline = deadline

    @property
    def iterations(self) -> int:
        return max(len(self.history) - 1, 0)

    def anchor(self, r: Any, *, residual: float, target: float, weights: Any) -> None:
        """A loop is about to start from r, whose true relative residual is given. `weights` even out the rows."""
        self._weights = weights
        self._weighted = None if weights is None else self._space.zeros()
        self._unit = residual / self.norm(r, self._space.dot(r, r))
        self._target = target
        self._start = self._mark = residual
        self._marked_at = self.iterations
        self.history[-1:] = [residual]

    def norm(self, r: Any, squared: complex) -> float:
        """Of a residual, where `squared` is rᴴr."""
        if self._weights is None:
            return math.sqrt(squared.real)
        self._space.scale(self._weighted, 1, self._weights, r)
        return self._space.norm(self._weighted)

    def is_met_by(self, norm: float) -> bool:
        return norm * self._unit <= self._target

    def is_done(self, norm: float) -> bool:
        """Count an iteration."""
        estimate = float(norm * self._unit)
        self.history.append(estimate)
        if estimate <= self._target:
            return True
        if not estimate < _DIVERGENCE * self._start:
            raise GivenUp(Status.DIVERGED, "the residual grew without bound")
        if estimate < _PROGRESS * self._mark:
            self._mark = estimate
            self._marked_at = self.iterations
        if (idle := self.iterations - self._marked_at) > max(self._patience, self._marked_at // 2):
            raise GivenUp(Status.STALLED, f"no progress in {idle:,} iterations")
        self.require_more()
        return False

    def require_more(self) -> None:
        if self.iterations >= self._wanted.max_iterations:
            raise GivenUp(Status.OUT_OF_ITERATIONS, f"--max-iterations is {self._wanted.max_iterations:,}")
        if time.perf_counter() > self._deadline:
            raise GivenUp(Status.OUT_OF_TIME, f"--max-time is {self._wanted.max_time:g}")
