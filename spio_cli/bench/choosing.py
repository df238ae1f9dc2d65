"""Find the fastest kernel for `spio_cli.operator`. What is checked and timed is the very function that it will call."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from spio_cli.bench import discovery, timing
from spio_cli.bench.candidates import affordable_plan, candidates
from spio_cli.bench.options import Operation, OperatorOptions
from spio_cli.bench.protocol import Backend, Job, Method, Problem, Skip
from spio_cli.bench.report import row_label
from spio_cli.bench.workloads import Workload, workload_for
from spio_cli.core.errors import CheckError, RequestError
from spio_cli.layouts.registry import LAYOUTS, LayoutOptions
from spio_cli.matrix.matrix import Matrix

Multiply: TypeAlias = Callable[[Any], Any]
"""From a contiguous x of the layout's width and type, on the device, to a new y."""

# The others cost a conversion each, and seldom beat a repacked CSR.
_USUAL_LAYOUTS = ("csr", "dia", "bsr")
_SECONDS_A_KERNEL = 0.05


class Multiplier(NamedTuple):
    multiply: Multiply
    narrowed: str | None


class Home(NamedTuple):
    """How a device makes a kernel from an uploaded problem, and how its arrays reach the host."""

    multiplier: Callable[[Problem], Multiplier]
    to_host: Callable[[Any], Any]


@dataclass(frozen=True)
class Kernel:
    multiply: Multiply
    cols: int  # of the layout, which whole blocks can make wider than the matrix
    label: str
    choice: dict[str, Any]  # the keywords that pin it
    narrowed: str | None
    seconds: float


def fastest(matrix: Matrix, wanted: OperatorOptions, given: LayoutOptions, home: Home) -> Kernel:
    backend = discovery.load(wanted.device).backend
    methods = _methods(backend, wanted, given)
    workload = workload_for(matrix, Operation())
    reasons: list[str] = []
    kernels = _kernels(workload, backend, methods, given, home, reasons)
    best = min(kernels, key=lambda kernel: kernel.seconds, default=None)
    if best is None:
        raise RequestError(f"no kernel can take this matrix: {'; '.join(reasons)}")
    return best


def _methods(backend: Backend, wanted: OperatorOptions, given: LayoutOptions) -> list[Method]:
    offered = backend.methods("spmv", False)
    layouts = [given.layout] if given.layout else _USUAL_LAYOUTS
    chosen = [each for each in offered if each.layout in layouts and wanted.algorithm in (None, each.algorithm)]
    if not chosen:
        have = ", ".join(f"{each.layout} {each.algorithm}".removesuffix(" default") for each in offered)
        asked = " ".join(filter(None, [given.layout, wanted.algorithm]))
        raise RequestError(f"the device {wanted.device} has no kernel {asked!r}", hint=f"there are: {have}")
    given.require_parameters_of([LAYOUTS[method.layout] for method in chosen])
    return chosen


def _kernels(
    workload: Workload, backend: Backend, methods: list[Method], given: LayoutOptions, home: Home, reasons: list[str]
) -> Iterator[Kernel]:
    """Why a kernel was passed over is added to `reasons`."""
    for name in dict.fromkeys(method.layout for method in methods):
        for options in candidates(workload.matrix, name, given, tune=False):
            try:
                layout = affordable_plan(workload.matrix, options, is_named=bool(given.layout)).build()
            except (RequestError, MemoryError) as refusal:
                reasons.append(f"{name}: {str(refusal) or 'out of memory'}")
                continue
            for method in (each for each in methods if each.layout == name):
                try:
                    problem = backend.upload(workload.problem(layout, method.algorithm, {}))
                    yield _tried(problem, options, workload, backend, home)
                except (Skip, MemoryError) as refusal:
                    reasons.append(f"{name} {method.algorithm}: {str(refusal) or 'out of memory'}")


def _tried(problem: Problem, options: LayoutOptions, workload: Workload, backend: Backend, home: Home) -> Kernel:
    multiply, narrowed = home.multiplier(problem)
    label = row_label("", problem.matrix.name, options.given, problem.algorithm).strip()
    job = Job(run=lambda: multiply(problem.x), result=lambda: home.to_host(multiply(problem.x)))
    worst = workload.worst(job.result())
    if worst.error > 1:
        message = f"the kernel {label} gave {worst.found} where {worst.expected} is right"
        raise CheckError(message, hint="this is a fault in spio; pin another kernel with layout= and algorithm=")
    return Kernel(
        multiply=multiply,
        cols=problem.matrix.shape[1],
        label=label,
        choice={**options.given, "algorithm": problem.algorithm},
        narrowed=narrowed,
        seconds=timing.measure(backend, job, _SECONDS_A_KERNEL).seconds,
    )
