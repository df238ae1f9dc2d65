"""Compile one kernel for one signature with numba, and cut it loose from numba's runtime."""

import importlib
import inspect
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import llvmlite.binding as llvm
from numba import config, types

from spio_cli.native import announcements, mcjit
from spio_cli.native.elf import ENTRY, library_symbol
from spio_cli.native.errors import LoadError

_MODEL_ATTRIBUTE = re.compile(r'"(?:target-cpu|target-features|tune-cpu)"="[^"]*"')


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """A kernel cannot run as Python. NUMBA_DISABLE_JIT is meant for the caller's own code, which gets it back."""
    was_disabled = config.DISABLE_JIT
    config.DISABLE_JIT = False
    try:
        yield
    finally:
        config.DISABLE_JIT = was_disabled


@_jit_enabled()
def compile_kernel(module: str, name: str, given: dict[str, str]) -> tuple[Any, list[str]]:
    """Numba's compile result, and the kernel's parameters. Among the `given` types, "*int32" is a pointer."""
    announcements.announce_compiling()
    function = getattr(importlib.import_module(module), name)
    parameters = list(inspect.signature(function.py_func).parameters)
    if set(parameters) != set(given):
        raise TypeError(f"{module}.{name} takes {', '.join(parameters)}, and was given {', '.join(given)}")
    signature = tuple(_numba_type(given[parameter]) for parameter in parameters)
    function.compile(signature)
    compiled = function.overloads[signature]
    if compiled.signature.return_type not in (types.int64, types.none):
        raise TypeError(f"{module}.{name} must return an int64 or nothing")
    return compiled, parameters


def _numba_type(name: str) -> Any:
    if name.startswith("*"):
        return types.CPointer(getattr(types, name[1:]))
    return getattr(types, name)


def address_in_process(compiled: Any) -> int:
    return compiled.library.get_pointer_to_function(compiled.fndesc.mangled_name)


def object_code(compiled: Any, instruction_set: str | None = None) -> bytes:
    """An object file whose only export is the kernel, and whose only imports are from libc and libm."""
    if compiled.library.has_dynamic_globals:
        raise LoadError("an address of this process is compiled in")
    module = llvm.parse_assembly(_for_any_model(compiled.library.get_llvm_str()))
    inner = compiled.fndesc.mangled_name
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != inner:
            symbol.linkage = "internal"
    entry = module.get_function(inner)
    entry.name = ENTRY
    entry.linkage = "external"
    machine = mcjit.target_machine(instruction_set)
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3)))
    # An unresolved symbol would load silently and crash when called.
    for symbol in (*module.functions, *module.global_variables):
        if symbol.is_declaration and not symbol.name.startswith("llvm."):
            library_symbol(symbol.name)
    return machine.emit_object(module)


def _for_any_model(assembly: str) -> str:
    """Numba optimises for this model, but leaves portable code: instructions are chosen only when it is emitted.

    An attribute on a function would overrule the machine that emits it, and an x86 intrinsic is an instruction.
    """
    if "@llvm.x86." in assembly:
        raise LoadError("an instruction of this processor is compiled in")
    return _MODEL_ATTRIBUTE.sub("nounwind", assembly)  # a list of attributes may not be empty, and no kernel unwinds
