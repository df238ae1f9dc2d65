"""spio's own kernels for the processor: threaded SpMV and SDDMM, and what `verify` and `convert` run."""

from dataclasses import replace
from importlib.metadata import version

import numpy as np

from spio_cli.assembly.matrix import Matrix
from spio_cli.bench.backends.cpu import products
from spio_cli.bench.backends.cpu.repacked import repack
from spio_cli.bench.protocol import Backend, Device, Job, Method, Problem, host_device
from spio_cli.bench.team import Team
from spio_cli.checks.factors import Pattern
from spio_cli.core.budget import Budget
from spio_cli.core.options import LayoutOptions
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.plan import plan_layout, shifted
from spio_cli.matrix.band import Band, index_dtype

_LAYOUTS = {
    "spmv": ("csr", "coo", "ell", "hell", "hyb", "dia", "bsr"),
    "convert": ("csc", "coo", "ell", "hell", "hyb", "sell", "dia", "bsr"),
    **dict.fromkeys(("spsv", "spsm", "sddmm", "ilu0", "ic0"), ("csr",)),
}


class Cpu(Backend):
    def device(self) -> Device:
        return host_device(numba=version("numba"))

    def methods(self, op: str, transpose: bool) -> list[Method]:
        methods = [Method(layout) for layout in _LAYOUTS.get(op, ())]
        return [*methods, Method("csr", "packed", repacks=True)] if op == "spmv" and not transpose else methods

    def prepare(self, problem: Problem) -> Job:
        if problem.algorithm == "packed":
            steps, nbytes, padding = repack(problem)
            return replace(_threaded(steps, problem), matrix_bytes=nbytes, padding=padding)
        if problem.op in ("spmv", "sddmm"):
            return _threaded((products.product if problem.op == "spmv" else products.sampled_product)(problem), problem)
        return {"convert": _conversion, "spsv": _solve, "spsm": _solve}.get(problem.op, _factorisation)(problem)


def _threaded(steps: products.Steps, problem: Problem) -> Job:
    team = Team(max(map(len, steps)))

    def run() -> None:
        for calls in steps:
            team.run(calls)

    return Job(run, lambda: problem.y, close=team.close)


def _as_matrix(problem: Problem) -> Matrix:
    csr = problem.matrix
    pointers = shifted(csr.pointers, -csr.base, np.dtype(np.int64))
    band = Band(0, pointers, shifted(csr.indices, -csr.base, index_dtype(*csr.shape)), csr.values)
    return Matrix(csr.shape, csr.values.dtype, [band], Budget(), in_memory=True)


def _solve(problem: Problem) -> Job:
    matrix = _as_matrix(problem)
    band = (matrix.transposed() if problem.transpose else matrix).whole()
    pattern = Pattern(band.pointers, band.indices)

    def run() -> None:
        np.multiply(problem.x, problem.alpha, out=problem.y)
        pattern.solve(band.values, problem.y, problem.lower != problem.transpose, problem.unit_diagonal)

    return Job(run, lambda: problem.y)


def _factorisation(problem: Problem) -> Job:
    band, y = _as_matrix(problem).whole(), problem.y
    pattern = Pattern(band.pointers, band.indices)
    return Job(lambda: pattern.factorise(problem.op, y), lambda: y, reset=lambda: np.copyto(y, band.values))


def _conversion(problem: Problem) -> Job:
    matrix, options, latest = _as_matrix(problem), LayoutOptions(**problem.target), list[Layout]()

    def run() -> None:
        latest.clear()
        latest.append(plan_layout(matrix, options).build())

    return Job(run, lambda: latest[0])


backend = Cpu()
