"""What can go wrong on the way to a kernel's machine code."""


class LoadError(Exception):
    """The object route does not work for this kernel here."""


class KernelError(RuntimeError):
    """No kernel can run, for a reason that the user can mend."""

    hint: str


class ExecutableMemoryError(KernelError):
    hint = "lift that restriction for spio: under systemd set MemoryDenyWriteExecute=no; under SELinux allow execmem"


class ToolchainError(KernelError):
    hint = "install spio again, so that pip brings the versions of numba and llvmlite that it is tested with"
