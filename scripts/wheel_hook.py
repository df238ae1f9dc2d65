"""Hatch's hook: with SPIO_KERNELS, which `scripts/build-wheel` sets, the wheel carries that folder of kernels."""

import os
import platform
import sysconfig

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class KernelsHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        if folder := os.environ.get("SPIO_KERNELS"):
            build_data["force_include"][folder] = "spio_cli/native/kernels.d"
            build_data["pure_python"] = False
            build_data["tag"] = f"py3-none-{_platform()}"


def _platform() -> str:
    """A kernel calls nothing of Python's, and finds libc's and libm's functions by name, in any version of them."""
    if platform.libc_ver()[0] == "glibc":
        return f"manylinux_2_17_{platform.machine()}"
    return sysconfig.get_platform().replace("-", "_").replace(".", "_")
