"""gzip, bzip2, xz and zstd: known by content when read, and by the name's ending when written."""

import io
import re
from collections.abc import Callable
from typing import Any, BinaryIO, NamedTuple

from spio_cli.core.errors import InputError


class Compression(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    magic: bytes  # a regular expression
    decompressor: Callable[[], Any]  # with the interface of bz2.BZ2Decompressor
    compressor: Callable[[], Any]  # with compress() and flush()


def _gzip_decompressor() -> Any:
    from isal import igzip_lib

    return igzip_lib.IgzipDecompressor(flag=igzip_lib.DECOMP_GZIP)


def _gzip_compressor() -> Any:
    from isal import isal_zlib

    return isal_zlib.compressobj(wbits=31)


def _bzip2() -> Any:
    import bz2

    return bz2


def _xz() -> Any:
    import lzma

    return lzma


def _zstd() -> Any:
    import sys

    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


COMPRESSIONS = (
    Compression("gzip", (".gz",), rb"\x1f\x8b\x08", _gzip_decompressor, _gzip_compressor),
    Compression(
        "bzip2",
        (".bz2",),
        rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
        lambda: _bzip2().BZ2Decompressor(),
        lambda: _bzip2().BZ2Compressor(),
    ),
    Compression(
        "xz", (".xz",), rb"\xfd7zXZ\x00", lambda: _xz().LZMADecompressor(), lambda: _xz().LZMACompressor(preset=3)
    ),
    Compression(
        "zstd",
        (".zst", ".zstd"),
        rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
        lambda: _zstd().ZstdDecompressor(),
        lambda: _zstd().ZstdCompressor(options={_zstd().CompressionParameter.checksum_flag: 1}),
    ),
)


def of_content(head: bytes) -> Compression | None:
    return next((kind for kind in COMPRESSIONS if re.match(kind.magic, head)), None)


def of_name(name: str) -> tuple[str, Compression | None]:
    """The name without its compression suffix, and the compression that the suffix stands for."""
    for kind in COMPRESSIONS:
        if name.lower().endswith(kind.suffixes):
            return name.rpartition(".")[0], kind
    return name, None


class Decompressed(io.RawIOBase):
    """The bytes of one or more compressed streams laid end to end. Damage is an InputError."""

    def __init__(self, stream: BinaryIO, kind: Compression) -> None:
        self._stream, self._kind = stream, kind
        self._decompressor = kind.decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while len(buffer):
            if self._decompressor.eof:
                packed = self._next_stream()
                if not packed:
                    break
                self._decompressor = self._kind.decompressor()
            elif self._decompressor.needs_input:
                packed = self._stream.read(1 << 18)
            else:
                packed = b""
            starved = not packed and self._decompressor.needs_input
            if data := self._decompress(packed, len(buffer)):
                memoryview(buffer)[: len(data)] = data
                return len(data)
            if starved and not self._decompressor.eof:
                message = f"the {self._kind.name} data ends early"
                raise InputError(message, rule="truncated", hint="the file is cut short; fetch it again")
        return 0

    def _next_stream(self) -> bytes:
        """What follows a finished stream, less the zeros that tape tools pad with."""
        packed = self._decompressor.unused_data.lstrip(b"\0")
        while not packed and (more := self._stream.read(1 << 18)):
            packed = more.lstrip(b"\0")
        return packed

    def _decompress(self, packed: bytes, most: int) -> bytes:
        try:
            return self._decompressor.decompress(packed, most)
        except MemoryError:
            raise
        except Exception as error:  # each library has error types of its own
            message = f"the {self._kind.name} data is damaged ({error})"
            raise InputError(message, rule="damaged", hint="fetch or write the file again") from error
