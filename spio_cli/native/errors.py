"""The failure that a user can mend. It stands alone, so that naming it does not import ctypes."""


class ExecutableMemoryError(RuntimeError):
    """The system forbids making memory executable, so no kernel can run."""

    hint = "lift that restriction for spio: under systemd set MemoryDenyWriteExecute=no; under SELinux allow execmem"
