"""cuSPARSE's operations that fill an array that is already there: products, solves and factorisations."""

import ctypes
from contextlib import suppress
from dataclasses import replace

from spio_cli.bench.backends.cusparse.library import (
    LETTERS,
    VALUE_TYPES,
    Descriptors,
    bind,
    call,
    handle,
    require_i32,
    workspace,
)
from spio_cli.bench.protocol import Job, Problem, Skip
from spio_cli.compute.cuda.device import cupy

# cuSPARSE's numbers for its algorithms.
ALGORITHMS = {
    "spmv": {("csr", "alg1"): 2, ("csr", "alg2"): 3, ("coo", "alg1"): 1, ("coo", "alg2"): 4, ("sell", "default"): 5,
             ("bsr", "default"): 0, ("csc", "alg1"): 2, ("csc", "alg2"): 3},
    "spmm": {("csr", "alg1"): 4, ("csr", "alg2"): 6, ("csr", "alg3"): 12, ("coo", "alg4"): 5, ("bsr", "default"): 0,
             ("bell", "default"): 0, ("csc", "default"): 0},
}  # fmt: skip

_FILL_MODE = 0
_DIAGONAL_TYPE = 1
_USE_LEVELS = 1


def product(problem: Problem, made: Descriptors) -> Job:
    name, flips = ("SpMV", [problem.transpose]) if problem.op == "spmv" else ("SpMM", [problem.transpose, False])
    matrix = made.sparse(problem.matrix, problem.nnz)
    x = made.dense(problem.x)
    y = made.dense(problem.y)
    algorithm = ALGORITHMS[problem.op][problem.matrix.name, problem.algorithm]
    arguments = (handle(), *flips, problem.alpha, matrix, x, problem.beta, y, _value_type(problem), algorithm)
    space = workspace(f"{name}_bufferSize", *arguments)
    with suppress(Skip):  # not every layout and version has this step
        call(f"{name}_preprocess", *arguments, space)
    return Job(bind(name, *arguments, space), problem.y.get)


def sampled_product(problem: Problem, made: Descriptors) -> Job:
    output = made.sparse(replace(problem.matrix, values=problem.y), problem.nnz)
    factors = (made.dense(problem.x), made.dense(problem.second))
    arguments = (handle(), False, True, problem.alpha, *factors, problem.beta, output, _value_type(problem), 0)
    space = workspace("SDDMM_bufferSize", *arguments)
    call("SDDMM_preprocess", *arguments, space)
    return Job(bind("SDDMM", *arguments, space), problem.y.get)


def solve(problem: Problem, made: Descriptors) -> Job:
    name, flips = ("SpSV", [problem.transpose]) if problem.op == "spsv" else ("SpSM", [problem.transpose, False])
    matrix = made.sparse(problem.matrix, problem.nnz)
    for attribute, value in ((_FILL_MODE, not problem.lower), (_DIAGONAL_TYPE, problem.unit_diagonal)):
        call("SpMatSetAttribute", matrix, attribute, ctypes.byref(ctypes.c_int(value)), 4)
    plan = made.create(f"{name}_createDescr", f"{name}_destroyDescr")
    operands = (matrix, made.dense(problem.x), made.dense(problem.y))
    arguments = (handle(), *flips, problem.alpha, *operands, _value_type(problem), 0, plan)
    space = workspace(f"{name}_bufferSize", *arguments)
    call(f"{name}_analysis", *arguments, space)
    run = bind(f"{name}_solve", *arguments)
    return Job(lambda _alive=space: run(), problem.y.get)  # type: ignore[misc]


class Factorisation:
    """csrilu02 or csric02, analysed and ready to work in place on `problem.y`."""

    def __init__(self, problem: Problem, made: Descriptors) -> None:
        matrix = problem.matrix
        self._routine = f"csr{problem.op}2"
        require_i32(matrix)
        self._info = made.create(f"Create{self._routine.capitalize()}Info", f"Destroy{self._routine.capitalize()}Info")
        arrays = (problem.y, matrix.pointers, matrix.indices)
        name = LETTERS[problem.y.dtype.name] + self._routine
        arguments = (handle(), matrix.shape[0], problem.nnz, made.legacy(matrix.base), *arrays, self._info)
        space = workspace(f"{name}_bufferSize", *arguments)
        call(f"{name}_analysis", *arguments, _USE_LEVELS, space)
        self.run = bind(name, *arguments, _USE_LEVELS, space)
        self.reset = lambda: cupy().copyto(problem.y, matrix.values)

    def zero_pivot(self) -> int | None:
        """Before a run, the first structural one; after it, the first of either kind."""
        row = ctypes.c_int(-1)
        call(f"X{self._routine}_zeroPivot", handle(), self._info, ctypes.byref(row))
        return None if row.value < 0 else row.value


def factorise(problem: Problem, made: Descriptors) -> Job:
    factorisation = Factorisation(problem, made)

    def result() -> object:
        if (row := factorisation.zero_pivot()) is not None:
            raise ArithmeticError(f"cuSPARSE meets a zero pivot in row {row}, counting from {problem.matrix.base}")
        return problem.y.get()

    return Job(factorisation.run, result, factorisation.reset)


def _value_type(problem: Problem) -> int:
    return VALUE_TYPES[problem.alpha.dtype.name]
