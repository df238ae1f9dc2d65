"""spio's own products for NVIDIA GPUs."""

from spio_cli.bench.backends.gpu import GpuBackend
from spio_cli.bench.backends.own import job_of, product_for
from spio_cli.bench.protocol import Job, Method, Problem
from spio_cli.compute.cuda import products

_ONLY_FORWARD = ("adaptive", *products.REPACKING)


class Cuda(GpuBackend):
    def methods(self, op: str, transpose: bool) -> list[Method]:
        if op == "spmm" and not transpose:
            return [Method("csr", algorithm) for algorithm in products.TABLE_ALGORITHMS]
        return [
            Method(layout, algorithm, repacks=algorithm in products.REPACKING)
            for layout, algorithm in products.VECTOR_KERNELS
            if op == "spmv" and not (transpose and algorithm in _ONLY_FORWARD)
        ]

    def prepare(self, problem: Problem) -> Job:
        return job_of(product_for(problem, products.product), problem, lambda: problem.y.get(order="A"), close=None)


backend = Cuda()
