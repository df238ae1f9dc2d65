"""Which instructions kernels may use. Machines that give the same answer can share a cache."""

import os
import sys
from functools import cache

_MACHINE = os.uname().machine if hasattr(os, "uname") else os.environ.get("PROCESSOR_ARCHITECTURE", "")
IS_X86_64 = _MACHINE.lower() in ("x86_64", "amd64") and sys.maxsize > 2**32

# What each level of the x86-64 psABI adds to the one before: the flags of /proc/cpuinfo, with LLVM's names for them.
_X86_LEVELS = {
    "x86-64-v2": {
        "cx16": "cx16",
        "lahf_lm": "sahf",
        "pni": "sse3",
        "popcnt": "popcnt",
        "sse4_1": "sse4.1",
        "sse4_2": "sse4.2",
        "ssse3": "ssse3",
    },
    "x86-64-v3": {
        "abm": "lzcnt",
        "avx": "avx",
        "avx2": "avx2",
        "bmi1": "bmi",
        "bmi2": "bmi2",
        "f16c": "f16c",
        "fma": "fma",
        "movbe": "movbe",
        "xsave": "xsave",
    },
    "x86-64-v4": {
        "avx512bw": "avx512bw",
        "avx512cd": "avx512cd",
        "avx512dq": "avx512dq",
        "avx512f": "avx512f",
        "avx512vl": "avx512vl",
    },
}


@cache
def instruction_set() -> str:
    """On x86-64 the level, by LLVM's name for it. On ARM Linux the list of features. Elsewhere the model too."""
    if IS_X86_64:
        return x86_level(_cpuinfo("flags") or features_from_llvm())
    if features := arm_features():
        return " ".join(["arm", *sorted(features)])
    import llvmlite.binding as llvm

    return f"{llvm.get_host_cpu_name()} {llvm.get_host_cpu_features().flatten()}"


def family() -> list[str]:
    """The instruction sets that this machine can make code for."""
    return ["x86-64", *_X86_LEVELS] if IS_X86_64 else [instruction_set()]


def x86_level(flags: set[str]) -> str:
    """The highest level that has no flag missing. The flags may have Linux's names or LLVM's."""
    reached = "x86-64"
    for level, needed in _X86_LEVELS.items():
        if not (flags.issuperset(needed.keys()) or flags.issuperset(needed.values())):
            break
        reached = level
    return reached


def arm_features() -> set[str]:
    """Empty on other processors, and where the system does not tell."""
    return _cpuinfo("Features")


def _cpuinfo(field: str) -> set[str]:
    """The words of a field of the first core. Reading on would make Linux visit every core."""
    try:
        with open("/proc/cpuinfo", errors="replace") as file:
            for line in file:
                name, _, words = line.partition(":")
                if name.strip() == field:
                    return set(words.split())
    except OSError:
        pass
    return set()


def features_from_llvm() -> set[str]:
    """For systems that have no /proc/cpuinfo."""
    import llvmlite.binding as llvm

    return {name for name, is_present in llvm.get_host_cpu_features().items() if is_present}
