"""Make a product on the GPU."""

from functools import partial
from typing import Any

from spio_cli.compute.contract import Call, Multiplication, Product
from spio_cli.compute.cuda import stored
from spio_cli.compute.cuda.program import Launches, Vectors
from spio_cli.compute.cuda.repacked import repack
from spio_cli.compute.cuda.swept import sweep
from spio_cli.compute.cuda.tables import LOAD_BYTES, table_product

REPACKING = {"packed": repack, "staged": repack, "swept": sweep}
TABLE_ALGORITHMS = ("stream", "adaptive")
VECTOR_KERNELS = (
    *(("csr", algorithm) for algorithm in ("stream", "adaptive", *REPACKING)),
    *((layout, "default") for layout in ("csc", "coo", "ell", "hell", "hyb", "dia", "bsr")),
)
"""Each is a layout and an algorithm."""


class CudaProduct(Product):
    """It runs on CuPy's current stream, and on one at a time, because the launches share their scratch arrays."""

    def __init__(self, task: Multiplication, launches: Launches) -> None:
        super().__init__(task, launches.repacking)
        self._launches = launches.each
        self._alpha = task.dtype.type(task.alpha)
        self._beta = task.dtype.type(task.beta)

    def _address(self, array: Any) -> int:
        return array.data.ptr

    def _bound(self, x: Any, y: Any) -> Call:
        if x.ndim == 2 and (x.data.ptr % LOAD_BYTES or y.data.ptr % LOAD_BYTES):
            raise ValueError(f"tables must start at a multiple of {LOAD_BYTES} bytes")
        return partial(self._run, Vectors(x, y, self._alpha, self._beta))

    def _run(self, vectors: Vectors) -> None:
        for launch in self._launches:
            launch(vectors)


def product(task: Multiplication) -> CudaProduct:
    if task.algorithm in REPACKING:
        return CudaProduct(task, REPACKING[task.algorithm](task))
    if task.columns:
        return CudaProduct(task, Launches(table_product(task)))
    return CudaProduct(task, Launches(getattr(stored, task.matrix.name)(task)))
