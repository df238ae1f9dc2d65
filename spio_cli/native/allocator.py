"""Tune glibc's allocator for a command-line run. A library caller's process is left as it is."""

import ctypes
import sys
from contextlib import suppress

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8


def reuse_small_buffers() -> None:
    """Keep the buffers of text chunks on the heap, so that each chunk does not fault its pages in again."""
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):
            libc = ctypes.CDLL(None)
            for parameter, value in ((_MMAP_THRESHOLD, 4 << 20), (_TRIM_THRESHOLD, 32 << 20), (_ARENA_MAX, 1)):
                libc.mallopt(parameter, value)
