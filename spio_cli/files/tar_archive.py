"""The members of a tar file.

Of a compressed one only the last few blocks are kept, so going back means starting again.
"""

import tarfile
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from typing import Any, BinaryIO, cast

from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place
from spio_cli.core.rules import Rule
from spio_cli.files.library_errors import library_errors
from spio_cli.files.sources import FileSource, Source, StreamSource
from spio_cli.files.windows import window

_BLOCK_BYTES = 1 << 18
_BLOCKS_KEPT = 8  # enough to go back to the start of a member whose header has been read


class _Tape:
    """A source read at any offset, by winding on or by starting again. To tarfile it is a file."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._position = 0
        self._stream: BinaryIO | None = None
        self._blocks = deque[bytes](maxlen=_BLOCKS_KEPT)
        self._end = 0  # of the last block

    def read_into(self, offset: int, buffer: memoryview) -> int:
        """At least one byte, unless the data ends before `offset`."""
        if isinstance(self._source, FileSource):
            return self._source.read_into(offset, buffer)
        if self._stream is None or offset < self._end - sum(map(len, self._blocks)):
            self._stream = self._source.stream()
            self._blocks.clear()
            self._end = 0
        while offset >= self._end:
            stream = self._stream
            self._stream = None  # one that fails is not used again
            block = stream.read(_BLOCK_BYTES)
            self._stream = stream
            if not block:
                return 0
            self._blocks.append(block)
            self._end += len(block)
        start = self._end
        for block in reversed(self._blocks):
            start -= len(block)
            if start <= offset:
                break
        part = memoryview(block)[offset - start :][: len(buffer)]
        buffer[: len(part)] = part
        return len(part)

    def read(self, size: int) -> bytes:
        if not 0 <= size <= limits.HEADER_BYTES:
            raise InputError(f"a tar header claims {size:,} bytes", rule=Rule.LIMIT, place=Place(byte=self._position))
        buffer = memoryview(bytearray(size))
        done = 0
        while done < size and (count := self.read_into(self._position + done, buffer[done:])):
            done += count
        self._position += done
        return bytes(buffer[:done])

    def seek(self, offset: int) -> None:
        self._position = offset

    def tell(self) -> int:
        return self._position


def members(source: Source) -> Iterator[Source]:
    """The regular files in order. What is read of one before the next is asked for costs no second pass."""
    tape = _Tape(source)
    what = "the tar archive"
    with library_errors(what):
        archive = tarfile.TarFile(fileobj=cast(Any, tape), errors="replace")
    for _ in range(limits.ARCHIVE_MEMBERS + 1):
        with library_errors(what):
            member = archive.next()
        if member is None:
            _require_end(tape, archive.offset)
            return
        if member.size < 0:
            raise InputError(f"{member.name} has a negative size", rule=Rule.DAMAGED, place=Place(byte=member.offset))
        if member.isfile() and not member.issparse():
            yield StreamSource(member.name, source.context, None, partial(_open, tape, member))
    raise InputError(f"the archive has more than {limits.ARCHIVE_MEMBERS:,} members", rule=Rule.LIMIT)


def _open(tape: _Tape, member: tarfile.TarInfo, last_use: bool) -> BinaryIO:
    return window(tape.read_into, member.offset_data, member.size, f"the member {member.name}")


def _require_end(tape: _Tape, offset: int) -> None:
    """tarfile takes a damaged header for the end. Reading on to the real one checks the compression's checksum."""
    tape.seek(offset)
    block = tape.read(tarfile.BLOCKSIZE)
    hint = "fetch the file again"
    if len(block) < tarfile.BLOCKSIZE:
        raise InputError("the tar archive has no end mark", rule=Rule.TRUNCATED, place=Place(byte=offset), hint=hint)
    if any(block) or any(tape.read(tarfile.BLOCKSIZE)) or _has_further_records(tape):
        raise InputError(
            "a header in the tar archive is damaged", rule=Rule.DAMAGED, place=Place(byte=offset), hint=hint
        )


def _has_further_records(tape: _Tape) -> bool:
    """As after a zeroed header. The rest of the end mark's own record does not count: SuiteSparse's holds old bytes."""
    tape.read(-tape.tell() % tarfile.RECORDSIZE)
    blocks = (tape.read(_BLOCK_BYTES) for _ in range(limits.SLACK_BYTES // _BLOCK_BYTES))
    return any(block.strip(b"\0") for block in takewhile(bool, blocks))
