"""Text however it was saved: UTF-16 and UTF-32 become UTF-8, and lone carriage returns become newlines."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from spio_cli.codecs.text.lines.block_stream import stream_of
from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source, StreamSource

_SAMPLE_BYTES = 1 << 16
_RECODED_CHARACTERS = 1 << 18
_FIRST_BLOCK_BYTES = 1 << 9
_USUAL_BLOCK_BYTES = 1 << 17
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


def as_text(raw: bytes) -> str:
    """A line as text. Bytes that are not UTF-8 survive, so that `as_bytes` gives a comment back as it came."""
    return raw.decode(errors="surrogateescape")


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def comment_lines(comment: str) -> list[bytes]:
    """An empty comment is a line too."""
    return as_bytes(comment).splitlines() or [b""]


def plain_text(source: Source, findings: Findings | None = None) -> Source:
    """The source as bytes whose lines end in a newline. A file that is so already stays on the fast path."""
    head = source.read(0, _SAMPLE_BYTES)
    if wide_encoding := _wide_encoding(head):
        _warn(f"the text is {wide_encoding}", findings)
        return _recoded(source, wide_encoding, errors="replace")
    if b"\r" in head and re.search(rb"\r[^\r\n]", head):
        _warn("the text ends lines with CR alone", findings)
        return _recoded(source, "utf-8", errors="surrogateescape")
    if head.startswith(codecs.BOM_UTF8):
        _warn("the text has a byte-order mark", findings)
    return source


def _wide_encoding(head: bytes) -> str | None:
    if head[:2].isascii() and 0 not in head[:2]:  # the usual case, which should not wait for the patterns to compile
        return None
    return next((name for pattern, name in _WIDE if re.match(pattern, head)), None)


def _warn(message: str, findings: Findings | None) -> None:
    if findings and findings.thorough:
        findings.warn(Rule.ENCODING, message, [Place(line=1)])


def _recoded(source: Source, encoding: str, errors: str) -> Source:
    def reopen(last_use: bool) -> BinaryIO:
        text = io.TextIOWrapper(source.stream(last_use), encoding, errors)
        return stream_of(iter(lambda: as_bytes(text.read(_RECODED_CHARACTERS)), b""))

    return StreamSource(source.name, source.context, None, reopen)


def head_lines(source: Source) -> Iterator[TextLine]:
    """The lines of a header, as far as the caller goes."""
    has_mark = source.read(0, len(codecs.BOM_UTF8)) == codecs.BOM_UTF8
    start = len(codecs.BOM_UTF8) if has_mark else 0
    number = 1
    size = _FIRST_BLOCK_BYTES
    while block := source.read(start, size):
        if start > limits.HEADER_BYTES or number > limits.HEADER_LINES:
            message = f"the header has more than {limits.HEADER_BYTES:,} bytes or {limits.HEADER_LINES:,} lines"
            raise InputError(message, rule=Rule.LIMIT)
        *lines, rest = block.split(b"\n")
        if len(block) < size and rest:
            lines.append(rest)
        if not lines and size > limits.LINE_BYTES:
            raise long_line(number)
        for line in lines:
            end = start + len(line) + 1
            yield TextLine(number=number, start=start, end=end, raw=line.rstrip(b"\r"))
            number += 1
            start = end
        size *= 2
        if lines:  # only a single long line calls for more
            size = min(size, _USUAL_BLOCK_BYTES)


def long_line(number: int | None = None, most_bytes: int = limits.LINE_BYTES) -> InputError:
    message = f"a line is longer than {most_bytes:,} bytes"
    return InputError(message, rule=Rule.LIMIT, place=Place(line=number), hint="this is probably no text file")
