"""A ZIP file whose members are uncompressed and undated, and get their bytes in any order."""

import struct
from dataclasses import dataclass, field

from spio_cli.files.sinks import Sink

# Sizes and offsets always stand in ZIP64's fields, so that small files take the path of huge ones.
_SEE_ZIP64 = 0xFFFFFFFF
_ZIP64_VERSION = 45
_ZIP64_TAG = 1
_ZIP64_END_BYTES = 44  # those after its magic and its size
_FIRST_DATE = 0x21  # 1 January 1980
_SLICE_BYTES = 1 << 22

_LOCAL_MAGIC = b"PK\3\4"
_ENTRY_MAGIC = b"PK\1\2"
_ZIP64_END_MAGIC = b"PK\6\6"
_LOCATOR_MAGIC = b"PK\6\7"
_END_MAGIC = b"PK\5\6"


@dataclass(eq=False, repr=False)
class ZipMember:
    name: bytes
    head: bytes  # the start of its content; the rest is its body
    size: int
    offset: int = 0  # of its local header
    slices: list[tuple[int, int, int]] = field(default_factory=list)  # of the body so far: offset, size, checksum

    def local_header(self, checksum: int) -> bytes:
        extra = _zip64_field(self.size, self.size)
        return _LOCAL_MAGIC + self._shared_fields(checksum, extra) + self.name + extra

    def directory_entry(self, checksum: int) -> bytes:
        extra = _zip64_field(self.size, self.size, self.offset)
        made_by = struct.pack("<H", _ZIP64_VERSION)
        position = struct.pack("<10xI", _SEE_ZIP64)  # no comment, disk number or attributes
        return _ENTRY_MAGIC + made_by + self._shared_fields(checksum, extra) + position + self.name + extra

    def _shared_fields(self, checksum: int, extra: bytes) -> bytes:
        kind = struct.pack("<H6xH", _ZIP64_VERSION, _FIRST_DATE)  # no flags, method or time
        return kind + struct.pack("<3I2H", checksum, _SEE_ZIP64, _SEE_ZIP64, len(self.name), len(extra))


class ZipWriter:
    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._members: list[ZipMember] = []

    def add(self, name: str, head: bytes, body_bytes: int = 0) -> ZipMember:
        """Make room for a member."""
        member = ZipMember(name=name.encode(), head=head, size=len(head) + body_bytes)
        member.offset = self._sink.reserve(len(member.local_header(checksum=0)) + member.size)
        self._members.append(member)
        return member

    def write(self, member: ZipMember, offset: int, data: memoryview) -> None:
        """Place `data` at `offset` in the member's body."""
        from isal.isal_zlib import crc32

        body = member.offset + len(member.local_header(checksum=0)) + len(member.head)
        views = [data[at : at + _SLICE_BYTES] for at in range(0, len(data), _SLICE_BYTES)]
        # Other threads sum up the next slices while this one writes.
        for view, checksum in zip(views, self._sink.context.threads.in_order(crc32, views), strict=True):
            self._sink.write_at(body + offset, view)
            member.slices.append((offset, len(view), checksum))
            offset += len(view)

    def finish(self) -> None:
        """Write the headers, which had to wait for the checksums, and the directory."""
        from isal.isal_zlib import crc32, crc32_combine

        directory = b""
        for member in self._members:
            checksum = crc32(member.head)
            for _, size, part in sorted(member.slices):
                checksum = crc32_combine(checksum, part, size)
            self._sink.write_at(member.offset, member.local_header(checksum) + member.head)
            directory += member.directory_entry(checksum)
        end = _end_records(count=len(self._members), offset=self._sink.size, size=len(directory))
        self._sink.write(directory + end)


def _zip64_field(*numbers: int) -> bytes:
    data = struct.pack(f"<{len(numbers)}Q", *numbers)
    return struct.pack("<2H", _ZIP64_TAG, len(data)) + data


def _end_records(count: int, offset: int, size: int) -> bytes:
    """Where the directory lies, in ZIP64's form and in the old one. The padding stands for disk 0 and no comment."""
    wide = struct.pack("<Q2H8x4Q", _ZIP64_END_BYTES, _ZIP64_VERSION, _ZIP64_VERSION, count, count, size, offset)
    disks = 1
    locator = struct.pack("<4xQI", offset + size, disks)
    narrow = struct.pack("<4x2H2I2x", count, count, size, min(offset, _SEE_ZIP64))
    return _ZIP64_END_MAGIC + wide + _LOCATOR_MAGIC + locator + _END_MAGIC + narrow
