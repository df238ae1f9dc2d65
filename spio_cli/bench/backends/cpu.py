"""spio's own kernels for the processor: the threaded products, and what `verify` and `convert` run."""

from functools import partial
from importlib.metadata import version

import numpy as np

from spio_cli.assembly.assemble import assemble
from spio_cli.bench.backends.own import job_of, product_for
from spio_cli.bench.options import FROM_DENSE
from spio_cli.bench.protocol import Backend, Device, Job, Method, Problem, host_device
from spio_cli.compute.candidates import matrix_of
from spio_cli.compute.cpu import products
from spio_cli.core.context import Context
from spio_cli.dataset.in_memory import object_of
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.plan import plan_layout
from spio_cli.matrix import derive
from spio_cli.matrix.matrix import Matrix
from spio_cli.native.threads import Threads
from spio_cli.numerics import ic0, ilu0
from spio_cli.numerics.pivots import Factors, Pattern
from spio_cli.numerics.triangular import Triangle

_LAYOUTS = {
    "convert": ("csc", "coo", "ell", "hell", "hyb", "sell", "dia", "bsr", "dense"),
    "spsv": ("csr",),
    "spsm": ("csr",),
    "sddmm": ("csr",),
    "ilu0": ("csr",),
    "ic0": ("csr",),
}


class Cpu(Backend):
    def device(self) -> Device:
        return host_device(numba=version("numba"))

    def methods(self, op: str, transpose: bool) -> list[Method]:
        if op == "spmv":
            methods = [Method(*each, repacks=each[1] in products.REPACKING) for each in products.VECTOR_KERNELS]
            return [each for each in methods if not (transpose and (each.repacks or each.layout == "sell"))]
        if op == "spmm":
            return [] if transpose else [Method("csr")]
        methods = [Method(layout) for layout in _LAYOUTS.get(op, ())]
        return [*methods, Method("csr", FROM_DENSE)] if op == "convert" else methods

    def prepare(self, problem: Problem) -> Job:
        match problem.op:
            case "spmv" | "spmm":
                return _job(product_for(problem, products.product), problem)
            case "sddmm":
                return _job(product_for(problem, partial(products.sampled_product, right=problem.second)), problem)
            case "spsv" | "spsm":
                return _solve(problem)
            case "convert":
                return _conversion(problem)
            case _:
                return _factorisation(problem)


def _job(product: products.CpuProduct, problem: Problem) -> Job:
    return job_of(product, problem, lambda: problem.y, close=product.close)


def _as_matrix(problem: Problem) -> Matrix:
    return matrix_of(problem.matrix, Context(threads=Threads(problem.threads)))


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
