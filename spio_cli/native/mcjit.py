"""Load object code through llvmlite: the route for every platform that `elf` does not cover."""

from typing import Any

import llvmlite.binding as llvm

from spio_cli.native import elf, processor
from spio_cli.native.errors import LoadError

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()

_engines: list[Any] = []  # an engine owns its code, so each lives as long as the process


def target_machine(instruction_set: str | None = None) -> Any:
    """A machine with the instructions of one of `processor.family`, by default this one's, and no others."""
    if processor.IS_X86_64:
        cpu = instruction_set or processor.instruction_set()
        features = ""
    else:
        cpu = "generic" if processor.arm_features() else llvm.get_host_cpu_name()
        features = llvm.get_host_cpu_features().flatten()
    model = {"reloc": "pic", "codemodel": "small"} if elf.SUPPORTED else {"jit": True}
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=cpu, features=features, opt=3, **model)


def load(code: bytes) -> int:
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _engines.append(engine)
    address = engine.get_function_address(elf.ENTRY)
    if not address:
        raise LoadError("the object has no entry point")
    return address
