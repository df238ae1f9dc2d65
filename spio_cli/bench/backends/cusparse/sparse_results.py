"""cuSPARSE's operations that make a matrix. A run includes finding its size and allocating it."""

import ctypes
from collections.abc import Callable
from contextlib import closing
from typing import Any

import numpy as np

from spio_cli.bench.backends.cusparse.library import (
    LETTERS,
    VALUE_TYPES,
    Descriptors,
    bind,
    buffer,
    call,
    handle,
    require_i32,
    workspace,
)
from spio_cli.bench.protocol import Job, Problem
from spio_cli.compute.cuda.device import cupy, downloaded
from spio_cli.core.arrays import DType
from spio_cli.core.integers import ceil_div
from spio_cli.layouts.bsr import Bsr
from spio_cli.layouts.coo import Coo
from spio_cli.layouts.csc import Csc
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.dense import Dense
from spio_cli.layouts.shared.base import Layout

_DEFAULT_ALGORITHM = 0


def multiply(problem: Problem, made: Descriptors) -> Job:
    xp = cupy()
    first = problem.matrix
    second = problem.second
    dtype = problem.alpha.dtype
    require_i32(first, second)
    factors = (made.sparse(first, problem.nnz), made.sparse(second, len(second.values)))
    shape = (first.shape[0], second.shape[1])

    def make() -> Layout:
        with closing(Descriptors()) as own:
            pointers = xp.empty(shape[0] + 1, np.int32)
            nothing = xp.empty(0, np.int32)
            empty = Csr(shape=shape, base=first.base, pointers=pointers, indices=nothing, values=xp.empty(0, dtype))
            output = own.sparse(empty, 0)
            plan = own.create("SpGEMM_createDescr", "SpGEMM_destroyDescr")
            operands = (problem.alpha, *factors, dtype.type(0), output)
            arguments = (handle(), 0, 0, *operands, VALUE_TYPES[dtype.name], 0, plan)
            spaces = []
            for step in ("SpGEMM_workEstimation", "SpGEMM_compute"):
                size = ctypes.c_size_t()
                call(step, *arguments, ctypes.byref(size), None)
                spaces.append(buffer(size.value))
                call(step, *arguments, ctypes.byref(size), spaces[-1])
            indices, values = _allocate_entries(output, pointers, dtype)
            call("SpGEMM_copy", *arguments)
        return Csr(shape=shape, base=first.base, pointers=pointers, indices=indices, values=values)

    return _job(make)


def add(problem: Problem, made: Descriptors) -> Job:
    xp = cupy()
    first = problem.matrix
    second = problem.second
    dtype = problem.alpha.dtype
    require_i32(first, second)
    kind = made.legacy(first.base)
    name = f"{LETTERS[dtype.name]}csrgeam2"
    start = (handle(), *first.shape)
    terms = [
        part
        for scalar, matrix in ((problem.alpha, first), (problem.beta, second))
        for part in (scalar, kind, len(matrix.values), matrix.values, matrix.pointers, matrix.indices)
    ]
    patterns = [part for each in (first, second) for part in (kind, len(each.values), each.pointers, each.indices)]
    pointers = xp.empty(first.shape[0] + 1, np.int32)
    space = workspace(f"{name}_bufferSizeExt", *start, *terms, kind, None, pointers, None)

    def make() -> Layout:
        count = ctypes.c_int()
        call("Xcsrgeam2Nnz", *start, *patterns, kind, pointers, ctypes.byref(count), space)
        indices = xp.empty(count.value, np.int32)
        values = xp.empty(count.value, dtype)
        call(name, *start, *terms, kind, values, pointers, indices, space)
        return Csr(shape=first.shape, base=first.base, pointers=pointers, indices=indices, values=values)

    return _job(make)


def convert(problem: Problem, made: Descriptors) -> Job:
    if problem.matrix.name == "dense":
        return _job(_from_dense(problem, made))
    require_i32(problem.matrix)
    conversions = {"coo": _to_coo, "csc": _to_csc, "bsr": _to_bsr, "dense": _to_dense}
    return _job(conversions[problem.target["layout"]](problem, made))


def _to_dense(problem: Problem, made: Descriptors) -> Callable[[], Layout]:
    csr = problem.matrix
    order = problem.target.get("order", "row")
    dense = Dense(shape=csr.shape, order=order, values=cupy().empty(csr.shape[0] * csr.shape[1], csr.values.dtype))
    arguments = (handle(), made.sparse(csr, problem.nnz), made.dense_layout(dense), _DEFAULT_ALGORITHM)
    run = bind("SparseToDense", *arguments, workspace("SparseToDense_bufferSize", *arguments))

    def make() -> Layout:
        run()
        return dense

    return make


def _from_dense(problem: Problem, made: Descriptors) -> Callable[[], Layout]:
    xp = cupy()
    dense = problem.matrix
    base = problem.target.get("base", 0)
    source = made.dense_layout(dense)
    dtype = dense.values.dtype

    def make() -> Layout:
        with closing(Descriptors()) as own:
            pointers = xp.empty(dense.shape[0] + 1, np.int32)
            nothing = xp.empty(0, np.int32)
            empty = Csr(shape=dense.shape, base=base, pointers=pointers, indices=nothing, values=xp.empty(0, dtype))
            output = own.sparse(empty, 0)
            arguments = (handle(), source, output, _DEFAULT_ALGORITHM)
            space = workspace("DenseToSparse_bufferSize", *arguments)
            call("DenseToSparse_analysis", *arguments, space)
            indices, values = _allocate_entries(output, pointers, dtype)
            call("DenseToSparse_convert", *arguments, space)
        return Csr(shape=dense.shape, base=base, pointers=pointers, indices=indices, values=values)

    return make


def _allocate_entries(csr: ctypes.c_void_p, pointers: Any, dtype: DType) -> tuple[Any, Any]:
    """Give a descriptor the indices and values for as many entries as cuSPARSE has counted."""
    rows, cols, nnz = (ctypes.c_int64() for _ in range(3))
    call("SpMatGetSize", csr, ctypes.byref(rows), ctypes.byref(cols), ctypes.byref(nnz))
    indices = cupy().empty(nnz.value, np.int32)
    values = cupy().empty(nnz.value, dtype)
    call("CsrSetPointers", csr, pointers, indices, values)
    return indices, values


def _to_coo(problem: Problem, made: Descriptors) -> Callable[[], Layout]:
    csr = problem.matrix

    def make() -> Layout:
        rows = cupy().empty_like(csr.indices)
        call("Xcsr2coo", handle(), csr.pointers, problem.nnz, csr.shape[0], rows, csr.base)
        return Coo(shape=csr.shape, base=csr.base, rows=rows, cols=csr.indices, values=csr.values)

    return make


def _to_csc(problem: Problem, made: Descriptors) -> Callable[[], Layout]:
    xp = cupy()
    csr = problem.matrix
    values = xp.empty_like(csr.values)
    pointers = xp.empty(csr.shape[1] + 1, np.int32)
    indices = xp.empty_like(csr.indices)
    arrays = (csr.values, csr.pointers, csr.indices, values, pointers, indices)
    copies_values = 1
    algorithm = 1
    arguments = (handle(), *csr.shape, problem.nnz, *arrays, VALUE_TYPES[values.dtype.name], copies_values, csr.base)
    run = bind("Csr2cscEx2", *arguments, algorithm, workspace("Csr2cscEx2_bufferSize", *arguments, algorithm))

    def make() -> Layout:
        run()
        return Csc(shape=csr.shape, base=csr.base, pointers=pointers, indices=indices, values=values)

    return make


def _to_bsr(problem: Problem, made: Descriptors) -> Callable[[], Layout]:
    xp = cupy()
    csr = problem.matrix
    height, width = problem.target["block"]
    order = problem.target.get("order", "row")
    kind = made.legacy(csr.base)
    name = f"{LETTERS[csr.values.dtype.name]}csr2gebsr"
    start = (handle(), order == "column", *csr.shape, kind)
    pattern = (csr.pointers, csr.indices)
    space = workspace(f"{name}_bufferSize", *start, csr.values, *pattern, height, width)
    down = ceil_div(csr.shape[0], height)
    across = ceil_div(csr.shape[1], width)

    def make() -> Layout:
        pointers = xp.empty(down + 1, np.int32)
        count = ctypes.c_int()
        call("Xcsr2gebsrNnz", *start, *pattern, kind, pointers, height, width, ctypes.byref(count), space)
        indices = xp.empty(count.value, np.int32)
        values = xp.empty(count.value * height * width, csr.values.dtype)
        call(name, *start, csr.values, *pattern, kind, values, pointers, indices, height, width, space)
        return Bsr(
            shape=(down * height, across * width), base=csr.base, block_rows=height, block_cols=width, order=order,
            pointers=pointers, indices=indices, values=values,
        )  # fmt: skip

    return make


def _job(make: Callable[[], Layout]) -> Job:
    latest: list[Layout] = []

    def run() -> None:
        latest.clear()
        latest.append(make())

    return Job(run, lambda: downloaded(latest[0]))
