"""Call a kernel by name. Its signature comes from the arguments, and its code from the cache or the compiler."""

import contextlib
import ctypes
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from spio_cli.native import cache, elf
from spio_cli.native.key import kernel_key

_SCALARS = {"int64": ctypes.c_int64, "float64": ctypes.c_double}
_SLOT_BYTES = 8
_Slots = ctypes.c_int64 * 2
_loading = threading.Lock()
_Compiler = Callable[[str, str, dict[str, str]], bytes | None]
_other_compilers: list[_Compiler] = []


class Kernels:
    """The kernels of one module, as attributes: `Kernels("spio_cli.matrix.select_kernels").count_kept(rows=…)`."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> "Kernel":
        if name.startswith("_"):
            raise AttributeError(name)
        kernel = self.__dict__[name] = Kernel(self._module, name)
        return kernel


class Kernel:
    """Call it with each argument by its name. The GIL is released while it runs.

    Arrays go in as pointers (bool as uint8), floats as float64 and all else as int64. The names are checked against
    the kernel's parameters when it is compiled, and are part of its key in the cache.
    """

    def __init__(self, module: str, name: str) -> None:
        self.module = module
        self.name = name
        self._functions: dict[tuple[Any, ...], Any] = {}

    def __call__(self, **arguments: Any) -> int:
        call, result = self._prepared(arguments)
        if call():
            raise RuntimeError(f"kernel {self.name} raised an exception")
        return result[0]

    def bound(self, **arguments: Any) -> Callable[[], object]:
        """The call with its arguments converted once, for timing. It keeps the arrays alive."""
        call, _ = self._prepared(arguments)
        call.__dict__.update(kernel=self, arguments=arguments)
        return call

    def _prepared(self, arguments: dict[str, Any]) -> tuple["partial[int]", Any]:
        """A call that returns 0 unless the kernel raised, and the slot in which it leaves its result."""
        kinds = []
        passed: list[Any] = []
        for name, argument in arguments.items():
            if isinstance(argument, np.ndarray):
                if not (argument.flags.c_contiguous and argument.dtype.isnative):
                    raise TypeError(f"{self.name} needs {name} contiguous, and in this machine's byte order")
                kinds.append(argument.dtype.char)
                passed.append(argument.ctypes.data)
            elif isinstance(argument, float):
                kinds.append("float64")
                passed.append(argument)
            else:
                kinds.append("int64")
                passed.append(int(argument))
        key = (*arguments, *kinds)
        if key not in self._functions:
            self._specialise(key, dict(zip(arguments, map(_type_name, kinds), strict=True)))
        function, order = self._functions[key]
        # Numba's convention: status = f(&result, &exception, arguments...).
        slots = _Slots()
        return partial(function, slots, ctypes.byref(slots, _SLOT_BYTES), *[passed[at] for at in order]), slots

    def _specialise(self, key: tuple[str, ...], types: dict[str, str]) -> None:
        with _loading:
            if key in self._functions:
                return
            address, parameters = _loaded(self.module, self.name, types)
            c_types: list[Any] = [_SCALARS.get(types[name], ctypes.c_void_p) for name in parameters]
            prototype = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, *c_types)
            order = [list(types).index(name) for name in parameters]
            self._functions[key] = (prototype(address), order)


def rebound(call: Any, swaps: list[tuple[np.ndarray, np.ndarray]]) -> Callable[[], object]:
    """A call from `Kernel.bound`, with the second array of each pair wherever it had the first."""
    new = {id(old): array for old, array in swaps}
    return call.kernel.bound(**{name: new.get(id(argument), argument) for name, argument in call.arguments.items()})


def as_bits(values: np.ndarray) -> np.ndarray:
    """Values by their size alone, so that one kernel moves every type of that size, bit for bit."""
    return values if values.itemsize == 16 else values.view(f"u{values.itemsize}")


def _type_name(kind: str) -> str:
    if kind in _SCALARS:
        return kind
    return "*uint8" if kind == "?" else f"*{np.dtype(kind).name}"


def ask_before_compiling(compiler: _Compiler) -> None:
    """`compiler` stands for `cache_entry` in another process. If it gives None, this one compiles after all."""
    _other_compilers.append(compiler)


def cache_entry(module: str, name: str, types: dict[str, str]) -> bytes:
    """A kernel for another process to load. It is compiled and stored if the cache lacks it."""
    key = _key(module, name, types)
    if entry := cache.fetch(name, key):
        return entry
    _require_executable_memory()
    from spio_cli.native import compiler

    compiled, parameters = compiler.compile_kernel(module, name, types)
    entry = _entry(parameters, compiler.object_code(compiled))
    cache.store(name, key, entry)
    return entry


def _key(module: str, name: str, types: dict[str, str]) -> bytes:
    return kernel_key(module, name, tuple(sorted(f"{parameter}: {kind}" for parameter, kind in types.items())))


def _entry(parameters: list[str], code: bytes) -> bytes:
    return " ".join(parameters).encode() + b"\n" + code


def _loaded(module: str, name: str, types: dict[str, str]) -> tuple[int, list[str]]:
    """The kernel's address, and its parameters in their order. A cache entry has those on its first line."""
    key = _key(module, name, types)
    entry = cache.fetch(name, key)
    for ask in _other_compilers:
        entry = entry or ask(module, name, types)
    if entry:
        first_line, _, code = entry.partition(b"\n")
        with contextlib.suppress(elf.LoadError):
            return _load(code), first_line.decode().split()
    _require_executable_memory()
    from spio_cli.native import compiler

    compiled, parameters = compiler.compile_kernel(module, name, types)
    try:
        code = compiler.object_code(compiled)
        address = _load(code)
    except (elf.LoadError, RuntimeError, AttributeError):  # the last two: a numba or llvmlite that works otherwise
        return compiler.address_in_process(compiled), parameters
    cache.store(name, key, _entry(parameters, code))
    return address, parameters


def _load(code: bytes) -> int:
    if elf.SUPPORTED:
        with contextlib.suppress(elf.LoadError):
            return elf.load(code)
    _require_executable_memory()
    from spio_cli.native import mcjit

    return mcjit.load(code)


def _require_executable_memory() -> None:
    """Before LLVM gets to work. `elf` notices a refusal by itself."""
    from spio_cli.native import executable_memory

    executable_memory.require()
