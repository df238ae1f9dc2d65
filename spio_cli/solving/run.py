"""`solve`: examine a system, try recipes until one works, and report."""

import os
import time
from dataclasses import replace
from functools import partial
from importlib import import_module
from threading import Event

import numpy as np
from scipy.linalg import norm

from spio_cli.analysis.solver.diagnosis import diagnose_briefly
from spio_cli.analysis.solver.examination import Examination
from spio_cli.analysis.solver.factorisation import judge
from spio_cli.analysis.solver.figures import figures_of
from spio_cli.analysis.solver.nature import Kind, nature_of
from spio_cli.analysis.solver.ordering import TooSlow
from spio_cli.analysis.solver.system import System
from spio_cli.compute.resident import home_on
from spio_cli.compute.sampling import on_host
from spio_cli.core.arrays import Array
from spio_cli.core.errors import RequestError, UsageError
from spio_cli.dataset.model import Dataset
from spio_cli.dataset.vectors import named_vectors, rhs_hint, right_hand_sides
from spio_cli.matrix.derive import cast_to
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.announcements import on_compiling
from spio_cli.solving import preconditioners
from spio_cli.solving.exporting import Export
from spio_cli.solving.isolation import isolated
from spio_cli.solving.krylov import NOT_DEFINITE, Apply
from spio_cli.solving.modes import modes_of
from spio_cli.solving.options import MultigridOptions, SolveOptions
from spio_cli.solving.planning import planned
from spio_cli.solving.recipes import METHODS, PRECONDITIONERS, Recipe
from spio_cli.solving.report import GivenUp, Solution, Status
from spio_cli.solving.setting import Equations, Setting
from spio_cli.solving.trying import Attempt, attempt, ranked

_GLANCE_SECONDS = 1.5  # predicted, for factors that are made only to describe the system
_GLANCE_ENTRIES = 250_000  # above which even the prediction is not worth its time
_SUSPECT_GROWTH = 0.01  # of x, times the rounding of the values: x may be little but a null vector
_SUSPECT_GROWTH_IN_FAILURE = 1e9
_OWN_VECTORS = 8  # of a try, beside its method's


def solve_dataset(dataset: Dataset, wanted: SolveOptions) -> Solution:
    told = MultigridOptions.checked(wanted.given)
    matrix = dataset.matrix()
    b = right_hand_sides(dataset)
    hint = rhs_hint(dataset)
    if b is None and wanted.output:
        raise UsageError(
            "there is no right-hand side, so there is no x to write", hint=hint or "name one: spio solve A B"
        )
    if b is None and hint:
        dataset.context.findings.note("assumed", "no vector of the file is known to be the right-hand side", hint=hint)
    x0 = None if wanted.x0 is None else named_vectors(wanted.x0, dataset, length=matrix.shape[1], flag="--x0")
    is_complex = any(np.iscomplexobj(table) for table in (b, x0) if table is not None)
    setting = setting_of(cast_to(matrix, np.dtype(complex)) if is_complex else matrix, dataset, told, wanted.device)
    system = setting.system
    known = np.random.default_rng(0).uniform(-1, 1, (system.shape[0], 1)) if b is None else None
    b = system.nonzeros @ known if b is None else b
    _check_vectors(b, x0)

    search = _Search(setting, b, x0, wanted, is_made_up=known is not None)
    search.run()
    tries = ranked([each.outcome for each in search.attempts])
    best = min((at for at, each in enumerate(tries) if each.rank), key=lambda at: tries[at].seconds, default=None)
    examination = search.examination if known is None else replace(search.examination, b=None)
    main = dataset.require_main()
    base = main.header.base if main.header else 0
    report = Solution(
        file=dataset.name,
        rows=system.shape[0],
        nnz=matrix.nnz,
        right_hand_sides=b.shape[1] if known is None else 0,
        device=wanted.device,
        rtol=wanted.rtol,
        solved=best is not None,
        kind=examination.kind,
        null_vectors=examination.null_vectors,
        consistent=search.examination.is_consistent,
        tries=tries,
        best=best,
    )
    if best is None:
        return replace(report, diagnosis=figures_of(system, examination, base=base).diagnosis)
    x = search.attempts[best].x
    export = Export(
        tries[best].recipe,
        wanted,
        b=b,
        largest=system.survey.largest,
        is_complex=system.dtype.kind == "c",
        is_negative=setting.nature.sign < 0,
        is_singular=bool(examination.null_vectors) and examination.kind is not Kind.TRIANGULAR,
        block=setting.block,
    )
    return replace(
        report,
        diagnosis=list(diagnose_briefly(examination, base=base)),
        error=None if known is None else float(norm(x - known) / norm(known)),
        petsc_options=export.petsc_options(tries[best].iterations),
        scipy_lines=export.scipy_lines(),
        x=x[:, 0] if x.shape[1] == 1 else x,
    )


def setting_of(matrix: Matrix, dataset: Dataset, told: MultigridOptions, device: str) -> Setting:
    rows, cols = matrix.shape
    if rows != cols or not rows:
        hint = "least squares are out of its scope" if rows != cols else None
        raise RequestError(
            f"spio solves square systems with unknowns, and this matrix is {rows:,} × {cols:,}", hint=hint
        )
    system = System(matrix, "solving")
    if not system.is_finite:
        raise RequestError("the matrix has NaNs or infinities", hint="`spio verify --require finite` finds them")
    nature = nature_of(system)
    return Setting(system, nature, modes_of(told, dataset, system, nature), home_on(device))


def _check_vectors(b: Array, x0: Array | None) -> None:
    for name, table in (("the right-hand side", b), ("--x0", x0)):
        if table is not None and not np.isfinite(table).all():
            raise RequestError(f"{name} has NaNs or infinities")
    if x0 is not None and x0.shape != b.shape:
        raise UsageError(f"--x0 has {x0.shape[1]:,} columns, and the right-hand side has {b.shape[1]:,}")


class _Search:
    """Factors tell the most about a system but cost the most, so they wait until a try gives cause."""

    def __init__(self, setting: Setting, b: Array, x0: Array | None, wanted: SolveOptions, *, is_made_up: bool) -> None:
        self._setting = setting
        self._b = b
        self._x0 = x0
        self._wanted = wanted
        self._is_reached = is_made_up
        self._has_looked_closely = False
        self.attempts: list[Attempt] = []
        self.examination = self._examined(_GLANCE_SECONDS if setting.system.nonzeros.nnz <= _GLANCE_ENTRIES else 0)

    def run(self) -> None:
        wanted = self._wanted
        is_insisted = bool(wanted.method or wanted.preconditioner)
        for recipe in planned(self._setting, self.examination, wanted):
            if self.examination.is_consistent is False and (self.attempts or not is_insisted):
                break
            if recipe.method == "cg" and self.examination.verdict.is_indefinite and not is_insisted:
                continue
            self._setting.context.progress(f"trying {recipe.label}", 0, None)
            self.attempts.append(self._judged(self._tried(recipe)))
            if self.attempts[-1].x is not None and not wanted.compare:
                break
        if all(each.x is None for each in self.attempts):
            self._look_closely()

    def _examined(self, seconds: float) -> Examination:
        setting = self._setting
        verdict = judge(setting.system, seconds, counts_null=True)
        if isinstance(verdict.obstacle, TooSlow):
            verdict.obstacle.hint = "raise --max-time"
        return Examination(setting.system, setting.nature, verdict, self._b, self._wanted.rtol, self._is_reached)

    def _look_closely(self) -> None:
        verdict = self.examination.verdict
        is_settled = verdict.singular is False or (verdict.null_space and verdict.null_space.is_complete)
        if not (is_settled or self._has_looked_closely):
            self._setting.context.progress("looking for null vectors", 0, None)
            self.examination = self._examined(self._wanted.max_time)
        self._has_looked_closely = True

    def _judged(self, tried: Attempt) -> Attempt:
        """A matrix that is singular within rounding has an x for any b, but one that only the rounding decides."""
        outcome = tried.outcome
        is_solved = outcome.status == Status.SOLVED
        may_be_null_vector = tried.growth * self._setting.system.precision.relative > _SUSPECT_GROWTH
        is_suspect = may_be_null_vector or (not is_solved and tried.growth > _SUSPECT_GROWTH_IN_FAILURE)
        if is_suspect:
            self._look_closely()
        verdict = self.examination.verdict
        if outcome.reason == NOT_DEFINITE and not is_suspect and verdict.singular is None:
            self.examination = replace(self.examination, verdict=verdict._replace(is_indefinite=True))
        if not is_solved:
            return tried
        if self.examination.is_consistent is False and verdict.null_space and verdict.null_space.is_within_rounding:
            return Attempt(replace(outcome, status=Status.SINGULAR, reason="rounding alone decides this x"))
        self._is_reached = True
        self.examination = replace(self.examination, is_reached=True)
        return tried

    def _tried(self, recipe: Recipe) -> Attempt:
        if PRECONDITIONERS[recipe.preconditioner].needs_pyamg:
            import_module("spio_cli.solving.multigrid")  # once, and in no try's time
        if self._wanted.device == "cuda" or not hasattr(os, "fork"):  # a GPU's context does not survive a fork
            return self._timed(recipe)
        started = time.perf_counter()
        try:
            return isolated(partial(self._timed, recipe), self._wanted.max_time)
        except GivenUp as failure:
            return Attempt.failed(recipe, failure, time.perf_counter() - started)

    def _timed(self, recipe: Recipe) -> Attempt:
        compiled = Event()
        with on_compiling(compiled.set):
            tried = self._afresh(recipe)
        # Compiling a kernel must not decide a rank.
        return self._afresh(recipe) if compiled.is_set() and self._wanted.compare else tried

    def _afresh(self, recipe: Recipe) -> Attempt:
        setting = replace(self._setting)  # which has nothing set up yet
        set_up = partial(_set_up, recipe, setting, self._wanted)
        tried = attempt(recipe, set_up, setting.signed(self._b), self._x0, self._wanted)
        return tried if tried.x is None else tried._replace(x=on_host(tried.x))


def _set_up(recipe: Recipe, setting: Setting, wanted: SolveOptions) -> tuple[Equations, Apply | None]:
    size = setting.system.shape[0]
    if wanted.device == "cpu":
        basis = min(wanted.restart, size) if recipe.method == "gmres" else 0
        vectors = _OWN_VECTORS + METHODS[recipe.method].vectors + basis
        setting.context.budget.require(vectors * size * setting.system.dtype.itemsize, recipe.method)
    if recipe.method == "lu":
        return setting.equations, preconditioners.lu(setting, wanted.max_time)
    return setting.equations, getattr(preconditioners, recipe.preconditioner)(setting)
