"""Compile a .cu file for one task's types, and bind its kernels' arguments."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from spio_cli.compute.contract import Multiplication, Repacking
from spio_cli.compute.cuda.device import cupy, device_properties
from spio_cli.core.integers import ceil_div
from spio_cli.layouts.shared.base import arrays_of, index_types

C_TYPES = {
    "uint8": "unsigned char",
    "uint16": "unsigned short",
    "int32": "int",
    "int64": "long long",
    "float32": "float",
    "float64": "double",
    "complex64": "float2",
    "complex128": "double2",
}
_MOST_LOADS = 6  # that a thread keeps in flight


class Vectors(NamedTuple):
    """The parameters with which every product's kernel ends."""

    x: Any
    y: Any
    alpha: Any
    beta: Any


Launch: TypeAlias = Callable[[Vectors], object]


class Launches(NamedTuple):
    """Those of one product, in turn."""

    each: list[Launch]
    repacking: Repacking | None = None


class Program:
    def __init__(self, name: str, task: Multiplication, **constants: int | str) -> None:
        """`name` lists the .cu files that follow common.cu, with spaces between."""
        dtype = task.dtype
        index, pointer = index_types(arrays_of(task.matrix))
        defaults = {
            "REAL": C_TYPES[np.finfo(dtype).dtype.name],
            "COMPLEX": int(dtype.kind == "c"),
            "INDEX": C_TYPES[index or "int32"],
            "POINTER": C_TYPES[pointer or "int32"],
            "BASE": task.matrix.base,
            "THREADS": 256,
            "UNROLL": 4,
        }
        self._constants = defaults | constants
        self._module = compiled(name, tuple(self._constants.items()))
        self._results = task.shapes[1][0]

    def product(self, kernel: str, threads: int, *arguments: Any, shares: int = 1, shared_bytes: int = 0) -> Launch:
        """A kernel whose parameters end with VECTORS."""
        function = self._module.get_function(kernel)
        if shared_bytes > function.max_dynamic_shared_size_bytes:
            function.max_dynamic_shared_size_bytes = shared_bytes
        grid, block = self._shape(threads, shares)
        passed = _passed(arguments)
        return lambda vectors: function(grid, block, passed + vectors, shared_mem=shared_bytes)

    def run(self, kernel: str, threads: int, *arguments: Any) -> None:
        """A kernel of the set-up."""
        self._module.get_function(kernel)(*self._shape(threads, shares=1), _passed(arguments))

    def scale(self) -> Launch:
        return self.product("scale", self._results, self._results)

    def _shape(self, threads: int, shares: int) -> tuple[tuple[int, int], tuple[int]]:
        block = int(self._constants["THREADS"])
        return (max(ceil_div(threads, block), 1), shares), (block,)


def _passed(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """Python's integers go in as Size, and None as a null pointer."""
    return tuple(np.int64(each or 0) if each is None or isinstance(each, int) else each for each in arguments)


def resident_threads() -> int:
    return device_properties()["multiProcessorCount"] * device_properties()["maxThreadsPerMultiProcessor"]


def unroll_for(steps: float) -> int:
    """The loads to keep in flight for a loop of about so many steps: enough to hide latency, in few, full rounds."""
    steps = max(round(steps), 1)
    rounds = ceil_div(steps, _MOST_LOADS)
    return ceil_div(steps, rounds)


def source(name: str) -> str:
    return "\n".join((files(__package__) / f"{part}.cu").read_text() for part in ("common", *name.split()))


@cache
def compiled(name: str, constants: tuple[tuple[str, Any], ...]) -> Any:
    defines = "".join(f"#define {constant} {value}\n" for constant, value in constants)
    return cupy().RawModule(code=defines + source(name), options=("--std=c++17",))
