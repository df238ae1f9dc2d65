"""Tune glibc's allocator for a command-line run. A library caller's process is left as it is."""

import ctypes
import sys
from contextlib import suppress

# The parameters of mallopt.
_TRIM_THRESHOLD = -1
_MMAP_THRESHOLD = -3
_ARENA_MAX = -8
_SETTINGS = {_MMAP_THRESHOLD: 4 << 20, _TRIM_THRESHOLD: 32 << 20, _ARENA_MAX: 1}


def reuse_small_buffers() -> None:
    """Keep the buffers of text chunks on the heap, so that each chunk does not fault its pages in again."""
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):
            libc = ctypes.CDLL(None)
            for parameter, value in _SETTINGS.items():
                libc.mallopt(parameter, value)
