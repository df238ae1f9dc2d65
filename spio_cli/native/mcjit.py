"""Load object code through llvmlite: the route for every platform that `elf` does not cover."""

from typing import Any

import llvmlite.binding as llvm

from spio_cli.native import elf

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()

_engines: list[Any] = []  # an engine owns its code, so each lives as long as the process


def describe_cpu() -> str:
    return f"{llvm.get_host_cpu_name()} {llvm.get_host_cpu_features().flatten()}"


def host_machine() -> Any:
    model = {"reloc": "pic", "codemodel": "small"} if elf.SUPPORTED else {"jit": True}
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=llvm.get_host_cpu_name(), features=llvm.get_host_cpu_features().flatten(), opt=3, **model
    )


def load(code: bytes) -> int:
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), host_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _engines.append(engine)
    address = engine.get_function_address(elf.ENTRY)
    if not address:
        raise elf.LoadError("the object has no entry point")
    return address
