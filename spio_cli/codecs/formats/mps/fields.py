"""The words of a section. Fixed MPS is free MPS, but for the blanks that its names may hold."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from spio_cli.codecs.text.lines.line_cursor import Passage
from spio_cli.codecs.text.lines.parsing import parse_words
from spio_cli.codecs.text.lines.words import EVERY_WORD, Lines, Syntax
from spio_cli.codecs.text.node_names import Mentions, Numbering
from spio_cli.codecs.text.numbers.characters import BLANK, NEWLINE
from spio_cli.core.arrays import Array
from spio_cli.core.budget import Budget
from spio_cli.core.errors import InputError
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.layouts.shared.scanning import Locate
from spio_cli.matrix.texts import Texts

Result = TypeVar("Result")

_NAME_FIELDS = (4, 14, 39)
_NAME_WIDTH = 8
_INNER_BLANK = 0x7F


def _join_names(text: Array, start: int, end: int) -> None:
    ends = start + np.flatnonzero(text[start:end] == NEWLINE)
    starts = np.append(start, ends[:-1] + 1)[: len(ends)]
    for field in _NAME_FIELDS:
        places = np.minimum(starts[:, None] + field + np.arange(_NAME_WIDTH), ends[:, None])
        is_letter = text[places] > BLANK
        follows, precedes = (np.logical_or.accumulate(side, axis=1) for side in (is_letter, is_letter[:, ::-1]))
        text[places[follows & precedes[:, ::-1] & ~is_letter]] = _INNER_BLANK


FREE = Syntax(has_labels=True)
FIXED = Syntax(has_labels=True, simplify=_join_names)


class Mentioned(NamedTuple):
    """Names in a chunk, with a copy of their text, since the chunk's is soon reused."""

    mentions: Mentions
    locate: Locate

    @classmethod
    def at(cls, lines: Lines, words: Array) -> "Mentioned":
        text, ends = lines.joined(words)
        return cls(Mentions.of(text, starts=np.append(0, ends + 1)[:-1], ends=ends), lines.locate(words))


class NameTable:
    """Those of the rows or of the columns, numbered in the file's order."""

    def __init__(self, noun: str, budget: Budget) -> None:
        self._noun = noun
        self._budget = budget
        self._numbering = Numbering(budget)
        self.count = 0

    def declare(self, names: Mentioned) -> Array:
        numbers = self._numbering.numbers(names.mentions)
        self.count = max(self.count, int(numbers.max(initial=-1)) + 1)
        return numbers

    def find(self, names: Mentioned) -> Array:
        numbers = self._numbering.numbers(names.mentions)
        if numbers.max(initial=-1) >= self.count:
            at = int(np.argmax(numbers >= self.count))
            message = f"no {self._noun} is called {self.texts()[self.count][:40]!r}"
            raise InputError(message, rule=Rule.INVALID_INDEX, place=names.locate(at))
        return numbers

    def texts(self, is_kept: Array | None = None) -> Texts:
        ids = self._numbering.labels(is_kept).ids
        if ids.has_any(bytes([_INNER_BLANK])):
            return Texts((name.replace(chr(_INNER_BLANK), " ") for name in ids), self._budget)
        return ids


def parse_section(
    passage: Passage,
    syntax: Syntax,
    interpret: Callable[[Lines, Array, Array], Result],
    findings: Findings,
    *,
    has_dollar_names: bool,
) -> Iterator[Result]:
    """`interpret` also gets the first word and the length of each line that is no comment."""

    def without_comments(lines: Lines) -> Result:
        filled = np.flatnonzero(lines.lengths)
        firsts = lines.pointers[filled]
        is_starred = lines.letters(firsts) == ord("*")
        if is_starred.any():
            is_in_margin = (lines.letters(firsts, -1) == NEWLINE) | (lines.starts[firsts] == lines.chunk.start)
            lines.drop(filled[is_starred & is_in_margin])
        if not has_dollar_names:
            _cut_at_dollars(lines)
        return interpret(lines, *lines.filled())

    return parse_words(passage, syntax, without_comments, findings)


def _cut_at_dollars(lines: Lines) -> None:
    """From the third word on, a $ starts a comment."""
    dollars = np.flatnonzero(lines.letters(EVERY_WORD) == ord("$"))
    owners = np.searchsorted(lines.pointers, dollars, side="right") - 1
    places = dollars - lines.pointers[owners]
    np.minimum.at(lines.lengths, owners[places >= 2], places[places >= 2].astype(lines.lengths.dtype))


def pairs(lines: Lines, firsts: Array, lengths: Array) -> tuple[Array, Array]:
    """The name of each `name value` that ends a line, and the line that it is on, among these."""
    lines.require(
        firsts, (lengths >= 2) & (lengths <= 5), "the line of {} must end in one or two names, each with a value"
    )
    counts = lengths // 2
    owners = np.repeat(np.arange(len(firsts)), counts)
    is_second = np.append(False, owners[1:] == owners[:-1])[: len(owners)]
    return (firsts + lengths % 2)[owners] + 2 * is_second, owners
