"""Stepping through a text file's header lines, and over the passages of data between them."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.text.lines.encoding import as_text, long_line, plain_text
from spio_cli.codecs.text.numbers.characters import NEWLINE
from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place
from spio_cli.core.rules import Rule
from spio_cli.files.sections import section_of
from spio_cli.files.sources import Source

SAMPLE_BYTES = 1 << 16

_FIRST_BLOCK_BYTES = 1 << 9
_USUAL_BLOCK_BYTES = 1 << 20
_NO_DATA = re.compile(rb"\n(?=[ \t\r]*[\n%])")


class Passage(NamedTuple):
    """The lines of a source from `offset` to its end."""

    source: Source
    offset: int
    first_line: int

    def blocks(self) -> Iterator[bytes]:
        """Runs of whole lines. They start small, since most searches end soon."""
        offset = self.offset
        size = _FIRST_BLOCK_BYTES
        while block := self.source.read(offset, size):
            end = len(block) if len(block) < size else block.rfind(b"\n") + 1
            if end:
                yield block[:end]
                offset += end
                size = min(4 * size, _USUAL_BLOCK_BYTES)
            elif size > limits.LINE_BYTES:
                raise long_line()
            else:
                size *= 4

    def count(self, text: bytes) -> int:
        return sum(block.count(text) for block in self.blocks())


def sample_of(source: Source) -> bytes:
    """The first lines, however the text was saved, for telling its format. The last one may be cut."""
    return plain_text(source).read(0, SAMPLE_BYTES).removeprefix(codecs.BOM_UTF8)


def _newlines(text: bytes) -> int:
    """Several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == NEWLINE))


def _lines_without_data(block: bytes) -> int:
    """Most blocks have none, which their lines' first bytes show sooner than the regular expression."""
    text = np.frombuffer(block, np.uint8)
    may_be_idle = text <= ord("%")  # blanks and line ends come before it
    if not (may_be_idle[0] or (may_be_idle[1:] & (text[:-1] == NEWLINE)).any()):
        return 0
    return len(_NO_DATA.findall(b"\n" + block))


class LineCursor:
    def __init__(self, source: Source) -> None:
        self._source = source
        has_mark = source.read(0, len(codecs.BOM_UTF8)) == codecs.BOM_UTF8
        self._offset = len(codecs.BOM_UTF8) if has_mark else 0
        self._lines_taken = 0
        self.line = 1  # the number of the next one

    def rest(self) -> Passage:
        return Passage(self._source, self._offset, self.line)

    def at_end(self) -> bool:
        return self._source.size_up_to(self._offset + 1) <= self._offset

    def peek(self) -> bytes:
        """The next line without its line end. Past the last one, it is empty."""
        return self._next_line().rstrip(b"\r\n")

    def take(self, what: str) -> bytes:
        line = self._next_line()
        if not line:
            hint = "it is cut short; fetch or write it again"
            raise InputError(f"the file ends before {what}", rule=Rule.TRUNCATED, hint=hint)
        self._lines_taken += 1
        if self._lines_taken > limits.HEADER_LINES:
            raise InputError(f"the headers have more than {limits.HEADER_LINES:,} lines", rule=Rule.LIMIT)
        self._advance(line)
        return line.rstrip(b"\r\n")

    def take_after_comments(self, what: str, sign: bytes) -> tuple[bytes, list[str]]:
        """The next line that is neither empty nor a comment, and the comments before it without their sign."""
        comments = []
        while (line := self.take(what).strip())[:1] in (b"", sign):
            if line:
                comments.append(as_text(line[1:]))
        return line, comments

    def until(self, pattern: bytes, holding: bytes = b"") -> Passage:
        """Step over the lines before the next one that starts with this regular expression, or else over all.

        `holding` is a character that any such line has, and that is quicker to look for.
        """
        start = self.rest()
        search = re.compile(rb"\n(?!\Z)(?:%s)" % pattern).search
        for block in start.blocks():
            if holding in block and (found := search(b"\n" + block)):
                self._advance(block[: found.start()])
                break
            self._advance(block)
        return self._since(start)

    def data_lines(self, count: int) -> Passage:
        """Step over so many lines, not counting empty ones and % comments; or over all, if there are fewer."""
        start = self.rest()
        for block in start.blocks():
            filled = _newlines(block) - _lines_without_data(block)
            if filled < count:
                count -= filled
                self._advance(block)
                continue
            for line in block.splitlines(keepends=True):
                if count:
                    count -= line.strip()[:1] not in (b"", b"%")
                    self._advance(line)
            break
        return self._since(start)

    def error(self, message: str, hint: str | None = None) -> InputError:
        """A fault in the line that was taken last."""
        return InputError(message, rule=Rule.INVALID_HEADER, place=Place(line=max(self.line - 1, 1)), hint=hint)

    def sizes(self, words: list[bytes], names: str, counts: tuple[int, ...] | None = None) -> list[int]:
        """Words of the line that was taken last, as numbers. `counts` says how many there may be."""
        is_valid = all(re.fullmatch(rb"[0-9]{1,18}", word) for word in words)
        if not is_valid or not words or (counts and len(words) not in counts):
            raise self.error(f"this line must give {names}, in whole numbers")
        return [int(word) for word in words]

    def _next_line(self) -> bytes:
        block = next(self.rest().blocks(), b"")
        return block[: block.find(b"\n") + 1 or None]

    def _advance(self, lines: bytes) -> None:
        self._offset += len(lines)
        self.line += _newlines(lines)
        if lines and not lines.endswith((b"\n", b"\r")):
            self.line += 1

    def _since(self, start: Passage) -> Passage:
        return Passage(section_of(self._source, start.offset, self._offset), 0, start.first_line)
