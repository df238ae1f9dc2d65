"""spio's own SpMV kernels for NVIDIA GPUs, compiled by CuPy from the .cu files here."""

from typing import Any

from spio_cli.bench.backends.cuda import stored
from spio_cli.bench.backends.cuda.narrow import Product
from spio_cli.bench.backends.cuda.program import Vectors
from spio_cli.bench.backends.cuda.repacked import repack
from spio_cli.bench.backends.cuda.swept import sweep
from spio_cli.bench.backends.gpu import GpuBackend, cupy
from spio_cli.bench.choosing import Multiplier
from spio_cli.bench.protocol import Job, Method, Problem

_OTHER_LAYOUTS = [Method(layout) for layout in ("csc", "coo", "ell", "hell", "hyb", "dia", "bsr")]
_REPACKING = {"packed": repack, "staged": repack, "swept": sweep}


class Cuda(GpuBackend):
    def methods(self, op: str, transpose: bool) -> list[Method]:
        if op != "spmv":
            return []
        if transpose:
            return [Method("csr", "stream"), *_OTHER_LAYOUTS]
        repacking = [Method("csr", algorithm, repacks=True) for algorithm in _REPACKING]
        return [Method("csr", "stream"), Method("csr", "adaptive"), *repacking, *_OTHER_LAYOUTS]

    def prepare(self, problem: Problem) -> Job:
        product = _product_for(problem)
        vectors = Vectors(problem.x, problem.y, problem.alpha, problem.beta)

        def run() -> None:
            for launch in product.launches:
                launch(vectors)

        return Job(
            run, problem.y.get, matrix_bytes=product.matrix_bytes, padding=product.padding, narrowed=product.narrowed
        )


def multiplier(problem: Problem) -> Multiplier:
    product = _product_for(problem)
    rows = len(problem.y)
    # The function must not keep the problem's arrays alive.
    alpha = problem.alpha
    beta = problem.beta

    def multiply(x: Any) -> Any:
        vectors = Vectors(x, cupy().empty(rows, x.dtype), alpha, beta)
        for launch in product.launches:
            launch(vectors)
        return vectors.y

    return Multiplier(multiply, product.narrowed)


def _product_for(problem: Problem) -> Product:
    """The problem is on the device. The launches take any vectors of its sizes."""
    if problem.algorithm in _REPACKING:
        return _REPACKING[problem.algorithm](problem)
    return Product(getattr(stored, problem.matrix.name)(problem))


backend = Cuda()
