"""spio's own kernels for the processor: threaded SpMV and SDDMM, and what `verify` and `convert` run."""

from dataclasses import replace
from importlib.metadata import version

import numpy as np

from spio_cli.assembly.assemble import assemble
from spio_cli.bench.backends.cpu.products import product, sampled_product
from spio_cli.bench.backends.cpu.repacked import repack
from spio_cli.bench.backends.cpu.reusable import ReusableProduct
from spio_cli.bench.backends.cpu.sharing import Step
from spio_cli.bench.backends.cpu.swept import sweep
from spio_cli.bench.backends.cpu.transposed_products import transposed_product
from spio_cli.bench.choosing import Multiplier
from spio_cli.bench.options import FROM_DENSE
from spio_cli.bench.protocol import Backend, Device, Job, Method, Problem, host_device
from spio_cli.bench.team import Team
from spio_cli.conversion.in_memory import object_of
from spio_cli.core.context import Context
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.plan import plan_layout, shifted
from spio_cli.matrix import derive
from spio_cli.matrix.band import Band, index_dtype
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.threads import Threads
from spio_cli.numerics import ic0, ilu0
from spio_cli.numerics.pivots import Factors, Pattern
from spio_cli.numerics.triangular import Triangle

_LAYOUTS = {
    "spmv": ("csr", "coo", "ell", "hell", "hyb", "sell", "dia", "bsr"),
    "convert": ("csc", "coo", "ell", "hell", "hyb", "sell", "dia", "bsr", "dense"),
    "spsv": ("csr",),
    "spsm": ("csr",),
    "sddmm": ("csr",),
    "ilu0": ("csr",),
    "ic0": ("csr",),
}
_REPACKING = {"packed": repack, "swept": sweep}


class Cpu(Backend):
    def device(self) -> Device:
        return host_device(numba=version("numba"))

    def methods(self, op: str, transpose: bool) -> list[Method]:
        methods = [Method(layout) for layout in _LAYOUTS.get(op, ())]
        if op == "spmv" and transpose:
            methods.remove(Method("sell"))
        if op == "spmv" and not transpose:
            methods += [Method("csr", algorithm, repacks=True) for algorithm in _REPACKING]
        if op == "convert":
            methods.append(Method("csr", FROM_DENSE))
        return methods

    def prepare(self, problem: Problem) -> Job:
        if problem.algorithm in _REPACKING:
            repacked = _REPACKING[problem.algorithm](problem)
            job = _threaded(repacked.steps, problem)
            return replace(
                job, matrix_bytes=repacked.matrix_bytes, padding=repacked.padding, narrowed=repacked.narrowed
            )
        match problem.op:
            case "spmv" if problem.transpose:
                return _threaded(transposed_product(problem), problem)
            case "spmv":
                return _threaded(product(problem), problem)
            case "sddmm":
                return _threaded(sampled_product(problem), problem)
            case "spsv" | "spsm":
                return _solve(problem)
            case "convert":
                return _conversion(problem)
            case _:
                return _factorisation(problem)


def multiplier(problem: Problem) -> Multiplier:
    if problem.algorithm in _REPACKING:
        repacked = _REPACKING[problem.algorithm](problem)
        return Multiplier(ReusableProduct(repacked.steps, problem), repacked.narrowed)
    return Multiplier(ReusableProduct(product(problem), problem), narrowed=None)


def _threaded(steps: list[Step], problem: Problem) -> Job:
    team = Team(max(map(len, steps)))

    def run() -> None:
        for calls in steps:
            team.run(calls)

    return Job(run, lambda: problem.y, close=team.close)


def _as_matrix(problem: Problem) -> Matrix:
    csr = problem.matrix
    context = Context(threads=Threads(problem.threads))
    pointers = shifted(csr.pointers, -csr.base, np.dtype(np.int64))
    indices = shifted(csr.indices, -csr.base, index_dtype(*csr.shape))
    band = Band(first_row=0, pointers=pointers, indices=indices, values=csr.values)
    return Matrix.of([band], shape=csr.shape, dtype=csr.values.dtype, context=context, in_memory=True)


def _solve(problem: Problem) -> Job:
    matrix = _as_matrix(problem)
    oriented = derive.transpose_of(matrix) if problem.transpose else matrix
    lower = problem.lower != problem.transpose
    triangle = Triangle(Pattern.of(oriented), oriented.whole().values, lower=lower, unit=problem.unit_diagonal)

    def run() -> None:
        np.multiply(problem.x, problem.alpha, out=problem.y)
        triangle.solve(problem.y)

    return Job(run, lambda: problem.y)


def _factorisation(problem: Problem) -> Job:
    factors = Factors.starting_from(_as_matrix(problem))
    eliminate = ilu0.eliminate if problem.op == "ilu0" else ic0.eliminate

    def reset() -> None:
        np.copyto(factors.values, problem.matrix.values)

    return Job(lambda: eliminate(factors), lambda: factors.values, reset=reset)


def _conversion(problem: Problem) -> Job:
    sparse = None if problem.matrix.name == "dense" else _as_matrix(problem)
    options = LayoutOptions(**problem.target)
    latest: list[Layout] = []

    def run() -> None:
        latest.clear()  # first, so that two results are never in memory at once
        matrix = sparse or assemble(object_of(problem.matrix), Context(threads=Threads(problem.threads)), "sum")
        latest.append(plan_layout(matrix, options).build())

    return Job(run, lambda: latest[0])


backend = Cpu()
