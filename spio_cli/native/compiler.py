"""Compile one kernel for one signature with numba, and cut it loose from numba's runtime."""

import importlib
from typing import Any

import llvmlite.binding as llvm
from numba import types

from spio_cli.native import mcjit
from spio_cli.native.elf import ENTRY, LoadError, library_symbol


def compile_kernel(module: str, name: str, signature: tuple[str, ...]) -> Any:
    """Numba's compile result. In `signature`, "*int32" is a pointer and "int64" a scalar."""
    function = getattr(importlib.import_module(module), name)
    arguments = tuple(
        types.CPointer(getattr(types, word[1:])) if word.startswith("*") else getattr(types, word) for word in signature
    )
    function.compile(arguments)
    compiled = function.overloads[arguments]
    if compiled.signature.return_type not in (types.int64, types.none):
        raise TypeError(f"{module}.{name} must return an int64 or nothing")
    return compiled


def address_in_process(compiled: Any) -> int:
    return compiled.library.get_pointer_to_function(compiled.fndesc.mangled_name)


def object_code(compiled: Any) -> bytes:
    """An object file whose only export is the kernel, and whose only imports are from libc and libm."""
    if compiled.library.has_dynamic_globals:
        raise LoadError("an address of this process is compiled in")
    module = llvm.parse_assembly(compiled.library.get_llvm_str())
    inner = compiled.fndesc.mangled_name
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != inner:
            symbol.linkage = "internal"
    entry = module.get_function(inner)
    entry.name, entry.linkage = ENTRY, "external"
    machine, passes = mcjit.host_machine(), llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3)))
    # An unresolved symbol would load silently and crash when called.
    for symbol in (*module.functions, *module.global_variables):
        if symbol.is_declaration and not symbol.name.startswith("llvm."):
            library_symbol(symbol.name)
    return machine.emit_object(module)
