"""Call a kernel by name. Its signature comes from the arguments, and its code from the cache or the compiler."""

import contextlib
import ctypes
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from spio_cli.native import cache, elf
from spio_cli.native.key import kernel_key

on_compile: list[Callable[[], None]] = []
"""Called before each compilation, so that a front end can explain the wait."""

_SCALARS = {"int64": ctypes.c_int64, "float64": ctypes.c_double}
_loading = threading.Lock()


class Kernels:
    """The kernels of one module, as attributes: `Kernels("spio_cli.layouts.grid_kernels").fill(array, 3)`."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> "Kernel":
        if name.startswith("_"):
            raise AttributeError(name)
        kernel = self.__dict__[name] = Kernel(self._module, name)
        return kernel


class Kernel:
    """Arrays go in as pointers (bool as uint8), floats as float64 and all else as int64. The GIL is released."""

    def __init__(self, module: str, name: str) -> None:
        self.module, self.name = module, name
        self._functions: dict[tuple[Any, ...], Any] = {}

    def __call__(self, *arguments: Any) -> int:
        kinds: list[Any] = []
        passed = []
        for argument in arguments:
            if isinstance(argument, np.ndarray):
                if not (argument.flags.c_contiguous and argument.dtype.isnative):
                    raise TypeError(f"{self.name} needs contiguous arrays in this machine's byte order")
                kinds.append(argument.dtype.char)
                passed.append(argument.ctypes.data)
            else:
                kinds.append(isinstance(argument, float))
                passed.append(argument if kinds[-1] else int(argument))
        function = self._functions.get(tuple(kinds)) or self._specialise(tuple(kinds))
        # Numba's convention: status = f(&result, &exception, arguments...), where 0 means that it returned.
        slots = (ctypes.c_int64 * 2)()
        if function(slots, ctypes.byref(slots, 8), *passed):
            raise RuntimeError(f"kernel {self.name} raised an exception")
        return slots[0]

    def _specialise(self, kinds: tuple[Any, ...]) -> Any:
        signature = tuple(_type_name(kind) for kind in kinds)
        with _loading:
            if kinds not in self._functions:
                parameters: list[Any] = [_SCALARS.get(word, ctypes.c_void_p) for word in signature]
                prototype = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, *parameters)
                self._functions[kinds] = prototype(_address(self.module, self.name, signature))
        return self._functions[kinds]


def as_bits(values: np.ndarray) -> np.ndarray:
    """Values by their size alone, so that one kernel moves every type of that size, bit for bit."""
    return values if values.itemsize == 16 else values.view(f"u{values.itemsize}")


def _type_name(kind: str | bool) -> str:
    if isinstance(kind, bool):
        return "float64" if kind else "int64"
    return "*uint8" if kind == "?" else f"*{np.dtype(kind).name}"


def _address(module: str, name: str, signature: tuple[str, ...]) -> int:
    key = kernel_key(module, name, signature)
    if code := cache.fetch(name, key):
        with contextlib.suppress(elf.LoadError):
            return _load(code)
    for listener in on_compile:
        listener()
    from spio_cli.native import compiler

    compiled = compiler.compile_kernel(module, name, signature)
    try:
        code = compiler.object_code(compiled)
        address = _load(code)
    except (elf.LoadError, RuntimeError, AttributeError):  # the last two: a numba or llvmlite that works otherwise
        return compiler.address_in_process(compiled)
    cache.store(name, key, code)
    return address


def _load(code: bytes) -> int:
    if elf.SUPPORTED:
        with contextlib.suppress(elf.LoadError):
            return elf.load(code)
    from spio_cli.native import mcjit

    return mcjit.load(code)
