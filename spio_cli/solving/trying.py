"""One try of one recipe. Whatever a loop or a library believes, only the recomputed residual counts."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from spio_cli.core.errors import RequestError
from spio_cli.solving import krylov
from spio_cli.solving.krylov import Apply
from spio_cli.solving.monitor import Monitor
from spio_cli.solving.options import SolveOptions
from spio_cli.solving.recipes import METHODS, PRECONDITIONERS, Recipe
from spio_cli.solving.report import GivenUp, Status, Try
from spio_cli.solving.setting import Equations

_FURTHER = 0.5  # of the tolerance, for which a loop aims once its own estimate has proved too hopeful
_TIE = 1.1
_HOPELESS_GROWTH = 1e12  # of x, whose rounding alone then leaves a large residual
_NEARLY_SOLVED = 1e-4
_IDLE_RUNS = 3  # in a row that do not halve the true residual


class Attempt(NamedTuple):
    outcome: Try
    x: Any = None  # a column for each right-hand side, on the device; None unless it solves the system
    growth: float = 0  # the largest element of x over that of the row-scaled b

    @classmethod
    def failed(cls, recipe: Recipe, failure: GivenUp, seconds: float) -> "Attempt":
        return cls(Try(**recipe._asdict(), status=failure.status, reason=str(failure), setup_seconds=seconds))


def attempt(
    recipe: Recipe, set_up: Callable[[], tuple[Equations, Apply | None]], b: Any, x0: Any, wanted: SolveOptions
) -> Attempt:
    """b and any x0 have a column for each right-hand side. `set_up` gives the equations and the preconditioner."""
    started = time.perf_counter()
    try:
        with np.errstate(all="ignore"):
            return _solved(recipe, *set_up(), b, x0, wanted, started)
    except GivenUp as failure:
        return Attempt.failed(recipe, failure, time.perf_counter() - started)
    except (MemoryError, RequestError) as error:
        shortage = GivenUp(Status.OUT_OF_MEMORY, str(error) or "an allocation failed")
        return Attempt.failed(recipe, shortage, time.perf_counter() - started)


def _solved(
    recipe: Recipe, equations: Equations, precondition: Apply | None, b: Any, x0: Any, wanted: SolveOptions,
    started: float,
) -> Attempt:  # fmt: skip
    ready = time.perf_counter()
    space = equations.space
    patience = min(METHODS[recipe.method].patience, PRECONDITIONERS[recipe.preconditioner].patience)
    columns = []
    failure = None
    for at in range(b.shape[1]):
        monitor = Monitor(space, wanted, patience=patience, deadline=started + wanted.max_time)
        column = _Column(equations, b[:, at], None if x0 is None else x0[:, at], monitor)
        columns.append(column)
        try:
            column.solve(recipe.method, precondition, wanted.rtol)
        except GivenUp as given_up:
            failure = given_up
            break
    longest = max((column.monitor for column in columns), key=lambda monitor: monitor.iterations)
    outcome = Try(
        **recipe._asdict(),
        status=failure.status if failure else Status.SOLVED,
        reason=str(failure) if failure else None,
        iterations=longest.iterations,
        residual=float(np.max([column.residual for column in columns])),
        setup_seconds=ready - started,
        solve_seconds=time.perf_counter() - ready,
        history=longest.history,
    )
    x = None if failure else space.xp.stack([column.x for column in columns], axis=1)
    return Attempt(outcome, x, max(column.growth() for column in columns))


class _Column:
    """One right-hand side, with its x and its true residual."""

    def __init__(self, equations: Equations, b: Any, x0: Any, monitor: Monitor) -> None:
        space = equations.space
        self.monitor = monitor
        self._equations = equations
        self._b = space.xp.ascontiguousarray(space.xp.asarray(b, space.dtype))
        self._r = space.zeros()
        self._work = space.zeros()
        self._norms_of_b = self._norms(self._b)
        self.x = space.zeros() if x0 is None or not self._norms_of_b[0] else space.vector(x0)
        self.residual = self._recomputed()

    def solve(self, method: str, precondition: Apply | None, rtol: float) -> None:
        """Run the loop on the true residual until that is small enough."""
        target = rtol
        best = math.inf
        idle = 0
        while not self.residual <= rtol:
            if not math.isfinite(self.residual):
                raise GivenUp(Status.DIVERGED, "the residual is not finite")
            idle = 0 if self.residual < best / 2 else idle + 1
            if idle and self.growth() > _HOPELESS_GROWTH:
                raise GivenUp(Status.DIVERGED, "x grew without bound")
            if idle == _IDLE_RUNS:
                raise GivenUp(Status.STALLED, self._why_stalled())
            best = min(best, self.residual)
            self.monitor.require_more()
            self._correct(method, precondition, target)
            target = _FURTHER * rtol
        self.monitor.history[-1:] = [self.residual]

    def growth(self) -> float:
        scale = float(abs(self._equations.weights * self._b).max())
        return float(abs(self.x).max()) / scale if scale else 0

    def _why_stalled(self) -> str:
        if self.residual < _NEARLY_SOLVED:
            return "rounding allows no smaller residual; raise --rtol"
        return "starting again does not help"

    def _correct(self, method: str, precondition: Apply | None, target: float) -> None:
        space, multiply, _, weights, has_even_rows = self._equations
        watched = None if has_even_rows else weights
        if watched is not None and not METHODS[method].needs_symmetry:
            multiply, precondition = _with_even_rows(self._equations, precondition)
            space.scale(self._r, 1, weights, self._r)
            watched = None
        # At a norm of 1, the loop's squares neither overflow nor underflow.
        norm = np.float64(space.norm(self._r))
        space.combine(self._r, 1 / norm, self._r)
        self.monitor.anchor(self._r, residual=self.residual, target=target, weights=watched)
        self._work.fill(0)
        try:
            getattr(krylov, method)(space, multiply, precondition, self._work, self._r, self.monitor)
        finally:
            space.combine(self.x, norm, self._work, 1)
            self.residual = self._recomputed()

    def _recomputed(self) -> float:
        self._equations.multiply(self.x, self._r)
        self._equations.space.combine(self._r, 1, self._b, -1)
        norms = self._norms(self._r)
        return float(np.max(norms / self._norms_of_b)) if norms.any() else 0.0

    def _norms(self, vector: Any) -> Any:
        """As it is, and with the rows evened out."""
        space = self._equations.space
        space.scale(self._work, 1, self._equations.weights, vector)
        return np.array([space.norm(vector), space.norm(self._work)])


def _with_even_rows(equations: Equations, precondition: Apply | None) -> tuple[Apply, Apply | None]:
    """WA and its preconditioner. A method that minimises the plain residual would see nothing but penalty rows."""
    space = equations.space
    sizes = 1 / equations.weights
    unscaled = space.zeros()

    def multiply(x: Any, y: Any) -> None:
        equations.multiply(x, y)
        space.scale(y, 1, equations.weights, y)

    def apply(r: Any, z: Any) -> None:
        assert precondition
        space.scale(unscaled, 1, sizes, r)
        precondition(unscaled, z)

    return multiply, apply if precondition else None


def ranked(tries: list[Try]) -> list[Try]:
    """Those that solved the system, by their times."""
    ranks: dict[int, int] = {}
    leader: Any = None
    solved = (at for at, each in enumerate(tries) if each.status == Status.SOLVED)
    for at in sorted(solved, key=lambda at: tries[at].seconds):
        if leader is not None and tries[at].seconds <= _TIE * tries[leader].seconds:
            ranks[at] = ranks[leader]
        else:
            leader = at
            ranks[at] = len(ranks) + 1
    return [replace(each, rank=ranks.get(at)) for at, each in enumerate(tries)]
