"""gzip, bzip2, xz and zstd: known by content when read, and by the name's ending when written."""

import io
from collections.abc import Callable
from typing import Any, BinaryIO, NamedTuple

from spio_cli.core.errors import InputError
from spio_cli.core.rules import Rule

_READ_BYTES = 1 << 18
_BLOCK_BYTES = 1 << 19
_BZIP2_MARKS = (b"1AY&SY", b"\x17rE8P\x90")  # of a block, and of the end
_SKIPPABLE_ZSTD_FRAMES = [b"%c\x2a\x4d\x18" % kind for kind in range(0x50, 0x60)]


class Compression(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    magics: tuple[bytes, ...]  # a file starts with one of them
    decompressor: Callable[[], Any]  # with the interface of bz2.BZ2Decompressor
    compressor: Callable[[], Any]  # with compress() and flush()


def _gzip_decompressor() -> Any:
    from isal import igzip_lib

    return igzip_lib.IgzipDecompressor(flag=igzip_lib.DECOMP_GZIP)


def _gzip_compressor() -> Any:
    from isal import isal_zlib

    return isal_zlib.compressobj(wbits=31)


def _bzip2_decompressor() -> Any:
    import bz2

    return bz2.BZ2Decompressor()


def _bzip2_compressor() -> Any:
    import bz2

    return bz2.BZ2Compressor()


def _xz_decompressor() -> Any:
    import lzma

    return lzma.LZMADecompressor()


def _xz_compressor() -> Any:
    import lzma

    return lzma.LZMACompressor(preset=3)


def _zstd() -> Any:
    import sys

    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


def _zstd_decompressor() -> Any:
    zstd = _zstd()
    _, largest = zstd.DecompressionParameter.window_log_max.bounds()  # for files packed with --long
    return zstd.ZstdDecompressor(options={zstd.DecompressionParameter.window_log_max: largest})


def _zstd_compressor() -> Any:
    zstd = _zstd()
    return zstd.ZstdCompressor(options={zstd.CompressionParameter.checksum_flag: 1})


COMPRESSIONS = (
    Compression(
        name="gzip",
        suffixes=(".gz",),
        magics=(b"\x1f\x8b\x08",),
        decompressor=_gzip_decompressor,
        compressor=_gzip_compressor,
    ),
    Compression(
        name="bzip2",
        suffixes=(".bz2",),
        magics=tuple(b"BZh%d%s" % (level, mark) for level in range(1, 10) for mark in _BZIP2_MARKS),
        decompressor=_bzip2_decompressor,
        compressor=_bzip2_compressor,
    ),
    Compression(
        name="xz",
        suffixes=(".xz",),
        magics=(b"\xfd7zXZ\x00",),
        decompressor=_xz_decompressor,
        compressor=_xz_compressor,
    ),
    Compression(
        name="zstd",
        suffixes=(".zst", ".zstd"),
        magics=(b"\x28\xb5\x2f\xfd", *_SKIPPABLE_ZSTD_FRAMES),
        decompressor=_zstd_decompressor,
        compressor=_zstd_compressor,
    ),
)


def of_content(head: bytes) -> Compression | None:
    return next((kind for kind in COMPRESSIONS if head.startswith(kind.magics)), None)


def of_name(name: str) -> tuple[str, Compression | None]:
    """The name without its compression suffix, and the compression that the suffix stands for."""
    for kind in COMPRESSIONS:
        if name.lower().endswith(kind.suffixes):
            return name.rpartition(".")[0], kind
    return name, None


class Packer:
    """Compresses blocks of one size, so that the result does not depend on how the bytes were cut."""

    def __init__(self, kind: Compression, emit: Callable[[bytes], None]) -> None:
        self._compressor = kind.compressor()
        self._emit = emit
        self._block = bytearray()

    def add(self, view: memoryview) -> None:
        while view:
            room = _BLOCK_BYTES - len(self._block)
            self._block += view[:room]
            view = view[room:]
            if len(self._block) == _BLOCK_BYTES:
                self._emit(self._compressor.compress(self._block))
                self._block = bytearray()

    def finish(self) -> None:
        self._emit(self._compressor.compress(self._block) + self._compressor.flush())


def decompressed(stream: BinaryIO, kind: Compression) -> BinaryIO:
    """The bytes of one or more compressed streams laid end to end. Damage is an InputError."""
    return io.BufferedReader(_Decompressed(stream, kind.name, kind.decompressor, kind.magics))


def inflated(stream: BinaryIO) -> BinaryIO:
    """The same for a bare zlib stream, which a MAT file holds and no library opens as a file."""
    from isal import igzip_lib

    return io.BufferedReader(_Decompressed(stream, "zlib", lambda: igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_ZLIB)))


class _Decompressed(io.RawIOBase):
    """Each library has an `open`, and none of them will do.

    Those of bz2 and lzma silently drop a later stream that starts damaged or follows zero padding. zstd's refuses the
    padding. isal's is no faster, and withholds the sound bytes that come just before a cut.
    """

    def __init__(
        self, stream: BinaryIO, name: str, new_decompressor: Callable[[], Any], magics: tuple[bytes, ...] = (b"",)
    ) -> None:
        self._stream = stream
        self._magics = magics
        self._name = name
        self._new_decompressor = new_decompressor
        self._decompressor = new_decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while len(buffer):
            if self._decompressor.eof:
                packed = self._next_stream()
                if not packed:
                    break
                self._decompressor = self._new_decompressor()
            elif self._decompressor.needs_input:
                packed = self._stream.read(_READ_BYTES)
            else:
                packed = b""
            starved = not packed and self._decompressor.needs_input
            if data := self._decompress(packed, len(buffer)):
                memoryview(buffer)[: len(data)] = data
                return len(data)
            if starved and not self._decompressor.eof:
                message = f"the {self._name} data ends early"
                raise InputError(message, rule=Rule.TRUNCATED, hint="the file is cut short; fetch it again")
        return 0

    def _next_stream(self) -> bytes:
        """What follows a finished stream, less the zeros that tape tools pad with."""
        packed = self._decompressor.unused_data.lstrip(b"\0")
        while not packed and (more := self._stream.read(_READ_BYTES)):
            packed = more.lstrip(b"\0")
        if not any(magic.startswith(packed[: len(magic)]) for magic in self._magics):
            message = f"other bytes follow the end of the {self._name} data"
            hint = "something was added to the file, or a further part of it is damaged; fetch or write it again"
            raise InputError(message, rule=Rule.DAMAGED, hint=hint)
        return packed

    def _decompress(self, packed: bytes, most: int) -> bytes:
        try:
            return self._decompressor.decompress(packed, most)
        except MemoryError:
            raise
        except Exception as error:  # each library has error types of its own
            message = f"the {self._name} data is damaged ({error})"
            raise InputError(message, rule=Rule.DAMAGED, hint="fetch or write the file again") from error
