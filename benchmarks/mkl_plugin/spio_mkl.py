"""Intel MKL's SpMV and SpMM as a plugin of `spio bench`, with and without its inspector step."""

import ctypes
from functools import cache, partial
from importlib import metadata

import numpy as np

from spio_cli.bench.protocol import Backend, Device, Job, Method, Problem, Skip, Unavailable, host_device

NON_TRANSPOSE = 10
TRANSPOSE = 11
GENERAL = 20
ROW_MAJOR = 101
COLUMN_MAJOR = 102
AGGRESSIVE = 81
EXPECTED_CALLS = 1_000_000


class Description(ctypes.Structure):
    _fields_ = (("type", ctypes.c_int), ("mode", ctypes.c_int), ("diag", ctypes.c_int))


@cache
def library() -> ctypes.CDLL:
    return ctypes.CDLL(str(next(file for file in metadata.files("mkl") if "mkl_rt" in file.name).locate()))


def call(name: str, *arguments: object) -> None:
    if status := getattr(library(), f"mkl_sparse_{name}")(*arguments):
        raise RuntimeError(f"mkl_sparse_{name} gave status {status}")


def address(array: np.ndarray) -> ctypes.c_void_p:
    return array.ctypes.data_as(ctypes.c_void_p)


class Mkl(Backend):
    def device(self) -> Device:
        try:
            library()
        except (metadata.PackageNotFoundError, OSError) as error:
            raise Unavailable("MKL is not installed", hint="pip install mkl") from error
        return host_device(mkl=metadata.version("mkl"))

    def methods(self, op: str, transpose: bool) -> list[Method]:
        if op not in ("spmv", "spmm"):
            return []
        optimised = [Method(layout, "optimised", repacks=True) for layout in ("csr", "bsr")]
        return [Method("csr", "plain"), *optimised]

    def prepare(self, problem: Problem) -> Job:
        matrix = problem.matrix
        handle = ctypes.c_void_p()
        general = Description(GENERAL, 0, 0)
        if matrix.values.dtype.kind != "f" or {matrix.pointers.dtype.name, matrix.indices.dtype.name} != {"int32"}:
            raise Skip("this plugin takes real values and 32-bit indices")
        letter, real = ("d", ctypes.c_double) if matrix.values.itemsize == 8 else ("s", ctypes.c_float)
        sizes = matrix.shape
        if matrix.name == "bsr":
            if (side := matrix.block_rows) != matrix.block_cols or (matrix.order == "row") == bool(matrix.base):
                raise Skip("MKL takes square blocks, by rows from 0 or by columns from 1")
            sizes = (COLUMN_MAJOR if matrix.base else ROW_MAJOR, sizes[0] // side, sizes[1] // side, side)
        arrays = (matrix.pointers, matrix.pointers[1:], matrix.indices, matrix.values)
        library().MKL_Set_Num_Threads(problem.threads)
        call(f"{letter}_create_{matrix.name}", ctypes.byref(handle), matrix.base, *sizes, *map(address, arrays))
        operation = TRANSPOSE if problem.transpose else NON_TRANSPOSE
        is_table = problem.op == "spmm"
        order = ROW_MAJOR if problem.order == "row" else COLUMN_MAJOR
        if problem.algorithm == "optimised":
            hint, table = ("set_mm_hint", (order, problem.x.shape[1])) if is_table else ("set_mv_hint", ())
            call(hint, handle, operation, general, *table, EXPECTED_CALLS)
            call("set_memory_hint", handle, AGGRESSIVE)
            call("optimize", handle)
        x = address(problem.x)
        y = address(problem.y)
        if is_table:
            x_pitch, y_pitch = (array.shape[order == ROW_MAJOR] for array in (problem.x, problem.y))
            name, operands = "mm", (order, x, problem.x.shape[1], x_pitch, real(problem.beta), y, y_pitch)
        else:
            name, operands = "mv", (x, real(problem.beta), y)
        run = partial(call, f"{letter}_{name}", operation, real(problem.alpha), handle, general, *operands)
        return Job(run, lambda: problem.y, close=lambda: call("destroy", handle))


backend = Mkl()
