"""Operations on vectors on the GPU."""

from typing import Any

import numpy as np

from spio_cli.compute.cuda.device import cupy
from spio_cli.compute.cuda.program import compiled, resident_threads
from spio_cli.compute.vectors import Space, Total
from spio_cli.core.arrays import DType
from spio_cli.core.integers import ceil_div

_THREADS = 1024


class CudaSpace(Space):
    """The blocks write their totals straight to pinned memory, so a sum costs one wait and no copy."""

    def __init__(self, size: int, dtype: DType) -> None:
        super().__init__(cupy(), size, dtype)
        types = {"REAL": "double", "COMPLEX": int(dtype.kind == "c"), "INDEX": "int", "POINTER": "int"}
        module = compiled("vectors", tuple((types | {"BASE": 0, "THREADS": _THREADS, "UNROLL": 4}).items()))
        self._kernels = {name: module.get_function(name) for name in ("dot", "combine", "rescale", "advance")}
        blocks = ceil_div(min(size, resident_threads()), _THREADS)
        self._totals = np.frombuffer(self.xp.cuda.alloc_pinned_memory(blocks * dtype.itemsize), dtype, blocks)
        self._shape = ((blocks,), (_THREADS,))
        self._first_arguments = (np.int64(size), np.uint64(self._totals.ctypes.data))

    def __del__(self) -> None:
        """No kernel may write to the pinned memory once it is back in CuPy's pool."""
        self.xp.cuda.runtime.deviceSynchronize()

    def _run(self, name: str, a: complex, b: complex, vectors: tuple[Any, ...]) -> Total:
        scalar = self.dtype.type
        self._kernels[name](*self._shape, (*self._first_arguments, scalar(a), scalar(b), *vectors))
        return self._total

    def _total(self) -> Any:
        self.xp.cuda.get_current_stream().synchronize()
        return self._totals.sum()
