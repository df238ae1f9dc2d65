"""Bytes going out, to a file or a stream. A transaction opens these."""

import errno
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, BinaryIO, TypeAlias

from spio_cli.core.context import Context
from spio_cli.core.units import format_size
from spio_cli.files import compression, offsets
from spio_cli.files.scratch import Scratch

_COPY_BYTES = 1 << 22
_LEAST_BYTES_TO_ALLOCATE = 1 << 20
_SHARE_OF_MEMORY = 16  # for what has to wait for its turn in a stream
_LEAST_THREADS_FOR_A_WRITER = 3
_LEAST_BYTES_FOR_A_WRITER = 1 << 24
_BATCH_BYTES = 1 << 22

_Batch: TypeAlias = list[tuple[int, memoryview]]


class Sink(ABC):
    """Append with `write`; or `reserve` room and fill every byte of it with `write_at`, in any order."""

    def __init__(self, name: str, context: Context) -> None:
        self.name = name
        self.context = context
        self.size = 0  # before compression
        self.file_bytes = 0

    @abstractmethod
    def write_at(self, offset: int, data: Any) -> None:
        """The sink may keep `data` for a while: do not change it afterwards."""

    def write_all_at(self, pieces: Iterable[tuple[int, Any]]) -> None:
        """`write_at` for each offset and its data."""
        for offset, data in pieces:
            self.write_at(offset, data)

    def reserve(self, size: int) -> int:
        self.size += size
        return self.size - size

    def write(self, data: Any) -> None:
        view = offsets.byte_view(data)
        self.size += len(view)
        self.write_at(self.size - len(view), view)

    @contextmanager
    def seekable(self) -> Iterator[BinaryIO]:
        """A file object, for libraries that write a whole output themselves."""
        scratch = Scratch(self.context)
        with open(scratch.file.fileno(), "r+b", closefd=False) as file:
            yield file
            file.seek(0)
            while data := file.read(_COPY_BYTES):
                self.write(data)

    def finish(self) -> None:
        self.file_bytes = self.size


class FileSink(Sink):
    def __init__(self, name: str, context: Context, file: BinaryIO) -> None:
        super().__init__(name, context)
        self._file = file
        self._written = 0

    def reserve(self, size: int) -> int:
        if size > _LEAST_BYTES_TO_ALLOCATE and hasattr(os, "posix_fallocate"):
            self._allocate(size)
        return super().reserve(size)

    def _allocate(self, size: int) -> None:
        disk = os.fstatvfs(self._file.fileno())
        if disk.f_blocks and size > disk.f_bfree * disk.f_frsize:
            free = format_size(disk.f_bavail * disk.f_frsize)
            raise OSError(errno.ENOSPC, f"it needs {format_size(size)}, and the disk has {free} free")
        with suppress(OSError):  # only a speed-up; the writes report any real trouble
            os.posix_fallocate(self._file.fileno(), self.size, size)

    def write_at(self, offset: int, data: Any) -> None:
        view = offsets.byte_view(data)
        offsets.write_at(self._file, offset, view)
        self._count(len(view))

    def write_all_at(self, pieces: Iterable[tuple[int, Any]]) -> None:
        """A file takes one writer at a time, so with cores to spare, one thread does nothing else."""
        threads = self.context.threads
        if threads.count < _LEAST_THREADS_FOR_A_WRITER or self.size - self._written < _LEAST_BYTES_FOR_A_WRITER:
            return super().write_all_at(pieces)
        batches = _batches(pieces, _BATCH_BYTES * self.context.task_factor)
        with closing(threads.behind(self._write_batch, batches)) as sizes:
            for size in sizes:
                self._count(size)

    def _write_batch(self, batch: _Batch) -> int:
        offsets.write_together(self._file, batch)
        return sum(len(view) for _, view in batch)

    def _count(self, size: int) -> None:
        self._written += size
        if self._written < self.size:
            self.context.progress("writing", self._written, self.size)

    @contextmanager
    def seekable(self) -> Iterator[BinaryIO]:
        with open(self._file.fileno(), "r+b", closefd=False) as file:
            yield file
            self.size = file.seek(0, os.SEEK_END)


def _batches(pieces: Iterable[tuple[int, Any]], batch_bytes: int) -> Iterator[_Batch]:
    """Each is worth handing to another thread, and yet so short that Ctrl-C is heard."""
    batch: _Batch = []
    size = 0
    for offset, data in pieces:
        view = offsets.byte_view(data)
        for start in range(0, len(view), batch_bytes):
            part = view[start : start + batch_bytes]
            batch.append((offset + start, part))
            size += len(part)
            if size >= batch_bytes:
                yield batch
                batch = []
                size = 0
    yield batch


class StreamSink(Sink):
    """A pipe or a compressor. What arrives early waits for its turn, in memory or in a scratch file."""

    def __init__(self, name: str, context: Context, file: BinaryIO, kind: compression.Compression | None) -> None:
        super().__init__(name, context)
        self._file = file
        self._packer = compression.Packer(kind, self._emit) if kind else None
        self._sent = 0
        self._held = 0
        self._waiting: dict[int, memoryview | tuple[int, int]] = {}
        self._scratch: Scratch | None = None

    def write_at(self, offset: int, data: Any) -> None:
        view = offsets.byte_view(data)
        if not view:
            return
        if offset != self._sent:
            self._waiting[offset] = self._hold(view)
            return
        self._send(view)
        while held := self._waiting.pop(self._sent, None):
            self._send(self._release(held))

    def finish(self) -> None:
        assert self._sent == self.size, "reserved room was left unwritten"
        if self._packer:
            self._packer.finish()
        self._file.flush()

    def _hold(self, view: memoryview) -> memoryview | tuple[int, int]:
        if self._held + len(view) <= self.context.budget.usable // _SHARE_OF_MEMORY:
            self._held += len(view)
            return memoryview(bytes(view))  # a view would keep its whole band alive
        self._scratch = self._scratch or Scratch(self.context)
        return self._scratch.append(view), len(view)

    def _release(self, held: memoryview | tuple[int, int]) -> memoryview:
        if isinstance(held, memoryview):
            self._held -= len(held)
            return held
        assert self._scratch
        view = memoryview(bytearray(held[1]))
        self._scratch.read_into(held[0], view)
        return view

    def _send(self, view: memoryview) -> None:
        self._sent += len(view)
        if self._packer:
            self._packer.add(view)
        else:
            self._emit(view)

    def _emit(self, data: bytes | memoryview) -> None:
        view = memoryview(data)
        self.file_bytes += len(view)
        while view:
            view = view[self._file.write(view) :]
