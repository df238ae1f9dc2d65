"""Reading and writing at an offset, from several threads, on any platform; and scratch files."""

import os
import threading
from typing import Any, BinaryIO

from spio_cli.core.errors import OutputError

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


class Scratch:
    """A temporary file without a name, so that nothing is left however the process ends."""

    def __init__(self, folder: str | None) -> None:
        import tempfile
        import weakref

        self._folder = folder
        self.size = 0
        try:
            self.file: BinaryIO = tempfile.TemporaryFile(dir=folder, prefix="spio-", buffering=0)  # noqa: SIM115
        except OSError as error:
            raise self._failure(error) from error
        weakref.finalize(self, self.file.close)

    def append(self, data: Any) -> int:
        """Add the bytes and return their offset."""
        offset, view = self.size, byte_view(data)
        try:
            write_at(self.file, offset, view)
        except OSError as error:
            raise self._failure(error) from error
        self.size += len(view)
        return offset

    def read_into(self, offset: int, buffer: memoryview) -> int:
        return read_at(self.file, offset, buffer)

    def _failure(self, error: OSError) -> OutputError:
        return OutputError(
            f"cannot write a temporary file in {self._folder or 'the temporary folder'}: {error.strerror}",
            hint="name a folder with more room in --temp-dir",
        )
