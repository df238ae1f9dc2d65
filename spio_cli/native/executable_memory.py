"""Find out whether this process may run code that it made. LLVM does not check, and crashes where it may not."""

import ctypes
import errno
import mmap
import sys

from spio_cli.native.errors import ExecutableMemoryError


def require() -> None:
    """Try it on one page. A process can give up the right at any time, so the answer is not kept."""
    if sys.platform != "linux":
        return
    libc = ctypes.CDLL(None, use_errno=True)
    with mmap.mmap(-1, mmap.PAGESIZE, flags=mmap.MAP_PRIVATE) as page:
        address = ctypes.addressof(ctypes.c_char.from_buffer(page))
        protection = mmap.PROT_READ | mmap.PROT_EXEC
        failed = libc.mprotect(ctypes.c_void_p(address), ctypes.c_size_t(mmap.PAGESIZE), protection)
        if failed and ctypes.get_errno() in (errno.EACCES, errno.EPERM):
            raise ExecutableMemoryError("spio cannot run its kernels: this process may not make memory executable")
