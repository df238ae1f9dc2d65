"""A matrix on a device as a LinearOperator of SciPy or CuPy. It gives the answers of their CSR matrices."""

import math
import statistics
import time
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np

from spio_cli.compute.candidates import as_csr
from spio_cli.compute.cuda.converting import copy_as_csr
from spio_cli.compute.homes import Home, Pick
from spio_cli.compute.options import OperatorOptions
from spio_cli.compute.resident import Pin, Prepared, Resident, home_on
from spio_cli.core.context import Context
from spio_cli.core.errors import UsageError
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.rounding import working_dtype
from spio_cli.transforms.value_type import retyped

_TIMED_ROUNDS = 5
_PRODUCTS_A_ROUND = 4
_DOUBLE_BYTES = 8


class _Operator:
    """It comes before a library's LinearOperator among a class's bases."""

    def __init__(self, resident: Resident) -> None:
        super().__init__(dtype=resident.csr.dtype, shape=resident.csr.shape)  # type: ignore[call-arg]
        self._resident = resident
        self._pick = resident.chosen.pick if resident.nnz else Pick.of(*resident.home.kernels[0])
        repacking = resident.chosen.product.repacking if resident.nnz else None
        self.choice = self._pick.keywords
        self.narrowed = repacking.narrowed if repacking else None

    def __repr__(self) -> str:
        rows, cols = self._resident.csr.shape
        values = f", values as {self.narrowed}" if self.narrowed else ""
        return f"<{rows:,} × {cols:,} {self._resident.csr.dtype} operator: {self._pick.label}{values}>"

    @cached_property
    def seconds(self) -> float:
        """The time of one product. Unless a search has measured it, it is measured now."""
        resident = self._resident
        if resident.nnz and resident.chosen.seconds:
            return resident.chosen.seconds
        x = resident.home.xp.ones(resident.csr.shape[1], resident.csr.dtype)
        times = []
        for _ in range(_TIMED_ROUNDS):
            started = time.perf_counter()
            for _ in range(_PRODUCTS_A_ROUND):
                self._matvec(x)
            resident.home.wait()
            times.append(time.perf_counter() - started)
        return statistics.median(times) / _PRODUCTS_A_ROUND

    def _matvec(self, x: Any) -> Any:
        x = self._resident.home.xp.asarray(x)
        cols = self._resident.csr.shape[1]
        if x.shape in ((cols,), (cols, 1)):
            return self._times(x.reshape(cols))
        return self._matmat(x[..., None])[..., 0]

    def _matmat(self, x: Any) -> Any:
        xp = self._resident.home.xp
        x = xp.asarray(x)
        if x.ndim == 2:
            return self._matvec(x)[:, None] if x.shape[1] == 1 else self._times(x)
        # SciPy 1.18 passes on a stack of tables. Side by side, they are one table.
        stack = xp.moveaxis(x, -2, 0)
        y = self._matmat(stack.reshape(len(stack), math.prod(stack.shape[1:])))
        return xp.moveaxis(y.reshape(len(y), *stack.shape[1:]), 0, -2)

    def _rmatvec(self, x: Any) -> Any:
        return self._adjoint()._matvec(x)

    def _rmatmat(self, x: Any) -> Any:
        return self._adjoint()._matmat(x)

    def _adjoint(self) -> Any:
        return self._own_adjoint

    @cached_property
    def _own_adjoint(self) -> Any:
        return type(self)(self._resident.adjoint())

    @cached_property
    def _in_double(self) -> Resident:
        return self._resident.widened(np.result_type(self._resident.csr.dtype, np.float64))

    def _times(self, x: Any) -> Any:
        """The result has the type that NumPy would give it, and is computed in that precision."""
        own = self._resident.csr.dtype
        dtype = np.result_type(own, x.dtype)
        if dtype == own:
            return _multiplied(self._resident, x)
        if dtype.kind not in "fc" or np.finfo(dtype).dtype.itemsize > _DOUBLE_BYTES:
            raise UsageError(f"an operator cannot compute in {dtype}", hint="cast the vector to float64 or complex128")
        resident = self._resident if np.finfo(dtype).eps == np.finfo(own).eps else self._in_double
        if dtype.kind == own.kind:
            return _multiplied(resident, x)
        y = _multiplied(resident, x.real).astype(dtype)
        y.imag = _multiplied(resident, x.imag)
        return y


def _multiplied(resident: Resident, x: Any) -> Any:
    home = resident.home
    xp = home.xp
    rows, cols = resident.csr.shape
    dtype = resident.csr.dtype
    if not (resident.nnz and x.size):
        return xp.zeros((rows, *x.shape[1:]), dtype)
    letter, order = ("F", "column") if x.flags.f_contiguous and not x.flags.c_contiguous else ("C", "row")
    product = resident.chosen.product if x.ndim == 1 else resident.table_product(x.shape[1], order)
    x = home.table(x, dtype, letter)
    if added := product.x_shape[0] - cols:  # by whole blocks
        x = xp.concatenate([x, xp.zeros(added, dtype)])
    y = xp.empty(product.y_shape, dtype, letter)
    product(x, y)
    return y if len(y) == rows else y[:rows]


def operator_for(
    matrix: Matrix, wanted: OperatorOptions, given: LayoutOptions, search: Callable[[Resident], Prepared] | None
) -> Any:
    home = home_on(wanted.device)
    csr = home.copy_of(as_csr(retyped(matrix, working_dtype(matrix.dtype, given.dtype).name)))
    return _operator(Resident(csr, home, matrix.context, Pin(given, wanted.algorithm), search))


def operator_for_cupy(matrix: Any, wanted: OperatorOptions, given: LayoutOptions, context: Context) -> Any:
    """For a sparse matrix or an array that is on the GPU already."""
    home = home_on("cuda")
    csr = copy_as_csr(matrix, working_dtype(matrix.dtype, given.dtype))
    return _operator(Resident(csr, home, context, Pin(given, wanted.algorithm)))


def _operator(resident: Resident) -> Any:
    resident.pin.kernels_of(resident.home)  # a bad pin is refused also where there are no entries
    return _operator_class(resident.home)(resident)


@cache
def _operator_class(home: Home) -> type:
    return type("Operator", (_Operator, home.linear_operator), {})
