"""The search behind `operator(tune=True)`. What is checked and timed is the very product that the operator gets."""

from collections.abc import Iterator

from spio_cli.bench import discovery, timing
from spio_cli.bench.options import Operation
from spio_cli.bench.protocol import Job
from spio_cli.bench.workloads import Workload, workload_for
from spio_cli.compute.candidates import candidates
from spio_cli.compute.homes import Pick
from spio_cli.compute.resident import Prepared, Resident, wrong_kernel
from spio_cli.compute.sampling import on_host
from spio_cli.core.errors import RequestError
from spio_cli.layouts.shared.base import Layout

# The others cost a conversion each, and seldom beat a repacked CSR.
_USUAL_LAYOUTS = ("csr", "dia", "bsr")
_SECONDS_A_KERNEL = 0.05


def fastest(resident: Resident) -> Prepared:
    reasons: list[str] = []
    best = min(timed_kernels(resident, reasons), key=lambda chosen: chosen.seconds or 0, default=None)
    if best is None:
        raise RequestError(f"no kernel can take this matrix: {'; '.join(reasons)}")
    return best


def timed_kernels(resident: Resident, reasons: list[str]) -> Iterator[Prepared]:
    """Why a kernel was passed over is added to `reasons`."""
    given = resident.pin.options
    allowed = resident.pin.kernels_of(resident.home)
    allowed = [each for each in allowed if each[0] in _USUAL_LAYOUTS] or allowed
    workload = workload_for(resident.on_host(), Operation())
    for name in dict.fromkeys(layout for layout, _ in allowed):
        for options in candidates(workload.matrix, name, given, tune=False):
            try:
                layout = resident.laid_out(options)
            except (RequestError, MemoryError) as refusal:
                reasons.append(f"{name}: {str(refusal) or 'out of memory'}")
                continue
            for pick in (Pick(options, algorithm) for own, algorithm in allowed if own == name):
                try:
                    yield _tried(pick, layout, resident, workload)
                except (RequestError, MemoryError) as refusal:
                    reasons.append(f"{pick.label}: {str(refusal) or 'out of memory'}")


def _tried(pick: Pick, layout: Layout, resident: Resident, workload: Workload) -> Prepared:
    product = resident.product(layout, pick.algorithm)
    problem = workload.problem(layout, pick.algorithm, {})
    y = resident.home.xp.asarray(problem.y)
    job = Job(run=product.bound(resident.home.xp.asarray(problem.x), y), result=lambda: on_host(y))
    job.run()
    worst = workload.worst(job.result())
    if worst.error > 1:
        raise wrong_kernel(pick, found=worst.found, expected=worst.expected)
    backend = discovery.load(resident.home.name).backend
    return Prepared(pick, product, timing.measure(backend, job, _SECONDS_A_KERNEL).seconds)
