"""Reading and writing at an offset, from several threads, on any platform."""

import os
import threading
from typing import Any, BinaryIO

_STEP = 1 << 26  # short enough calls that Ctrl-C is heard
_seeking = threading.Lock()


def byte_view(data: Any) -> memoryview:
    view = memoryview(data)
    return view.cast("B") if view.nbytes else memoryview(bytearray())


def read_at(file: BinaryIO, offset: int, buffer: memoryview) -> int:
    """Fill `buffer` as far as the file goes, and return how far that was."""
    done = 0
    while done < len(buffer):
        part = buffer[done : done + _STEP]
        if hasattr(os, "preadv"):
            count = os.preadv(file.fileno(), [part], offset + done)
        else:
            with _seeking:
                file.seek(offset + done)
                count = file.readinto(part)  # type: ignore[attr-defined]
        if not count:
            break
        done += count
    return done


def write_at(file: BinaryIO, offset: int, data: memoryview) -> None:
    done = 0
    while done < len(data):
        part = data[done : done + _STEP]
        if hasattr(os, "pwrite"):
            done += os.pwrite(file.fileno(), part, offset + done)
        else:
            with _seeking:
                file.seek(offset + done)
                done += file.write(part)
