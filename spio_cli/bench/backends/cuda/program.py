"""Compile a .cu file for one problem's types, and bind its kernels' arguments."""

from collections.abc import Callable
from functools import cache, partial
from importlib.resources import files
from typing import Any, TypeAlias

import numpy as np

from spio_cli.bench.backends.gpu import cupy, device_properties
from spio_cli.bench.protocol import Problem
from spio_cli.layouts.shared.base import arrays_of, index_types

Launch: TypeAlias = Callable[[], object]

C_TYPES = {"uint16": "unsigned short", "int32": "int", "int64": "long long", "float32": "float", "float64": "double"}


class Program:
    def __init__(self, name: str, problem: Problem, **constants: int | str) -> None:
        dtype, (index, pointer) = problem.alpha.dtype, index_types(arrays_of(problem.matrix))
        defaults = {
            "REAL": C_TYPES[np.finfo(dtype).dtype.name],
            "COMPLEX": int(dtype.kind == "c"),
            "INDEX": C_TYPES[index or "int32"],
            "POINTER": C_TYPES[pointer or "int32"],
            "BASE": problem.matrix.base,
            "THREADS": 256,
            "UNROLL": 4,
        }
        self._constants = defaults | constants
        self._module = _compiled(name, tuple(self._constants.items()))
        self._vectors = (problem.x, problem.y, problem.alpha, problem.beta)

    def product(self, kernel: str, threads: int, *arguments: Any, **shape: int) -> Launch:
        """A kernel whose parameters end with VECTORS."""
        return self.kernel(kernel, threads, *arguments, *self._vectors, **shape)

    def kernel(self, kernel: str, threads: int, *arguments: Any, shares: int = 1, shared_bytes: int = 0) -> Launch:
        """Python's integers go in as Size, and None as a null pointer."""
        function, block = self._module.get_function(kernel), int(self._constants["THREADS"])
        if shared_bytes > function.max_dynamic_shared_size_bytes:
            function.max_dynamic_shared_size_bytes = shared_bytes
        passed = tuple(np.int64(each or 0) if each is None or isinstance(each, int) else each for each in arguments)
        return partial(function, (max(-(-threads // block), 1), shares), (block,), passed, shared_mem=shared_bytes)

    def scale(self) -> Launch:
        size = len(self._vectors[1])
        return self.product("scale", size, size)


def resident_threads() -> int:
    return device_properties()["multiProcessorCount"] * device_properties()["maxThreadsPerMultiProcessor"]


def unroll_for(steps: float) -> int:
    """The loads to keep in flight for a loop of about so many steps: enough to hide latency, in few, full rounds."""
    steps = max(round(steps), 1)
    return -(-steps // -(-steps // 6))


def source(name: str) -> str:
    return "\n".join((files(__package__) / f"{part}.cu").read_text() for part in ("common", name))


@cache
def _compiled(name: str, constants: tuple[tuple[str, Any], ...]) -> Any:
    defines = "".join(f"#define {constant} {value}\n" for constant, value in constants)
    return cupy().RawModule(code=defines + source(name), options=("--std=c++17",))
