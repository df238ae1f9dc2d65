"""spio's own SpMV kernels for NVIDIA GPUs, compiled by CuPy from the .cu files here."""

from spio_cli.bench.backends.cuda import stored
from spio_cli.bench.backends.cuda.repacked import repack
from spio_cli.bench.backends.gpu import GpuBackend
from spio_cli.bench.protocol import Job, Method, Problem

_OTHER_LAYOUTS = [Method(layout) for layout in ("coo", "ell", "hell", "hyb", "dia", "bsr")]
_REPACKING = ("packed", "staged")


class Cuda(GpuBackend):
    def methods(self, op: str, transpose: bool) -> list[Method]:
        if op != "spmv":
            return []
        if transpose:
            return [Method("csr", "stream"), *_OTHER_LAYOUTS]
        repacking = [Method("csr", algorithm, repacks=True) for algorithm in _REPACKING]
        return [Method("csr", "stream"), Method("csr", "adaptive"), *repacking, *_OTHER_LAYOUTS]

    def prepare(self, problem: Problem) -> Job:
        if problem.algorithm in _REPACKING:
            launches, nbytes, padding = repack(problem)
            sizes = {"matrix_bytes": nbytes, "padding": padding}
        else:
            launches, sizes = getattr(stored, problem.matrix.name)(problem), {}

        def run() -> None:
            for launch in launches:
                launch()

        return Job(run, problem.y.get, None, None, **sizes)


backend = Cuda()
