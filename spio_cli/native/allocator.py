"""Tune glibc's allocator for a command-line run. A library caller's process is left as it is."""

import ctypes
import sys
from contextlib import suppress

# The parameters of mallopt.
_TRIM_THRESHOLD = -1
_MMAP_THRESHOLD = -3
_ARENA_MAX = -8
_LARGEST_ON_HEAP = 4 << 20
_FREE_BYTES_KEPT = 32 << 20

_libc: ctypes.CDLL | None = None  # once the process is known to be spio's own


def reuse_small_buffers() -> None:
    """Keep the buffers of text chunks on the heap, so that each chunk does not fault its pages in again."""
    global _libc
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):
            libc = ctypes.CDLL(None)
            libc.mallopt(_ARENA_MAX, 1)
            _libc = libc
    suit(task_factor=1)


def suit(task_factor: int) -> None:
    """With that factor, the buffers are so much larger, and there are so many more of them."""
    if _libc:
        _libc.mallopt(_MMAP_THRESHOLD, _LARGEST_ON_HEAP * task_factor)
        _libc.mallopt(_TRIM_THRESHOLD, _FREE_BYTES_KEPT * task_factor**2)
