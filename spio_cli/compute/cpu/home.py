"""The processor as the home of an operator, and which kernel is fastest there."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator

from spio_cli.compute.candidates import affordable_plan, as_csr, matrix_of
from spio_cli.compute.contract import Multiplication, Product
from spio_cli.compute.cpu import products
from spio_cli.compute.cpu.vectors import CpuSpace
from spio_cli.compute.homes import Home, Pick
from spio_cli.compute.traits import Traits
from spio_cli.compute.vectors import Space
from spio_cli.core.arrays import DType
from spio_cli.core.context import Context
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.layouts.shared.base import Layout
from spio_cli.matrix import derive

_FEW_ENTRIES = 1 << 15  # a call then costs about as much as its product
_CACHED_X_BYTES = 6 << 20  # up to here, x is near enough that sweeping it gains less than vectors do


class Processor(Home):
    name = "cpu"
    xp = np
    linear_operator = LinearOperator
    kernels = products.VECTOR_KERNELS
    table_algorithm = "default"

    def copy_of(self, csr: Csr) -> Csr:
        return replace(csr, pointers=csr.pointers.copy(), indices=csr.indices.copy(), values=csr.values.copy())

    def transposed(self, csr: Csr, context: Context) -> Csr:
        return self.copy_of(as_csr(derive.transpose_of(matrix_of(csr, context))))

    def predicted(self, traits: Traits) -> Iterator[Pick]:
        if traits.nnz > _FEW_ENTRIES:
            if traits.has_full_diagonals and not traits.narrows:
                yield Pick.of("dia")
            if traits.is_scattered and traits.x_bytes > _CACHED_X_BYTES:
                yield Pick.of("csr", "swept")
            if traits.block_side > 1 and not traits.narrows:
                yield Pick.of("bsr", block=(traits.block_side,) * 2)
            yield Pick.of("csr", "packed")
        yield Pick.of("csr")

    def laid_out(
        self, csr: Csr, options: LayoutOptions, context: Context, *, is_predicted: bool, is_named: bool
    ) -> Layout:
        return affordable_plan(matrix_of(csr, context), options, is_named=is_named).build()

    def product(self, task: Multiplication) -> Product:
        return products.product(task)

    def space(self, size: int, dtype: DType, threads: int) -> Space:
        return CpuSpace(size, dtype, threads)

    def table(self, x: Any, dtype: Any, order: Any) -> Any:
        return np.require(x, dtype, [order, "ALIGNED"])
