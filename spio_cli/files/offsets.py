"""Reading and writing at an offset, from several threads, on any platform."""

import os
import threading
from operator import itemgetter
from typing import Any, BinaryIO

_STEP = 1 << 26  # short enough calls that Ctrl-C is heard
_PIECES_A_CALL = 512  # systems take 1,024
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


def write_together(file: BinaryIO, pieces: list[tuple[int, memoryview]]) -> None:
    """Each piece at its offset. Those that adjoin take one call, since a thread waits for the GIL after each."""
    runs: list[tuple[int, list[memoryview]]] = []
    end = None
    for offset, data in sorted(pieces, key=itemgetter(0)):
        if offset != end or len(runs[-1][1]) == _PIECES_A_CALL:
            runs.append((offset, []))
        runs[-1][1].append(data)
        end = offset + len(data)
    for offset, views in runs:
        written_until = offset + (os.pwritev(file.fileno(), views, offset) if hasattr(os, "pwritev") else 0)
        for data in views:  # whatever that call has left
            done = max(written_until - offset, 0)
            write_at(file, offset + done, data[done:])
            offset += len(data)
