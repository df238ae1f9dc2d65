"""One row: move the operands, prepare, check the result, and only then time it."""

import cmath
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from spio_cli.bench import plugin_files, timing
from spio_cli.bench.protocol import Backend, Job, Problem, Skip
from spio_cli.bench.reference import Worst
from spio_cli.bench.report import Trial
from spio_cli.bench.workloads import Workload
from spio_cli.core.errors import RequestError
from spio_cli.layouts.shared.plan import Plan
from spio_cli.native.announcements import on_compiling

Result = TypeVar("Result")

# An analysis is repeated without its one-off costs (loading code, growing pools) unless it takes longer than this.
_REPEAT_SECONDS = 5


class WrongResult(Exception):
    pass


class Ready(NamedTuple):
    job: Job
    transfer_seconds: float
    analysis_seconds: float
    error: float


def timed(action: Callable[[], Result]) -> tuple[Result, float]:
    """If a kernel had to be compiled on the way, the action is timed again."""
    has_compiled = threading.Event()
    with on_compiling(has_compiled.set):
        started = time.perf_counter()
        result = action()
        seconds = time.perf_counter() - started
    if not has_compiled.is_set():
        return result, seconds
    del result
    return timed(action)


@contextmanager
def checked_job(backend: Backend, problem: Problem, workload: Workload, is_rehearsed: bool = True) -> Iterator[Ready]:
    """`is_rehearsed` is for a caller that wants the time of the analysis, without its one-off costs."""

    def finished(action: Callable[[], Result]) -> tuple[Result, float]:
        started = time.perf_counter()
        result = action()
        backend.clock(lambda: None, 0)  # waits for the device
        return result, time.perf_counter() - started

    uploaded, transfer = finished(lambda: backend.upload(problem))
    job, analysis = finished(lambda: backend.prepare(uploaded))
    if is_rehearsed and analysis < _REPEAT_SECONDS:
        if job.close:
            job.close()
        del job
        job, analysis = finished(lambda: backend.prepare(uploaded))
    try:
        timing.sample(backend, job, 1)
        yield Ready(job, 0.0 if uploaded is problem else transfer, analysis, _error(job, workload))
    finally:
        if job.close:
            job.close()


def run_trial(row: Trial, backend: Backend, problem: Problem, workload: Workload, plan: Plan, max_time: float) -> None:
    """Fill in the row, whatever the backend does."""
    try:
        with checked_job(backend, problem, workload) as ready:
            measured = timing.measure(backend, ready.job, max_time)
            # State left by one run can spoil the next. With beta, each run changes what the result should be.
            is_repeatable = not workload.beta or problem.op == "spgeam"
            error = max(ready.error, _error(ready.job, workload) if is_repeatable else 0)
    except WrongResult as wrong:
        row.status = "wrong"
        row.reason = str(wrong)
    except (Skip, RequestError) as skip:
        row.status = "skipped"
        row.reason = str(skip)
    except MemoryError:
        row.status = "skipped"
        row.reason = "out of memory"
    except (Exception, SystemExit) as failure:
        row.status = "failed"
        row.reason = plugin_files.described(failure, row.backend)
    else:
        row.seconds = measured.seconds
        row.least_seconds = measured.least
        row.spread = measured.spread
        row.judge_noise()
        row.runs = measured.runs
        row.error = error
        row.transfer_seconds = ready.transfer_seconds
        row.analysis_seconds = ready.analysis_seconds
        padding = plan.padding if ready.job.padding is None else ready.job.padding
        row.padding = padding / max(padding + plan.nnz, 1)
        row.bytes = ready.job.matrix_bytes or plan.nbytes
        row.narrowed = ready.job.narrowed
        row.gflops = workload.flops and workload.flops / measured.seconds / 1e9
        row.gbytes_per_second = (row.bytes + workload.dense_bytes) / measured.seconds / 1e9


def _error(job: Job, workload: Workload) -> float:
    worst = workload.worst(job.result())
    if worst.error > 1:
        raise WrongResult(_complaint(worst, workload.checked))
    return worst.error


def _complaint(worst: Worst, checked: str) -> str:
    if not worst.place:
        return "the result has the wrong shape"
    place = ", ".join(f"{axis} {number}" for axis, number in zip(("row", "column"), worst.place, strict=False))
    values = f"{place} of {checked}, counting from 0: expected {worst.expected}, found {worst.found}"
    if not cmath.isfinite(worst.found):
        return f"{values}; an element that is never written stays NaN" if cmath.isnan(worst.found) else values
    return f"{values}, which is off by {worst.error:.3g} times what rounding may cause"
