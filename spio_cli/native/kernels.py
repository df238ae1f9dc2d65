"""Call a kernel by name. Its signature comes from the arguments, and its code from the wheel, cache or compiler."""

import contextlib
import ctypes
import functools
import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from spio_cli.native import announcements, cache, elf, executable_memory, processor, shipped
from spio_cli.native import key as keys
from spio_cli.native.errors import LoadError, ToolchainError

_SCALARS = {"int64": ctypes.c_int64, "float64": ctypes.c_double}
_SLOT_BYTES = 8
_Slots = ctypes.c_int64 * 2
_loading = threading.RLock()  # the first kernel that is compiled loads the probe
Compiler = Callable[[str, str, dict[str, str]], bytes | None]
_Code = tuple[int, list[str]]  # a kernel's address, and its parameters in their order
_Loader = Callable[[str, str, dict[str, str]], _Code]
_ROUTE_FAILURES = (LoadError, RuntimeError, AttributeError)  # the last two: a numba or llvmlite that works otherwise
_other_compilers: list[Compiler] = []


class Kernels:
    """The kernels of one module, as attributes: `Kernels("spio_cli.matrix.select_kernels").count_kept(rows=…)`."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> "Kernel":
        if name.startswith("_"):
            raise AttributeError(name)
        kernel = self.__dict__[name] = Kernel(self._module, name)
        return kernel


class Operand:
    """Stands for an array in bound calls, and is read at each call. Whoever sets the address has checked the array."""

    def __init__(self, dtype: np.dtype) -> None:
        self.dtype = dtype
        self.address = ctypes.c_void_p()


class Kernel:
    """Call it with each argument by its name. The GIL is released while it runs.

    Arrays go in as pointers (bool as uint8), floats as float64 and all else as int64. The names are checked against
    the kernel's parameters when it is compiled, and are part of its key in the cache.
    """

    def __init__(self, module: str, name: str, load: _Loader | None = None) -> None:
        self.module = module
        self.name = name
        self._load = load or _loaded
        self._functions: dict[tuple[Any, ...], Any] = {}

    def __call__(self, **arguments: Any) -> int:
        call, result = self._prepared(arguments)
        if call():
            raise RuntimeError(f"kernel {self.name} raised an exception")
        return result[0]

    def bound(self, **arguments: Any) -> Callable[[], object]:
        """The call with its arguments converted once. It keeps the arrays alive."""
        call, _ = self._prepared(arguments)
        call.__dict__.update(arguments=arguments)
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
            elif isinstance(argument, Operand):
                kinds.append(argument.dtype.char)
                passed.append(argument.address)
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
            address, parameters = self._load(self.module, self.name, types)
            c_types: list[Any] = [_SCALARS.get(types[name], ctypes.c_void_p) for name in parameters]
            prototype = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, *c_types)
            order = [list(types).index(name) for name in parameters]
            self._functions[key] = (prototype(address), order)


def as_bits(values: np.ndarray) -> np.ndarray:
    """Values by their size alone, so that one kernel moves every type of that size, bit for bit."""
    return values if values.itemsize == 16 else values.view(f"u{values.itemsize}")


def _type_name(kind: str) -> str:
    if kind in _SCALARS:
        return kind
    return "*uint8" if kind == "?" else f"*{np.dtype(kind).name}"


def ask_before_compiling(compiler: Compiler) -> None:
    """`compiler` stands for `entry_if_possible`. If it gives None, this one compiles after all."""
    _other_compilers.append(compiler)


def entry_if_possible(module: str, name: str, types: dict[str, str]) -> bytes | None:
    """A kernel for another process to load. It is compiled and stored if the cache lacks it."""
    key = cache_key(module, name, types)
    if entry := cache.fetch(name, key):
        return entry
    try:
        (entry,) = entries_for(module, name, types, [processor.instruction_set()]).values()
    except Exception:
        return None  # whoever asked then tries for itself, and reports the failure under its file
    cache.store(name, key, entry)
    return entry


def entries_for(module: str, name: str, types: dict[str, str], instruction_sets: list[str]) -> dict[str, bytes]:
    """Numba's work is done once for all."""
    compiled, parameters = _compiler().compile_kernel(module, name, types)
    _prove(through_object=True)
    return {each: _entry(parameters, _compiler().object_code(compiled, each)) for each in instruction_sets}


def cache_key(module: str, name: str, types: dict[str, str]) -> bytes:
    return keys.kernel_key(module, name, _signature(types))


def shipping_key(module: str, name: str, types: dict[str, str], instruction_set: str) -> bytes:
    return keys.shipping_key(module, name, _signature(types), instruction_set)


def _signature(types: dict[str, str]) -> tuple[str, ...]:
    return tuple(sorted(f"{parameter}: {kind}" for parameter, kind in types.items()))


def _entry(parameters: list[str], code: bytes) -> bytes:
    return " ".join(parameters).encode() + b"\n" + code


def _finished_entries(module: str, name: str, types: dict[str, str]) -> Iterator[bytes | None]:
    if shipped.are_present():
        yield shipped.fetch(name, shipping_key(module, name, types, processor.instruction_set()))
    yield cache.fetch(name, cache_key(module, name, types))
    for ask in _other_compilers:
        yield ask(module, name, types)


def _loaded(module: str, name: str, types: dict[str, str]) -> _Code:
    """An entry has the kernel's parameters on its first line."""
    for entry in filter(None, _finished_entries(module, name, types)):
        first_line, _, code = entry.partition(b"\n")
        with contextlib.suppress(LoadError):
            return _linked(code), first_line.decode().split()
    compiled, parameters = _compiler().compile_kernel(module, name, types)
    try:
        _prove(through_object=True)
        code = _compiler().object_code(compiled)
        address = _linked(code)
    except _ROUTE_FAILURES as failure:
        _prove(through_object=False)
        announcements.fall_back(f"spio cannot keep its kernels ({failure}), so every run compiles them again")
        return _compiler().address_in_process(compiled), parameters
    cache.store(name, cache_key(module, name, types), _entry(parameters, code))
    return address, parameters


@functools.cache
def _prove(*, through_object: bool) -> None:
    """Numba's convention is private. So before a process runs or keeps what it compiled, it tries a known answer."""

    def load(module: str, name: str, types: dict[str, str]) -> _Code:
        compiler = _compiler()
        compiled, parameters = compiler.compile_kernel(module, name, types)
        address = _linked(compiler.object_code(compiled)) if through_object else compiler.address_in_process(compiled)
        return address, parameters

    probe = Kernel("spio_cli.native.probe_kernels", "probe", load)
    result = np.zeros(1)
    returned = probe(numbers=np.array([5.0, 3.0]), first=1, factor=2.0, second=4, third=5, fourth=6, result=result)
    if (returned, result[0]) != (456, 8.375):
        raise ToolchainError("a test kernel gives a wrong answer with this numba and llvmlite")


def _linked(code: bytes) -> int:
    refusal = None
    if elf.SUPPORTED:
        try:
            return elf.load(code)
        except LoadError as error:
            refusal = error
    executable_memory.require()
    from spio_cli.native import mcjit

    address = mcjit.load(code)
    if refusal:
        announcements.fall_back(f"spio cannot link a kernel by itself ({refusal}), so it starts more slowly")
    return address


def _compiler() -> Any:
    """It imports numba."""
    executable_memory.require()
    from spio_cli.native import compiler

    return compiler
