"""Parse lines of any make-up on threads, for the formats whose lines are more than `row column value`.

A kernel splits each chunk into words and reads the numbers. The format then picks its words with array operations, on
the same thread. Line numbers are known only once the chunks come back in order, so they are added then.
"""

import re
import threading
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from spio_cli.codecs.text.lines import body, last_line
from spio_cli.codecs.text.lines.chunks import Chunk, chunk_loaders
from spio_cli.codecs.text.lines.form import ROUNDED
from spio_cli.codecs.text.lines.line_cursor import Passage
from spio_cli.codecs.text.lines.word_kinds import OTHER, REAL, WHOLE
from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.core.units import counted
from spio_cli.files.sources import FileSource
from spio_cli.layouts.shared.scanning import Locate
from spio_cli.matrix.values import losses
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.codecs.text.lines.word_kernels")

Words: TypeAlias = Array | slice
"""Some of a chunk's words, by their positions."""
EVERY_WORD = slice(None)

Result = TypeVar("Result")

_BLANKS = b" \t\r"
_LONGEST_QUOTED = 40


class Syntax(NamedTuple):
    gaps: bytes = b""  # what separates words, besides blanks
    comments: bytes = b""  # each of these starts a comment that runs to the end of the line
    spellings: Mapping[bytes, float] = MappingProxyType({})  # the format's own words for numbers
    has_long_lines: bool = False  # a line holds a whole row

    def letters(self) -> Array:
        """For each byte, whether it can be part of a word."""
        is_letter = np.ones(256, bool)
        is_letter[list(_BLANKS + self.gaps + self.comments + b"\n")] = False
        return is_letter


class _Room(threading.local):
    """The kernel's arrays must suit the densest text. Each thread keeps its own, since fresh pages are slow."""

    def __init__(self) -> None:
        self._text_bytes = -1
        self._arrays: dict[str, Array] = {}

    def for_text(self, size: int) -> dict[str, Array]:
        if size > self._text_bytes:
            self._text_bytes = size + size // 8
            lines = self._text_bytes + 1
            self._arrays = {
                "starts": np.empty(self._text_bytes // 2 + 1, np.int32),
                "pointers": np.empty(lines, np.int32),
                "has_comment": np.empty(lines, np.uint8),
            }
        return self._arrays


class Counted:
    """A chunk with the number of its lines and words. `parse_words` sets the first line's number once it is known."""

    def __init__(self, chunk: Chunk, *, line_count: int, word_count: int) -> None:
        self.chunk = chunk
        self.line_count = line_count
        self.word_count = word_count
        self.first_line = 0


Shortcut: TypeAlias = Callable[[Chunk], tuple[Counted, Result] | None]
"""A quicker way to what `interpret` would make of a chunk. It gives None for a chunk that it does not suit."""


class Lines(Counted):
    """One chunk, split into words. A method that finds a word unfit raises the error for its line."""

    def __init__(self, chunk: Chunk, syntax: Syntax, rooms: _Room) -> None:
        self.rounded: list[int] = []  # the words whose integers `weights` has rounded
        self.text = np.frombuffer(chunk.text, np.uint8)
        self._is_letter = syntax.letters()
        room = rooms.for_text(chunk.end - chunk.start)
        gaps = np.frombuffer(_BLANKS + syntax.gaps, np.uint8)
        comments = np.frombuffer(syntax.comments, np.uint8)
        count = kernels.split_lines(
            text=self.text,
            start=chunk.start,
            end=chunk.end,
            gaps=gaps,
            gap_count=len(gaps),
            comments=comments,
            comment_count=len(comments),
            **room,
        )
        self.pointers = room["pointers"][: count + 1].astype(np.intp)
        self.has_comment = room["has_comment"][:count].astype(bool)
        super().__init__(chunk, line_count=count, word_count=int(self.pointers[count]))
        self.starts = room["starts"][: self.word_count].copy()
        self.kinds = np.empty(self.word_count, np.uint8)
        self._numbers = np.empty(self.word_count, np.int64)
        kernels.read_words(
            text=self.text,
            is_letter=self._is_letter,
            starts=self.starts,
            count=self.word_count,
            kinds=self.kinds,
            numbers=self._numbers,
        )
        for spelling, number in syntax.spellings.items():
            words = self.spelt(spelling)
            self.kinds[words] = REAL
            self._numbers.view(np.float64)[words] = number

    @cached_property
    def lengths(self) -> Array:
        """The number of words on each line."""
        return np.diff(self.pointers)

    def filled(self) -> tuple[Array, Array]:
        """The first word, and the number of words, of each line that has any."""
        lines = np.flatnonzero(self.lengths)
        return self.pointers[lines], self.lengths[lines]

    def columns(self, width: int) -> list[slice]:
        """The words of each column, where every line that is not empty must have `width` words."""
        self.require_width(width)
        return [slice(column, None, width) for column in range(width)]

    def require_width(self, width: int) -> None:
        is_odd = (self.lengths != width) & (self.lengths != 0)
        if is_odd.any():
            line = int(np.argmax(is_odd))
            message = f"this line has {counted(int(self.lengths[line]), 'field')}, where {width:,} are expected"
            is_last = self.chunk.is_last and line == len(is_odd) - 1
            raise self.fault(int(self.pointers[line]), message, hint="the file may be cut short" if is_last else None)

    def spelt(self, spelling: bytes) -> Array:
        """The words that are this text, which is no number."""
        words = np.flatnonzero(self.kinds == OTHER)
        for offset, letter in enumerate(spelling):
            words = words[self.letters(words, offset) == letter]
        return words[~self._is_letter[self.letters(words, len(spelling))]]

    def letters(self, words: Words, offset: int = 0) -> Array:
        """The byte so far from the start of each word."""
        return self.text.take(self.starts[words] + offset)

    def wholes(self, words: Words, what: str) -> Array:
        if (self.kinds[words] == WHOLE).all():
            return np.ascontiguousarray(self._numbers[words])
        self.require(words, self.kinds[words] != OTHER, f"{what} {{}} is no whole number")
        reals = self.reals(words)
        is_exact = (np.abs(reals) < 2.0**53) & (reals == np.floor(reals))
        self.require(words, is_exact, f"{what} {{}} is no whole number, or is too large")
        return reals.astype(np.int64)

    def indices(self, words: Words, what: str, *, base: int, extent: int, hint: str | None = None) -> Array:
        """Counted from 0."""
        indices = self.wholes(words, what) - base
        message = f"{what} {{}} is outside {base:,} to {extent - 1 + base:,}"
        self.require(words, indices.view(np.uint64) < extent, message, rule=Rule.INVALID_INDEX, hint=hint)
        return indices

    def reals(self, words: Words) -> Array:
        kinds = self.kinds[words]
        numbers = np.ascontiguousarray(self._numbers[words])
        if (kinds == REAL).all():
            return numbers.view(np.float64)
        self.require(words, kinds != OTHER, "{} is no number")
        return np.where(kinds == WHOLE, numbers, numbers.view(np.float64))

    def weights(self, words: Words) -> Array:
        """Integers, unless one of them is written as a real number."""
        is_whole = self.kinds[words] == WHOLE
        if is_whole.all():
            return self.wholes(words, "weight")
        wholes = np.flatnonzero(is_whole)
        is_rounded = losses(self._numbers[words][wholes], np.dtype(np.float64)).rounded
        self.rounded += [self._nth(words, position) for position in wholes[is_rounded]]
        return self.reals(words)

    def require(
        self, words: Words, is_fit: Array, message: str, *, rule: Rule = Rule.INVALID_ENTRY, hint: str | None = None
    ) -> None:
        """The first unfit word takes the place of {} in the message."""
        if not is_fit.all():
            word = self._nth(words, int(np.argmin(is_fit)))
            raise self.fault(word, message.format(self._quoted(word)), rule=rule, hint=hint)

    def fault(self, word: int, message: str, *, rule: Rule = Rule.INVALID_ENTRY, hint: str | None = None) -> InputError:
        text = self.chunk.text
        at = int(self.starts[word])
        start = max(text.rfind(b"\n", self.chunk.start, at) + 1, self.chunk.start)
        line = text[start : text.index(b"\n", at)].decode(errors="replace").rstrip()
        return InputError(message, rule=rule, place=self.place_of(word), excerpt=(line, at - start), hint=hint)

    def place_of(self, word: int) -> Place:
        return Place(line=self.first_line + int(np.searchsorted(self.pointers, word, "right")) - 1)

    def locate(self, words: Words) -> Locate:
        return lambda entry: self.place_of(self._nth(words, entry))

    def _nth(self, words: Words, position: int) -> int:
        return range(self.word_count)[words][position] if isinstance(words, slice) else int(words[position])

    def _quoted(self, word: int) -> str:
        start = int(self.starts[word])
        letters = bytes(self.chunk.text[start : start + _LONGEST_QUOTED])
        others = re.escape(bytes(np.flatnonzero(~self._is_letter).tolist()))
        text = re.split(b"[%s]" % others, letters)[0].decode(errors="replace")
        return repr(text) if self.kinds[word] == OTHER else text


def parse_words(
    passage: Passage,
    syntax: Syntax,
    interpret: Callable[[Lines], Result],
    findings: Findings,
    shortcut: Shortcut[Result] | None = None,
) -> Iterator[Result]:
    """What `interpret` makes of each chunk of the passage, in order."""

    def parse(load: Callable[[], Chunk]) -> tuple[Counted, Result | InputError]:
        chunk = load()
        if shortcut and (parsed := shortcut(chunk)):
            return parsed
        lines = Lines(chunk, syntax, rooms)
        try:
            return lines, interpret(lines)
        except InputError as error:
            return lines, error

    rooms = _Room()
    source = passage.source
    total = source.size() - passage.offset if isinstance(source, FileSource) else None
    line = passage.first_line
    done = words = 0
    loaders = chunk_loaders(source, passage.offset, are_fleeting=True, has_long_lines=syntax.has_long_lines)
    for lines, result in source.context.in_order(parse, loaders):
        if isinstance(result, InputError):
            assert result.place and result.place.line is not None
            result.place = Place(line=line + result.place.line)
            raise result
        lines.first_line = line
        line += lines.line_count
        if isinstance(lines, Lines) and lines.rounded:
            rule, message = body.ROUNDING[ROUNDED]
            findings.warn(rule, message, map(lines.place_of, lines.rounded), len(lines.rounded))
        if lines.chunk.ends_inside_word:
            last_line.report_unended(line - 1, findings)
        done += lines.chunk.end - lines.chunk.start
        words += lines.word_count
        if total is None and done > limits.SLACK_BYTES + limits.ENTRY_BYTES * words:
            raise InputError(f"{done:,} bytes of text hold only {words:,} words", rule=Rule.LIMIT)
        source.context.progress("reading", done, total)
        yield result
