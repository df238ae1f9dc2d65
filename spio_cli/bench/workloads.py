"""Each operation's random operands, its count of flops and bytes, and the check of its result."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import scipy.sparse as sp

from spio_cli.bench import reference
from spio_cli.bench.options import Operation
from spio_cli.bench.protocol import Problem
from spio_cli.bench.reference import WRONG_SHAPE, Expected, Worst, product
from spio_cli.checks.verify.pivots import check_pivots
from spio_cli.core.arrays import Array
from spio_cli.core.errors import CheckError, RequestError
from spio_cli.core.findings import Findings
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.layouts.shared.base import Layout
from spio_cli.layouts.shared.plan import plan_layout
from spio_cli.matrix import derive
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.rounding import random_operand
from spio_cli.numerics.scipy_arrays import as_scipy
from spio_cli.transforms.conjugate import conjugated
from spio_cli.transforms.triangle import one_triangle


class Workload(ABC):
    """`matrix` is what gets laid out. `dense_bytes` is what a run moves besides it."""

    flops: int | None = None
    dense_bytes = 0
    checked = "y"  # what is compared with the reference, for a message

    def __init__(self, matrix: Matrix, operation: Operation, second: Matrix | None) -> None:
        self.matrix = matrix
        self.operation = operation
        self.dtype = matrix.dtype
        self.transpose = operation.transposes_in_kernel
        self._second = second
        self._random = np.random.default_rng(0)
        with np.errstate(over="ignore"):
            self.alpha, self.beta = (
                self.dtype.type(scalar if self.dtype.kind == "c" else scalar.real) for scalar in operation.scalars()
            )
        self.columns = (operation.width,) if operation.width else ()
        self.width = self.columns[0] if self.columns else 1
        # Operands, their copies for a backend, and the reference.
        extent = sum(matrix.shape) * self.width
        matrix.context.budget.require_extent(max(matrix.shape), matrix.nnz, "rows or columns")
        matrix.context.budget.require(6 * extent * max(self.dtype.itemsize, 8), "holding the dense operands")
        with np.errstate(all="ignore"):
            self._set_up()

    def problem(self, layout: Layout, algorithm: str, target: dict[str, Any]) -> Problem:
        return Problem(
            op=self.operation.op, algorithm=algorithm, matrix=layout, nnz=self.matrix.nnz, alpha=self.alpha,
            beta=self.beta, transpose=self.transpose, lower=self.operation.triangle != "upper",
            unit_diagonal=self.operation.assume_unit_diagonal, target=target, threads=self.matrix.context.threads.count,
            order=self.operation.x_order or "row", **self._operands(layout),
        )  # fmt: skip

    @abstractmethod
    def worst(self, result: Any) -> Worst:
        """Its place is a row, or a row and a column, of what is `checked`."""

    @abstractmethod
    def _set_up(self) -> None: ...

    def _operands(self, layout: Layout) -> dict[str, Any]:
        return {}

    def _dense(self, *shape: int) -> Array:
        return random_operand(self._random, shape, self.dtype)

    def _output(self, *shape: int) -> Array:
        """Poisoned, unless the operation reads it."""
        return self._dense(*shape) if self.beta else np.full(shape, np.nan, self.dtype)

    def _applied(self) -> Any:
        return as_scipy(self.matrix).T.tocsr() if self.transpose else as_scipy(self.matrix)

    def _checkable(self, expected: Expected) -> Expected:
        if not (expected.magnitudes < np.finfo(self.dtype).max / 2).all():
            hint = "use a double-precision --dtype, or scale the matrix"
            raise RequestError(f"the result may overflow {self.dtype}, so it cannot be checked", hint=hint)
        return expected

    def _require_pivots(self, op: str) -> None:
        if self.matrix.shape[0] != self.matrix.shape[1]:
            raise RequestError(f"{self.operation.op} needs a square matrix")
        findings = Findings()
        unit = self.operation.assume_unit_diagonal
        options: dict[str, Any] = {"triangle": self.operation.triangle, "pivot_tol": None, "dtype": None}
        check_pivots(self.matrix, op, findings, base=0, unit_diagonal=unit, **options)
        for found in findings.all():
            message = f"{found.rule.replace('_', ' ')}: {found.message}"
            raise CheckError(message, place=found.places[0], hint=f"`spio verify --for {op}` tells more")


class _DenseProduct(Workload):
    _latest: tuple[Array, Worst] | None = None  # a result, and what was found in it

    def _set_up(self) -> None:
        applied = self._applied()
        self._x = self._dense(applied.shape[1], *self.columns)
        self._y = self._output(applied.shape[0], *self.columns)
        self._expected = self._checkable(reference.dense_product(applied, self._x, self._y, self.alpha, self.beta))
        self.flops = 2 * applied.nnz * self.width + self._y.size * bool(self.beta)
        self.dense_bytes = self._x.nbytes + self._y.nbytes * (1 + bool(self.beta))

    def _operands(self, layout: Layout) -> dict[str, Any]:
        rows, cols = layout.shape[::-1] if self.transpose else layout.shape
        stored = np.asfortranarray if self.operation.x_order == "column" else np.ascontiguousarray
        return {"x": stored(_padded(self._x, cols)), "y": stored(_padded(self._y, rows))}

    def worst(self, result: Any) -> Worst:
        """Most kernels give the same bits twice, and comparing those is much quicker than judging them again."""
        found = result[: len(self._y)]
        if not (self._latest and np.array_equal(found, self._latest[0])):
            self._latest = np.array(found), self._expected.worst(found, self.dtype)
        return self._latest[1]


class _Solve(Workload):
    checked = "the triangle times y"

    def _set_up(self) -> None:
        self._require_pivots("spsv")
        self.matrix = one_triangle(self.matrix, self.operation.triangle or "lower")
        self._triangle = self._applied()
        rows = self.matrix.shape[0]
        if self.operation.assume_unit_diagonal:
            strict = sp.tril(self._triangle, -1) + sp.triu(self._triangle, 1)
            self._triangle = sp.csr_array(strict + sp.eye_array(rows))
        self._x = self._dense(rows, *self.columns)
        self.flops = 2 * self._triangle.nnz * self.width
        self.dense_bytes = 2 * self._x.nbytes

    def _operands(self, layout: Layout) -> dict[str, Any]:
        return {"x": self._x.copy(), "y": self._output(*self._x.shape)}

    def worst(self, result: Any) -> Worst:
        return reference.worst_of_solve(self._triangle, self._x, self.alpha, result, self.dtype)


class _SampledProduct(Workload):
    checked = "the result"

    def _set_up(self) -> None:
        self._left, self._right = (self._dense(extent, self.width) for extent in self.matrix.shape)
        self._y = self._output(self.matrix.nnz)
        operands = (self._left, self._right, self._y, self.alpha, self.beta)
        self._expected = self._checkable(reference.sampled_product(as_scipy(self.matrix), *operands))
        self.flops = self.matrix.nnz * 2 * (self.width + bool(self.beta))
        self.dense_bytes = self._left.nbytes + self._right.nbytes + self._y.nbytes * bool(self.beta)

    def _operands(self, layout: Layout) -> dict[str, Any]:
        return {"x": self._left.copy(), "second": self._right.copy(), "y": self._y.copy()}

    def worst(self, result: Any) -> Worst:
        worst = self._expected.worst(result, self.dtype)
        if not worst.place:
            return worst
        (entry,) = worst.place
        return worst._replace(place=self.matrix.whole().position_of(entry))


class _Factorisation(Workload):
    checked = "the product of the factors"

    def _set_up(self) -> None:
        self._require_pivots(self.operation.op)
        if self.operation.op == "ic0":
            if self.operation.triangle == "upper":
                self.matrix = conjugated(derive.transpose_of(self.matrix))
            self.matrix = one_triangle(self.matrix, "lower")
            if as_scipy(self.matrix).diagonal().imag.any():
                raise RequestError("ic0 needs a Hermitian matrix, and this one's diagonal is not real")
        self.dense_bytes = self.matrix.nnz * self.dtype.itemsize

    def _operands(self, layout: Layout) -> dict[str, Any]:
        return {"y": self._output(self.matrix.nnz)}

    def worst(self, result: Any) -> Worst:
        return reference.worst_of_factors(as_scipy(self.matrix), result, self.operation.op, self.dtype)


class _SparseResult(Workload):
    """The result is a matrix. It is checked by its product with random vectors."""

    checked = "the result times a random vector"

    def _set_up(self) -> None:
        op = self.operation.op
        first = as_scipy(self.matrix)
        rows, cols = self.matrix.shape
        lengths = np.diff(first.indptr)[:, None]
        self._other = None
        if op == "convert":
            self._probe = self._dense(cols, 2)
            self._expected = self._checkable(reference.dense_product(first, self._probe, self._probe, 1, 0))
            self.dense_bytes = plan_layout(self.matrix, LayoutOptions()).nbytes
            return
        other = self._other = self._second or derive.transpose_of(self.matrix)
        if other.shape[0] != cols if op == "spgemm" else other.shape != (rows, cols):
            shapes = "{:,} × {:,} and {:,} × {:,}".format(rows, cols, *other.shape)
            raise RequestError(f"{op} cannot combine the shapes {shapes}", hint="name the second matrix with --with")
        second = as_scipy(other)
        probe = self._probe = self._dense(other.shape[1], 2)
        inner = product(second, probe)
        sizes = product(abs(second), abs(probe))
        if op == "spgemm":
            work = reference.products_by_row(first, second)
            most = int(np.minimum(work, other.shape[1]).sum())
            self.flops = 2 * int(work.sum())
            self.matrix.context.budget.require(most * self.matrix.entry_bytes, f"a product of up to {most:,} entries")
            values = self.alpha * product(first, inner)
            sizes = abs(self.alpha) * product(abs(first), sizes)
            expected = Expected(values, sizes, lengths + np.sqrt(work)[:, None])
        else:
            own = reference.dense_product(first, probe, probe, self.alpha, 0)
            terms = np.sqrt(lengths + np.diff(second.indptr)[:, None])
            expected = Expected(own.values + self.beta * inner, own.magnitudes + abs(self.beta) * sizes, terms)
            self.flops = 2 * (first.nnz + second.nnz)
        self._expected = self._checkable(expected)
        self.dense_bytes = plan_layout(other, LayoutOptions()).nbytes

    def _operands(self, layout: Layout) -> dict[str, Any]:
        if self._other is None:
            return {}
        widths = {np.dtype(np.uint16): "u16", np.dtype(np.int32): "i32", np.dtype(np.int64): "i64"}
        index_type, pointer_type = (widths[getattr(layout, name).dtype] for name in ("indices", "pointers"))
        options = LayoutOptions(index_type=index_type, pointer_type=pointer_type, base=layout.base)
        return {"second": plan_layout(self._other, options).build()}

    def worst(self, result: Any) -> Worst:
        found = sp.csr_array(result.to_scipy() if isinstance(result, Layout) else result)
        rows = len(self._expected.values)
        if found.shape[0] < rows or found.shape[1] < len(self._probe):
            return WRONG_SHAPE
        found.check_format()
        worst = self._expected.worst(product(found, _padded(self._probe, found.shape[1]))[:rows], self.dtype)
        return worst._replace(place=worst.place[:1])  # which of the vectors showed it is of no use


_KINDS: dict[str, type[Workload]] = {
    "spmv": _DenseProduct,
    "spmm": _DenseProduct,
    "spsv": _Solve,
    "spsm": _Solve,
    "sddmm": _SampledProduct,
    "ilu0": _Factorisation,
    "ic0": _Factorisation,
}


def workload_for(matrix: Matrix, operation: Operation, second: Matrix | None = None) -> Workload:
    """The matrices have one floating-point type."""
    if not matrix.nnz:
        raise RequestError("the matrix has no entries, so there is nothing to time")
    if not all(np.isfinite(each.whole().values).all() for each in (matrix, second) if each):
        raise RequestError("the matrix holds NaN or an infinity, so no result could be checked")
    return _KINDS.get(operation.op, _SparseResult)(matrix, operation, second)


def _padded(dense: Array, rows: int) -> Array:
    """A copy, with zeros for the rows that whole blocks add."""
    return np.concatenate([dense, np.zeros((rows - len(dense), *dense.shape[1:]), dense.dtype)])
