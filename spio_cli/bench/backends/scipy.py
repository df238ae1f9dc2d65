"""SciPy's sparse arrays, used as a SciPy user would use them: on one thread, and allocating each result."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy
import scipy.sparse as sp

from spio_cli.bench.options import FROM_DENSE
from spio_cli.bench.protocol import Backend, Device, Job, Method, Problem, host_device

_LAYOUTS = {
    "spmv": ("csr", "csc", "coo", "dia", "bsr"),
    "spmm": ("csr", "csc", "bsr"),
    "spsv": ("csr",),
    "spsm": ("csr",),
    "spgemm": ("csr",),
    "spgeam": ("csr",),
    "convert": ("csc", "coo", "bsr", "dense"),
}


class Scipy(Backend):
    def device(self) -> Device:
        return host_device(scipy=scipy.__version__)

    def methods(self, op: str, transpose: bool) -> list[Method]:
        methods = [Method(layout) for layout in _LAYOUTS.get(op, ())]
        return [*methods, Method("csr", FROM_DENSE)] if op == "convert" else methods

    def prepare(self, problem: Problem) -> Job:
        compute = _computation(problem)
        latest: list[Any] = [None]

        def run() -> None:
            latest[0] = None  # so that two results are never held at once
            latest[0] = compute()

        # COO gives a scalar for a matrix of one row.
        return Job(run, lambda: np.atleast_1d(latest[0]) if np.isscalar(latest[0]) else latest[0])


def _computation(problem: Problem) -> Callable[[], Any]:
    if problem.matrix.name == "dense":
        table = problem.matrix.values.reshape(problem.matrix.shape)
        return lambda: sp.csr_array(table)
    matrix = _as_scipy(problem.matrix)
    x = problem.x
    alpha = problem.alpha
    beta = problem.beta
    matrix = matrix.T if problem.transpose else matrix

    def scaled(term: Any, factor: Any = alpha) -> Any:
        return term if factor == 1 else term * factor

    if problem.op in ("spmv", "spmm"):
        return lambda: scaled(matrix @ x) + beta * problem.y if beta else scaled(matrix @ x)
    if problem.op in ("spsv", "spsm"):
        from scipy.sparse.linalg import spsolve_triangular

        lower = problem.lower != problem.transpose
        unit = problem.unit_diagonal
        return lambda: spsolve_triangular(matrix, scaled(x), lower=lower, unit_diagonal=unit)
    if problem.op == "convert":
        if problem.target["layout"] == "dense":
            return lambda: matrix.toarray("F" if problem.target.get("order") == "column" else "C")
        if block := problem.target.get("block"):
            matrix = matrix.copy()
            matrix.resize([extent + -extent % side for extent, side in zip(matrix.shape, block, strict=True)])
            return lambda: matrix.tobsr(block)
        return lambda: matrix.asformat(problem.target["layout"])
    second = problem.second.to_scipy()
    return lambda: scaled(matrix @ second) if problem.op == "spgemm" else scaled(matrix) + scaled(second, beta)


def _as_scipy(layout: Any) -> Any:
    if layout.name != "dia":
        return layout.to_scipy()
    # SciPy finds a diagonal's elements by column, and spio by row.
    rows, cols = layout.shape
    by_rows = layout.values.reshape(len(layout.offsets), -1)
    by_columns = np.zeros((len(by_rows), cols), by_rows.dtype)
    for target, source, offset in zip(by_columns, by_rows, layout.offsets.tolist(), strict=True):
        first = max(-offset, 0)
        last = min(rows, cols - offset)
        target[first + offset : last + offset] = source[first:last]
    return sp.dia_array((by_columns, layout.offsets), layout.shape)


backend = Scipy()
