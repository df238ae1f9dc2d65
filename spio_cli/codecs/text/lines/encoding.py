"""Text however it was saved: any encoding becomes UTF-8, and lone carriage returns become newlines."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from spio_cli.codecs.text.lines.block_stream import stream_of
from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source, StreamSource

_SAMPLE_BYTES = 1 << 16
_SHOWN_BYTES = 20
_RECODED_CHARACTERS = 1 << 18
_FIRST_BLOCK_BYTES = 1 << 9
_USUAL_BLOCK_BYTES = 1 << 17
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}


class _Recoded(StreamSource):
    """It is UTF-8, whatever --input-encoding says."""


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


def as_label(raw: bytes) -> str:
    try:
        return raw.decode()
    except UnicodeDecodeError as error:
        start = max(raw.rfind(b"\n", 0, error.start) + 1, error.start - _SHOWN_BYTES)
        raise undecodable(raw[start:].partition(b"\n")[0]) from None


def undecodable(label: bytes) -> InputError:
    message = f"the label {label[: 2 * _SHOWN_BYTES].decode(errors='replace')!r} is not valid in the file's encoding"
    hint = "without a byte-order mark that is UTF-8; name another with --input-encoding, such as cp1252 or cp1251"
    return InputError(message, rule=Rule.INVALID_ENTRY, hint=hint)


def plain_text(source: Source, findings: Findings | None = None, *, keeps_returns: bool = False) -> Source:
    """The source as UTF-8 whose lines end in a newline. A file that is so already stays on the fast path."""
    if isinstance(source, _Recoded):
        return source
    head = source.read(0, _SAMPLE_BYTES)
    marked = next((encoding for mark, encoding in _MARKS.items() if head.startswith(mark)), None)
    encoding = marked or source.context.encoding
    if marked:
        _warn(f"the text is {marked} with a byte-order mark", findings)
    if encoding == "utf-8":
        if keeps_returns or b"\r" not in head or not re.search(rb"\r[^\r\n]", head):
            return source
        _warn("the text ends lines with CR alone", findings)
    return _recoded(source, encoding, newline="" if keeps_returns else None)


def _warn(message: str, findings: Findings | None) -> None:
    if findings and findings.thorough:
        findings.warn(Rule.ENCODING, message, [Place(line=1)])


def _recoded(source: Source, encoding: str, newline: str | None) -> Source:
    def blocks(last_use: bool) -> Iterator[bytes]:
        # What does not decode stays so, since only a label needs to.
        text = io.TextIOWrapper(source.stream(last_use), encoding, "surrogateescape", newline)
        try:
            yield from iter(lambda: as_bytes(text.read(_RECODED_CHARACTERS)), b"")
        except UnicodeError as error:
            hint = "it may be cut short, or need another --input-encoding"
            raise InputError(f"the text is not valid {encoding}", rule=Rule.DAMAGED, hint=hint) from error

    return _Recoded(source.name, source.context, None, lambda last_use: stream_of(blocks(last_use)))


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
