"""What LLVM knows of this processor, for systems that do not say it in /proc/cpuinfo."""

import llvmlite.binding as llvm


def describe_host() -> str:
    return f"{llvm.get_host_cpu_name()} {llvm.get_host_cpu_features().flatten()}"


def host_features() -> set[str]:
    return {name for name, is_present in llvm.get_host_cpu_features().items() if is_present}
