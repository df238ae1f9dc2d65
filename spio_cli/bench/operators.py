"""The fastest kernel as a LinearOperator of SciPy or CuPy."""

from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from spio_cli.bench import discovery
from spio_cli.bench.choosing import Home, Kernel, fastest
from spio_cli.bench.options import OperatorOptions
from spio_cli.checks.verify.pivots import working_dtype
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.matrix import derive
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix
from spio_cli.transforms.conjugate import conjugated
from spio_cli.transforms.value_type import retyped


class _Tuned:
    """It comes before a library's LinearOperator among a class's bases. `xp` is that library's NumPy or CuPy."""

    def __init__(self, matrix: Matrix, kernel: Kernel, xp: Any, tune_adjoint: Callable[[], Any]) -> None:
        super().__init__(dtype=matrix.dtype, shape=matrix.shape)  # type: ignore[call-arg]
        self.choice = kernel.choice
        self.narrowed = kernel.narrowed
        self.seconds = kernel.seconds
        self._matrix = matrix
        self._kernel = kernel
        self._arrays = xp  # not `_xp`, which is SciPy's own
        self._tune_adjoint = tune_adjoint

    def __repr__(self) -> str:
        rows, cols = self._matrix.shape
        values = f", values as {self.narrowed}" if self.narrowed else ""
        return f"<{rows:,} × {cols:,} {self._matrix.dtype} operator: {self._kernel.label}{values}>"

    def _matvec(self, x: Any) -> Any:
        xp = self._arrays
        rows, cols = self._matrix.shape
        x = xp.asarray(x).reshape(cols)
        if x.dtype.kind == "c" and self._matrix.dtype.kind != "c":
            return self._matvec(x.real) + 1j * self._matvec(x.imag)
        x = xp.ascontiguousarray(x, dtype=self._matrix.dtype)
        if self._kernel.cols > cols:
            x = xp.concatenate([x, xp.zeros(self._kernel.cols - cols, x.dtype)])
        return self._kernel.multiply(x)[:rows]

    def _rmatvec(self, x: Any) -> Any:
        return self._adjoint()._matvec(x)

    def _adjoint(self) -> Any:
        return self._tuned_adjoint

    @cached_property
    def _tuned_adjoint(self) -> Any:
        return self._tune_adjoint()


def operator_for(matrix: Matrix, wanted: OperatorOptions, given: LayoutOptions) -> Any:
    discovery.load(wanted.device)  # says what is missing, before an import of CuPy can fail
    typed = retyped(matrix, working_dtype(matrix.dtype, given.dtype).name)
    return _operator(_snapshot(typed), wanted, given)


def _operator(matrix: Matrix, wanted: OperatorOptions, given: LayoutOptions) -> Any:
    operator_class, xp, home = _on_device(wanted.device)
    kernel = fastest(matrix, wanted, given, home)
    return operator_class(matrix, kernel, xp, tune_adjoint=partial(_adjoint_of, matrix, wanted.device))


def _adjoint_of(matrix: Matrix, device: str) -> Any:
    """A pin is not passed on: what suits a matrix may not be able to hold its transpose."""
    adjoint = _snapshot(conjugated(derive.transpose_of(matrix)))
    return _operator(adjoint, OperatorOptions(device=device), LayoutOptions())


def _snapshot(matrix: Matrix) -> Matrix:
    """Kernels check no bounds, so none may read arrays that the caller can still change."""
    band = matrix.whole()
    own = Band(first_row=0, pointers=band.pointers.copy(), indices=band.indices.copy(), values=band.values.copy())
    return Matrix.of([own], shape=matrix.shape, dtype=matrix.dtype, context=matrix.context, in_memory=True)


@cache
def _on_device(device: str) -> tuple[type, Any, Home]:
    if device == "cuda":
        from cupyx.scipy.sparse import linalg

        from spio_cli.bench.backends import cuda
        from spio_cli.bench.backends.gpu import cupy

        xp = cupy()
        home = Home(multiplier=cuda.multiplier, to_host=xp.asnumpy)
    else:
        from scipy.sparse import linalg

        from spio_cli.bench.backends import cpu

        xp = np
        home = Home(multiplier=cpu.multiplier, to_host=np.asarray)
    return type("Operator", (_Tuned, linalg.LinearOperator), {}), xp, home
