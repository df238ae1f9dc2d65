"""cuSPARSE through ctypes, since CuPy's bindings lack sliced ELL, BSR and the preprocessing steps."""

import ctypes
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from spio_cli.bench.protocol import Skip
from spio_cli.compute.cuda.device import cupy

VALUE_TYPES = {"float32": 0, "float64": 1, "complex64": 4, "complex128": 5}
LETTERS = {"float32": "S", "float64": "D", "complex64": "C", "complex128": "Z"}
BY_COLUMNS = 1
BY_ROWS = 2

_INDEX_TYPES = {"int32": 2, "int64": 3}
_ALLOCATION_FAILED = 2
_ZERO_PIVOT = 9
_NOT_SUPPORTED = 10
_INSUFFICIENT_RESOURCES = 11


class CusparseError(Exception):
    pass


@cache
def library() -> ctypes.CDLL:
    """The copy that CuPy would load."""
    found = ctypes.CDLL(import_module("cuda.pathfinder").load_nvidia_dynamic_lib("cusparse").abs_path)
    found.cusparseGetErrorString.restype = ctypes.c_char_p
    return found


@cache
def handle() -> ctypes.c_void_p:
    created = ctypes.c_void_p()
    call("Create", ctypes.byref(created))
    return created


def version() -> str:
    number = ctypes.c_int()
    call("GetVersion", handle(), ctypes.byref(number))
    return f"{number.value // 1000}.{number.value % 1000 // 100}.{number.value % 100}"


def bind(name: str, *arguments: Any) -> Callable[[], None]:
    """Device arrays and NumPy scalars go by address. Integers go as 64 bits, which a narrower parameter also takes."""
    try:
        function = library()[f"cusparse{name}"]
    except AttributeError as error:
        raise Skip(f"this cuSPARSE has no cusparse{name}") from error
    passed = [_converted(argument) for argument in arguments]

    def run(_alive: object = arguments) -> None:
        if (status := function(*passed)) and status != _ZERO_PIVOT:
            message = f"cusparse{name}: {library().cusparseGetErrorString(status).decode()}"
            is_refusal = status in (_ALLOCATION_FAILED, _NOT_SUPPORTED, _INSUFFICIENT_RESOURCES)
            raise Skip(message) if is_refusal else CusparseError(message)

    return run


def call(name: str, *arguments: Any) -> None:
    bind(name, *arguments)()


def workspace(name: str, *arguments: Any) -> Any:
    """A buffer of the size that this function reports through its last parameter."""
    size = ctypes.c_size_t()
    call(name, *arguments, ctypes.byref(size))
    return buffer(size.value)


def buffer(size: int) -> Any:
    return cupy().empty(max(size, 16), np.uint8)


def index_type(indices: Any) -> int:
    if indices.dtype.name not in _INDEX_TYPES:
        raise Skip(f"cuSPARSE has no {indices.dtype} indices")
    return _INDEX_TYPES[indices.dtype.name]


def require_i32(*layouts: Any) -> None:
    if any(array.dtype != np.int32 for layout in layouts for array in (layout.pointers, layout.indices)):
        raise Skip("this cuSPARSE routine takes only 32-bit indices")


class Descriptors:
    """cuSPARSE's objects for one job, and the arrays that they point to, kept until `close`."""

    def __init__(self) -> None:
        self._open: list[tuple[str, ctypes.c_void_p, object]] = []

    def create(self, creator: str, destroyer: str, *arguments: Any) -> ctypes.c_void_p:
        created = ctypes.c_void_p()
        call(creator, ctypes.byref(created), *arguments)
        self._open.append((destroyer, created, arguments))
        return created

    def dense(self, array: Any) -> ctypes.c_void_p:
        kind = VALUE_TYPES[array.dtype.name]
        if array.ndim == 1:
            return self.create("CreateDnVec", "DestroyDnVec", len(array), array, kind)
        pitch, order = (array.shape[1], BY_ROWS) if array.flags.c_contiguous else (array.shape[0], BY_COLUMNS)
        return self.create("CreateDnMat", "DestroyDnMat", *array.shape, pitch, array, kind, order)

    def dense_layout(self, dense: Any) -> ctypes.c_void_p:
        rows, cols = dense.shape
        pitch, order = (cols, BY_ROWS) if dense.order == "row" else (rows, BY_COLUMNS)
        kind = VALUE_TYPES[dense.values.dtype.name]
        return self.create("CreateDnMat", "DestroyDnMat", rows, cols, pitch, dense.values, kind, order)

    def sparse(self, matrix: Any, nnz: int) -> ctypes.c_void_p:
        rows, cols = matrix.shape
        values = matrix.values
        ending: tuple[int, ...] = (matrix.base, VALUE_TYPES[values.dtype.name])
        if matrix.name == "coo":
            creator = "Coo"
            sizes = [rows, cols, nnz]
            indices = [matrix.rows, matrix.cols]
        elif matrix.name == "sell":
            sizes = [rows, cols, nnz, len(values), matrix.slice_size]
            creator = "SlicedEll"
            indices = [matrix.slice_offsets, matrix.indices]
        elif matrix.name == "bell":
            sizes = [rows, cols, matrix.block_size, matrix.width * matrix.block_size]
            creator = "BlockedEll"
            indices = [matrix.indices]
        elif matrix.name == "bsr":
            block = (matrix.block_rows, matrix.block_cols)
            if block[0] != block[1]:
                raise Skip("cuSPARSE multiplies only square blocks")
            sizes = [rows // block[0], cols // block[1], len(matrix.indices), *block]
            creator = "Bsr"
            indices = [matrix.pointers, matrix.indices]
            ending += (BY_ROWS if matrix.order == "row" else BY_COLUMNS,)
        else:
            creator = matrix.name.title()
            sizes = [rows, cols, nnz]
            indices = [matrix.pointers, matrix.indices]
        types = [index_type(array) for array in (indices[:1] if matrix.name == "coo" else indices)]
        if len(set(types)) > 1:
            raise Skip("cuSPARSE needs pointers and indices of one width")
        return self.create(f"Create{creator}", "DestroySpMat", *sizes, *indices, values, *types, *ending)

    def legacy(self, base: int) -> ctypes.c_void_p:
        """What the routines from before the generic interface take."""
        descriptor = self.create("CreateMatDescr", "DestroyMatDescr")
        call("SetMatIndexBase", descriptor, base)
        return descriptor

    def close(self) -> None:
        while self._open:
            call(*self._open.pop()[:2])


def _converted(argument: Any) -> Any:
    if isinstance(argument, np.inexact):
        return np.array([argument]).ctypes.data_as(ctypes.c_void_p)
    if isinstance(argument, int):
        return ctypes.c_int64(argument)
    return ctypes.c_void_p(argument.data.ptr) if isinstance(argument, cupy().ndarray) else argument
