"""Bytes coming in, from a file, a pipe or a decompressor, all readable at any offset or as a stream.

Nothing is memory-mapped: a file that shrinks under a mapping kills the process.
"""

import errno
import io
import os
import stat
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO

from spio_cli.core import limits
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, Place
from spio_cli.core.rules import Rule
from spio_cli.files import compression, offsets
from spio_cli.files.paths import Location, OpenFile
from spio_cli.files.scratch import Scratch

# What is read from a stream at a time.
_LEAST_PULL = 1 << 16
_MOST_PULL = 1 << 22
# A stream's bytes go to disk once they take this share of the memory.
_SHARE_OF_MEMORY = 8
_LEAST_BYTES_IN_MEMORY = 1 << 20
# The search for a checksum gives up on a file that unpacks to more than gzip can.
_GREATEST_RATIO = 1032


class Source(ABC):
    """One input, with its compression undone."""

    def __init__(self, name: str, context: Context) -> None:
        self.name = name
        self.context = context
        self.parts: dict[str, str] = {}  # if it is the first part in a folder: the path of each, by its path in there
        self.compression: str | None = None
        self.file_bytes: int | None = None  # as it lies on disk
        self.file: BinaryIO | None = None  # if the bytes are those of a whole file on disk

    @abstractmethod
    def read_into(self, offset: int, buffer: memoryview) -> int:
        """Fill `buffer` as far as the data goes, and return how far that was."""

    @abstractmethod
    def size_up_to(self, most: int) -> int:
        """The size, or `most` if that is less. A stream is unpacked no further than that."""

    def read(self, offset: int, size: int) -> bytes:
        """Up to `size` bytes."""
        buffer = memoryview(bytearray(max(self.size_up_to(offset + size) - offset, 0)))
        return bytes(buffer[: self.read_into(offset, buffer)])

    def read_exactly(self, offset: int, size: int, what: str) -> bytes:
        self.require(offset, size, what)
        return self.read(offset, size)

    def require(self, offset: int, size: int, what: str) -> None:
        """Check a header's claim against the bytes that are there, before anything is allocated for it."""
        end = self.size_up_to(offset + size)
        if end < offset + size:
            raise InputError(
                f"the file ends inside {what}, which needs {size:,} bytes from byte {offset:,}",
                rule=Rule.TRUNCATED,
                place=Place(byte=end),
                hint="the file is cut short or its header is damaged; fetch or write it again",
            )

    def bytes_after(self, offset: int) -> int:
        """How much follows the declared data, counted no further than the limit on such slack."""
        return self.size_up_to(offset + limits.SLACK_BYTES) - offset

    def size(self) -> int:
        """The whole size. This unpacks all of a stream, so prefer `require`."""
        return self.size_up_to(limits.INT64_MAX)

    def stream(self, last_use: bool = False) -> BinaryIO:
        """The bytes from the start, in order. With `last_use`, a pipe keeps no copy of them."""
        return self.seekable()

    def seekable(self) -> BinaryIO:
        """A file object, for libraries that want one."""
        return io.BufferedReader(_Cursor(self))


class FileSource(Source):
    def __init__(self, name: str, context: Context, file: BinaryIO) -> None:
        super().__init__(name, context)
        self.file = self._file = file
        self._size = self.file_bytes = os.fstat(file.fileno()).st_size

    def read_into(self, offset: int, buffer: memoryview) -> int:
        wanted = max(min(len(buffer), self._size - offset), 0)
        try:
            count = offsets.read_at(self._file, offset, buffer[:wanted])
        except OSError as error:
            raise InputError(f"cannot read: {error.strerror}", place=Place(byte=offset)) from error
        if count < wanted:
            raise InputError(
                "the file shrank while it was being read",
                rule=Rule.TRUNCATED,
                place=Place(byte=offset + count),
                hint="wait until whatever writes it has finished",
            )
        return count

    def size_up_to(self, most: int) -> int:
        return min(self._size, most)


class StreamSource(Source):
    """Bytes that come in order. Reading at an offset keeps all before it: in memory at first, then on disk.

    `reopen(last_use)` starts the stream again; a pipe has no such thing. Unlike a file, it is not for threads.
    """

    def __init__(
        self, name: str, context: Context, stream: BinaryIO | None, reopen: Callable[[bool], BinaryIO] | None = None
    ) -> None:
        super().__init__(name, context)
        self._stream = stream
        self._reopen = reopen
        self._memory = bytearray()
        self._disk: Scratch | None = None
        self._kept = 0
        self._ended = False
        self.keeps_all = False

    def read_into(self, offset: int, buffer: memoryview) -> int:
        count = max(self.size_up_to(offset + len(buffer)) - offset, 0)
        if self._disk:
            return self._disk.read_into(offset, buffer[:count])
        with memoryview(self._memory) as memory:
            buffer[:count] = memory[offset : offset + count]
        return count

    def size_up_to(self, most: int) -> int:
        while self._kept < most and not self._ended:
            stream = self._upstream()
            size = min(max(most - self._kept, _LEAST_PULL), _MOST_PULL)
            data = getattr(stream, "read1", stream.read)(size)
            self._ended = not data
            self._keep(data)
        return min(self._kept, most)

    def stream(self, last_use: bool = False) -> BinaryIO:
        if self._reopen and not self._ended:
            return self._reopen(last_use)
        if last_use and not (self._ended or self.keeps_all):
            return io.BufferedReader(_Handover(self, self._kept, self._upstream()))
        return self.seekable()

    def _upstream(self) -> BinaryIO:
        if self._stream is None:
            assert self._reopen
            self._stream = self._reopen(False)
        return self._stream

    def _keep(self, data: bytes) -> None:
        self._kept += len(data)
        room = max(self.context.budget.usable // _SHARE_OF_MEMORY, _LEAST_BYTES_IN_MEMORY)
        if not self._disk and self._kept > room:
            self._disk = Scratch(self.context)
            self._disk.append(self._memory)
            self._memory = bytearray()
        if self._disk:
            self._disk.append(data)
        else:
            self._memory += data


class _Cursor(io.RawIOBase):
    def __init__(self, source: Source) -> None:
        self._source = source
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset
        if whence == os.SEEK_CUR:
            position += self._position
        elif whence == os.SEEK_END:
            position += self._source.size()
        if position < 0:
            raise OSError(errno.EINVAL, "cannot seek before the start")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        count = self._source.read_into(self._position, offsets.byte_view(buffer))
        self._position += count
        return count


class _Handover(io.RawIOBase):
    """What a pipe's source has kept, and then the pipe itself."""

    def __init__(self, source: Source, kept: int, rest: BinaryIO) -> None:
        self._start = _Cursor(source)
        self._left = kept
        self._rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._left:
            # One read at a time, so that Ctrl-C is heard between them.
            return self._rest.readinto1(buffer)  # type: ignore[attr-defined]
        count = self._start.readinto(memoryview(buffer)[: self._left])
        self._left -= count
        return count


class _Borrowed(io.RawIOBase):
    """A caller's file object, which need have only `read`. Closing this leaves it open."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def unpacked(source: Source) -> Source:
    """The source with its compression undone: two layers at most, as a download that was packed twice has."""
    for _ in range(2):
        if kind := compression.of_content(source.read(0, 16)):
            source = _unpack(source, kind)
    return source


def _unpack(packed: Source, kind: compression.Compression) -> Source:
    def reopen(last_use: bool) -> BinaryIO:
        stream = compression.decompressed(packed.stream(last_use), kind)
        if kind.name == "gzip" and packed.file:
            from spio_cli.files.parallel_gzip import hastened

            return hastened(stream, packed.file, packed.context)
        return stream

    source = StreamSource(packed.name, packed.context, None, reopen)
    source.compression = kind.name
    source.file_bytes = packed.file_bytes
    return source


def packing_damage(source: Source) -> InputError | None:
    """What a second reading of a compressed file finds, up to its checksum. A pipe has no second reading."""
    if not (source.compression and source.file_bytes):
        return None
    left = _GREATEST_RATIO * source.file_bytes
    try:
        with source.stream(last_use=True) as stream:
            while left > 0 and (data := stream.read(_MOST_PULL)):
                left -= len(data)
    except InputError as error:
        return error if error.rule == Rule.DAMAGED else None
    return None


@contextmanager
def _blaming_damage(source: Source) -> Iterator[Source]:
    """Damage often shows as a bad line long before the checksum, and advice on that line would mislead."""
    try:
        yield source
    except InputError as error:
        is_its_own = f"{error.file or source.name}:".startswith(f"{source.name}:")
        if is_its_own and error.rule not in (Rule.DAMAGED, Rule.LIMIT) and (damage := packing_damage(source)):
            damage.file = source.name
            raise damage from error
        raise


@contextmanager
def open_source(location: Location, context: Context, *, rereadable: bool = False) -> Iterator[Source]:
    """With `rereadable`, a pipe always keeps a copy of its bytes."""
    path = str(location)

    def piped(stream: BinaryIO) -> Source:
        source = StreamSource(path, context, stream)
        source.keeps_all = rereadable
        return source

    with ExitStack() as stack:
        if isinstance(location, OpenFile):
            yield unpacked(piped(io.BufferedReader(_Borrowed(location.file))))
            return
        if path == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise InputError("standard input is a terminal, not a matrix", hint="pipe a file in, or name one")
            yield unpacked(piped(sys.stdin.buffer))
            return
        try:
            file = stack.enter_context(open(path, "rb"))
        except (OSError, ValueError) as error:
            raise InputError(f"cannot open: {getattr(error, 'strerror', error)}", file=path) from error
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            stack.enter_context(context.ledger.reading(path, file.fileno()))
            yield stack.enter_context(_blaming_damage(unpacked(FileSource(path, context, file))))
        else:
            yield unpacked(piped(file))
