"""The members of a ZIP file, for the codecs that are one."""

import io
import struct
import zipfile
from typing import Any, BinaryIO

from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place
from spio_cli.core.rules import Rule
from spio_cli.files.library_errors import library_errors
from spio_cli.files.sources import Source, StreamSource

_LOCAL_HEADER = struct.Struct("<4s22xHH")
_LOCAL_MAGIC = b"PK\3\4"
_ENCRYPTED = 1  # a flag
_CHECK_BYTES = 1 << 18


class Zip:
    def __init__(self, source: Source) -> None:
        self._source = source
        with library_errors("the ZIP directory at the end of the file"):
            self._file = zipfile.ZipFile(source.seekable())
            self.members = {
                member.filename: member for member in self._file.infolist() if not member.filename.endswith("/")
            }
        if len(self.members) > limits.ARCHIVE_MEMBERS:
            raise InputError(f"the archive has more than {limits.ARCHIVE_MEMBERS:,} members", rule=Rule.LIMIT)

    def open(self, name: str) -> Source:
        """A member, unpacked as it is read. Its checksum is checked when the reading reaches its end."""

        def reopen(last_use: bool) -> BinaryIO:
            return io.BufferedReader(_Member(self._file, self.members[name]))

        return StreamSource(name, self._source.context, None, reopen)

    def stored_at(self, name: str) -> int | None:
        """Where a member's bytes lie in the file, if they are neither compressed nor encrypted."""
        member = self.members[name]
        if member.compress_type != zipfile.ZIP_STORED or member.flag_bits & _ENCRYPTED or member.header_offset < 0:
            return None
        header = self._source.read_exactly(member.header_offset, _LOCAL_HEADER.size, f"the header of {name}")
        magic, name_bytes, extra_bytes = _LOCAL_HEADER.unpack(header)
        if magic != _LOCAL_MAGIC:
            raise InputError(
                f"the header of {name} is damaged", rule=Rule.DAMAGED, place=Place(byte=member.header_offset)
            )
        start = member.header_offset + _LOCAL_HEADER.size + name_bytes + extra_bytes
        self._source.require(start, member.file_size, name)
        return start

    def check_stored(self, name: str, start: int) -> None:
        from isal.isal_zlib import crc32, crc32_combine

        def sum_up(first: int, last: int) -> tuple[int, int]:
            buffer = memoryview(bytearray(_CHECK_BYTES))
            part = 0
            for done in range(first, last, _CHECK_BYTES):
                count = self._source.read_into(start + done, buffer[: last - done])
                part = crc32(buffer[:count], part)
            return part, last - first

        # Finding the directory has unpacked all of a stream, so threads can share even that.
        member = self.members[name]
        checksum = 0
        for part, size in self._source.context.threads.split(sum_up, member.file_size, member.file_size // 8):
            checksum = crc32_combine(checksum, part, size)
        if checksum != member.CRC:
            message = f"{name} does not match its checksum"
            hint = "fetch or write the file again"
            raise InputError(message, rule=Rule.DAMAGED, place=Place(byte=start), hint=hint)


class _Member(io.RawIOBase):
    def __init__(self, file: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
        self._what = f"the member {member.filename}"
        if member.flag_bits & _ENCRYPTED:
            raise InputError(f"{self._what} is encrypted", hint="unpack the archive first")
        # zipfile bounds how much it unpacks at a time for these two methods only.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            message = f"{self._what} is packed with method {member.compress_type}, and spio reads deflate"
            raise InputError(message, hint="unpack the archive first")
        with library_errors(self._what):
            self._stream = file.open(member)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with library_errors(self._what):
            data = self._stream.read(len(buffer))
        memoryview(buffer)[: len(data)] = data
        return len(data)
