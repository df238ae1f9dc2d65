"""A large gzip file on many cores, through rapidgzip.

rapidgzip runs in a process of its own, because it takes any amount of memory for data that packs well, and prints its
complaints. It is trusted with sound files only: on any trouble isal goes on from the same byte, and has the last word.
"""

import io
import os
import subprocess
import sys
from contextlib import suppress
from typing import Any, BinaryIO

from spio_cli.core.context import Context

LEAST_FILE_BYTES = 1 << 26
# rapidgzip does four times the work of isal.
LEAST_THREADS = 6
# Most streams are opened only for a look at their start.
FIRST_BYTES = 1 << 23
_SHARE_OF_MEMORY = 4  # while a file is read, its entries take a third at most
_BYTES_A_THREAD = 192 << 20
_PIPE_BYTES = 1 << 20
_PROGRAM = os.path.join(os.path.dirname(__file__), "inflating_program.py")


def hastened(stream: BinaryIO, file: BinaryIO, context: Context) -> BinaryIO:
    """The same bytes as `stream`, which inflates `file`; sooner, where that is worth the cores and the memory."""
    memory = context.budget.usable // _SHARE_OF_MEMORY
    threads = min(context.threads.count, memory // _BYTES_A_THREAD)
    if threads < LEAST_THREADS or os.fstat(file.fileno()).st_size < LEAST_FILE_BYTES:
        return stream
    return io.BufferedReader(_Hastened(stream, file, threads=threads, memory=memory))


class _Hastened(io.RawIOBase):
    def __init__(self, stream: BinaryIO, file: BinaryIO, *, threads: int, memory: int) -> None:
        self._stream = stream
        self._file = file
        self._command = [sys.executable, "-P", _PROGRAM, str(threads), str(memory)]
        self._program: subprocess.Popen[bytes] | None = None
        self._has_tried = False
        self._position = 0
        self._stream_position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._position >= FIRST_BYTES and not self._has_tried:
            self._has_tried = True
            with suppress(OSError):
                self._start()
        if program := self._program:
            count = program.stdout.readinto(buffer)  # type: ignore[union-attr]
            self._position += count
            if count or not len(buffer) or program.wait() == 0:
                return count
            self._stop()
        return self._read_stream(buffer)

    def close(self) -> None:
        self._stop()
        super().close()

    def _read_stream(self, buffer: Any) -> int:
        while behind := self._position - self._stream_position:
            skipped = self._stream.read(min(behind, _PIPE_BYTES))
            if not skipped:
                return 0
            self._stream_position += len(skipped)
        count = self._stream.readinto1(buffer)  # type: ignore[attr-defined]
        self._position = self._stream_position = self._position + count
        return count

    def _start(self) -> None:
        # The program moves about in the file, so it must not share this process's position in it.
        with open(self._file.name, "rb") as again:
            if not os.path.sameopenfile(again.fileno(), self._file.fileno()):
                return
            self._program = subprocess.Popen(
                [*self._command, str(self._position)],
                stdin=again,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                pipesize=_PIPE_BYTES,
            )

    def _stop(self) -> None:
        if self._program:
            with self._program:
                self._program.kill()
            self._program = None
