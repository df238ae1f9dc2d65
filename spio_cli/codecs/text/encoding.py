"""Text however it was saved: UTF-16 and UTF-32 become UTF-8, and lone carriage returns become newlines."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.files.sources import Source, StreamSource

_SAMPLE_BYTES = 1 << 16
# A byte-order mark, or else the zeros around two ASCII characters.
_WIDE = (
    (rb"\xff\xfe\0\0|([^\0]\0\0\0){2}", "utf-32-le"),
    (rb"\0\0\xfe\xff|(\0\0\0[^\0]){2}", "utf-32-be"),
    (rb"\xff\xfe|([^\0]\0){2}", "utf-16-le"),
    (rb"\xfe\xff|(\0[^\0]){2}", "utf-16-be"),
)


class TextLine(NamedTuple):
    number: int
    start: int
    end: int  # past the newline
    raw: bytes  # without the line end


def plain_text(source: Source, findings: Findings | None = None) -> Source:
    """The source as bytes whose lines end in a newline. A file that is so already stays on the fast path."""
    head = source.read(0, _SAMPLE_BYTES)
    encoding = next((name for pattern, name in _WIDE if re.match(pattern, head)), None)
    lone_returns = not encoding and b"\r" in head and re.search(rb"\r[^\r\n]", head)
    if findings and findings.thorough and (encoding or lone_returns or head.startswith(codecs.BOM_UTF8)):
        oddity = (
            f"is {encoding}" if encoding else "ends lines with CR alone" if lone_returns else "has a byte-order mark"
        )
        findings.warn("encoding", f"the text {oddity}", [Place(line=1)])
    if not (encoding or lone_returns):
        return source

    def reopen(last_use: bool) -> BinaryIO:
        return io.BufferedReader(_Recoded(source.stream(last_use), encoding))

    return StreamSource(source.name, source.budget, None, reopen)


def head_lines(source: Source) -> Iterator[TextLine]:
    """The lines of a header, as far as the caller goes."""
    start = len(codecs.BOM_UTF8) if source.read(0, 3) == codecs.BOM_UTF8 else 0
    number, size = 1, 4096
    while block := source.read(start, size):
        if start > limits.HEADER_BYTES or number > limits.HEADER_LINES:
            message = f"the header has more than {limits.HEADER_BYTES:,} bytes or {limits.HEADER_LINES:,} lines"
            raise InputError(message, rule="limit")
        *lines, rest = block.split(b"\n")
        if len(block) < size and rest:
            lines.append(rest)
        if not lines and size > limits.LINE_BYTES:
            raise long_line(number)
        for line in lines:
            yield TextLine(number, start, start + len(line) + 1, line.rstrip(b"\r"))
            number, start = number + 1, start + len(line) + 1
        size = min(2 * size, 1 << 17) if lines else 2 * size


def long_line(number: int | None = None) -> InputError:
    message = f"a line is longer than {limits.LINE_BYTES:,} bytes"
    return InputError(message, rule="limit", place=Place(line=number), hint="this is probably no text file")


class _Recoded(io.RawIOBase):
    def __init__(self, stream: BinaryIO, encoding: str | None) -> None:
        self._stream = stream
        self._decoder = codecs.getincrementaldecoder(encoding)("replace") if encoding else None
        self._ready, self._after_return = memoryview(b""), False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._ready:
            raw = self._stream.read(1 << 18)
            data = self._decoder.decode(raw, not raw).encode() if self._decoder else raw
            if not raw and not data:
                return 0
            ends_in_return = data.endswith(b"\r") if data else self._after_return
            data = data.removeprefix(b"\n") if self._after_return else data
            self._ready = memoryview(data.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
            self._after_return = ends_in_return
        count = min(len(buffer), len(self._ready))
        memoryview(buffer)[:count], self._ready = self._ready[:count], self._ready[count:]
        return count
