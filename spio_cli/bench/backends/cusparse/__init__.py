"""NVIDIA's cuSPARSE at its best: preprocessed, with descriptors and buffers made outside the timed region."""

from dataclasses import replace

from spio_cli.bench.backends.cusparse import dense_results, library, sparse_results
from spio_cli.bench.backends.gpu import GpuBackend
from spio_cli.bench.options import FROM_DENSE
from spio_cli.bench.protocol import Device, Job, Method, Problem, Skip, Unavailable

_OPERATIONS = {
    "spmv": dense_results.product,
    "spmm": dense_results.product,
    "spsv": dense_results.solve,
    "spsm": dense_results.solve,
    "sddmm": dense_results.sampled_product,
    "ilu0": dense_results.factorise,
    "ic0": dense_results.factorise,
    "spgemm": sparse_results.multiply,
    "spgeam": sparse_results.add,
    "convert": sparse_results.convert,
}
_LAYOUTS = {"spsv": ("csr", "coo"), "spsm": ("csr", "coo"), "convert": ("coo", "csc", "bsr", "dense")}


class Cusparse(GpuBackend):
    def device(self) -> Device:
        device = super().device()
        try:
            return replace(device, versions={**device.versions, "cusparse": library.version()})
        except (ImportError, OSError, RuntimeError, library.CusparseError) as error:
            raise Unavailable(f"cuSPARSE cannot be loaded ({error})", "install the CUDA toolkit") from error

    def methods(self, op: str, transpose: bool) -> list[Method]:
        if op in dense_results.ALGORITHMS:
            return [Method(*method) for method in dense_results.ALGORITHMS[op]]
        methods = [Method(layout) for layout in _LAYOUTS.get(op, ("csr",)) if op in _OPERATIONS]
        return [*methods, Method("csr", FROM_DENSE)] if op == "convert" else methods

    def prepare(self, problem: Problem) -> Job:
        if problem.matrix.name == "bell" and problem.alpha.dtype == "float32":
            raise Skip("cuSPARSE may round Blocked ELL's float32 values to TF32, which fails the check")
        made = library.Descriptors()
        try:
            return replace(_OPERATIONS[problem.op](problem, made), close=made.close)
        except BaseException:
            made.close()
            raise


backend = Cusparse()
