"""The one tokenizer: a chunk of text as lines of words, each with the number that it spells.

A format picks its words with array operations. A method that finds a word unfit raises the error for its line, and one
that finds it oddly spelt notes that, so the same line means the same in every format.
"""

import re
import threading
from collections.abc import Callable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from spio_cli.codecs.text.lines import word_kinds
from spio_cli.codecs.text.lines.chunks import Chunk, chunk_of
from spio_cli.codecs.text.lines.encoding import as_bytes, as_text, undecodable
from spio_cli.codecs.text.lines.word_kinds import OTHER, REAL, WHOLE
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, Place
from spio_cli.core.rules import Rule
from spio_cli.core.units import counted
from spio_cli.layouts.shared.scanning import Locate
from spio_cli.matrix.values import losses
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.codecs.text.lines.word_kernels")

Words: TypeAlias = Array | slice
"""Some of a chunk's words, by their positions."""
EVERY_WORD = slice(None)

CUT_SHORT = "the file may be cut short"

_BLANKS = b" \t\r\x1a"  # DOS ends a file with the last
_INVISIBLES = tuple(letter.encode() for letter in "\xa0\u200b\ufeff")  # which editors slip in
_LONGEST_QUOTED = 40
_EXACT_IN_DOUBLE = 2**53
_NO_UTF8 = 0xFF


class Syntax(NamedTuple):
    gaps: bytes = b""  # what separates words, besides blanks
    comments: bytes = b""  # each of these starts a comment that runs to the end of the line
    spellings: Mapping[bytes, float] = MappingProxyType({})  # the format's own words for numbers
    has_long_lines: bool = False  # a line holds a whole row
    separator: str = ""  # of cells, which may be quoted or empty; a blank stands for any run of blanks and gaps
    point: str = "."
    grouping: str = ""  # what may stand between a number's thousands
    has_labels: bool = False  # some cells are a user's text, in which a sign starts no comment
    spans_lines: bool = False  # a quoted cell may
    keeps_blanks: bool = False  # at the ends of a cell
    simplify: Callable[[Array, int, int], None] | None = None  # blanks out what is no word, in a copy of the text

    def classes(self) -> Array:
        classes = np.full(256, word_kinds.LETTER, np.uint8)
        classes[list(self.comments)] = word_kinds.SIGN
        classes[list(b"\r" if self.keeps_blanks else _BLANKS + self.gaps)] = word_kinds.PAD
        classes[list(self.separator.strip(" ").encode())] = word_kinds.SEPARATOR
        classes[ord("\n")] = word_kinds.END
        return classes


class Workspace(threading.local):
    """The kernels' arrays must suit the densest text. Each thread keeps its own, since fresh pages are slow."""

    def __init__(self) -> None:
        self._size = -1
        self._arrays: dict[str, Array] = {}

    def for_text(self, size: int) -> dict[str, Array]:
        if size > self._size:
            self._size = size + size // 8
            self._arrays = {name: np.empty(self._size + 2, np.int32) for name in ("starts", "ends", "pointers")}
            self._arrays["has_comment"] = np.empty(self._size + 2, np.uint8)
        return self._arrays


class LineError(InputError):
    """Its place counts from the chunk's first line, and so do `lines`, which are all that have this fault."""

    lines: Array

    def as_input_error(self) -> InputError:
        return InputError(self.message, hint=self.hint, place=self.place, excerpt=self.excerpt, rule=self.rule)


class Counted:
    """A chunk with the number of its lines and words. `parse_words` sets the first line's number once it is known."""

    def __init__(self, chunk: Chunk, *, line_count: int, word_count: int) -> None:
        self.chunk = chunk
        self.line_count = line_count
        self.word_count = word_count
        self.first_line = 0
        self.oddities: list[tuple[Rule, Array]] = []  # with the lines that have each


class _Numbers(NamedTuple):
    """What each word spells."""

    kinds: Array
    numbers: Array
    marks: Array  # of odd spellings
    all_marks: int  # those of all words together


class Lines(Counted):
    number_words: Words = EVERY_WORD
    """A reader that knows the others to be names narrows this before it asks for a number."""

    def __init__(self, chunk: Chunk, syntax: Syntax, room: Workspace | None = None) -> None:
        self.syntax = syntax
        self.text = _text_of(chunk, syntax)
        arrays = (room or Workspace()).for_text(chunk.end - chunk.start)
        span = {"text": self.text, "start": chunk.start, "end": chunk.end, **arrays}
        if syntax.separator:
            quoting = np.empty(len(arrays["starts"]), np.uint8)
            lengths = np.empty(len(arrays["starts"]), np.int32)
            count = kernels.split_cells(
                classes=syntax.classes(),
                has_separator=syntax.separator != " ",
                has_labels=syntax.has_labels,
                spans_lines=syntax.spans_lines,
                quoting=quoting,
                lengths=lengths,
                **span,
            )
        else:
            gaps = np.frombuffer(_BLANKS + syntax.gaps, np.uint8)
            signs = np.frombuffer(syntax.comments, np.uint8)
            count = kernels.split_words(
                gaps=gaps, gap_count=len(gaps), comments=signs, comment_count=len(signs), **span
            )
        self.pointers = arrays["pointers"][: count + 1].astype(np.intp)
        self.has_comment = arrays["has_comment"][:count].astype(bool)
        words = int(self.pointers[count])
        super().__init__(chunk, line_count=count, word_count=words)
        self.starts = arrays["starts"][:words].copy()
        self.ends = arrays["ends"][:words].copy()
        self.quoting = quoting[:words].copy() if syntax.separator else np.zeros(words, np.uint8)
        # The words on each line, up to the last that is not empty.
        self.lengths = lengths[:count].astype(np.intp) if syntax.separator else np.diff(self.pointers)

    @classmethod
    def of(cls, text: bytes, syntax: Syntax) -> "Lines":
        return cls(chunk_of(text), syntax)

    def _read_among(self, words: Words) -> _Numbers:
        """The words that are left out count as no numbers."""
        spans = self._spans(words)
        kinds = np.empty(spans["count"], np.uint8)
        numbers = np.empty(spans["count"], np.int64)
        marks = np.zeros(spans["count"], np.uint8)
        all_marks = kernels.read_words(**spans, point=ord(self.syntax.point), kinds=kinds, numbers=numbers, marks=marks)
        if words is EVERY_WORD:
            return _Numbers(kinds, numbers, marks, all_marks)

        def spread(some: Array, blank: int) -> Array:
            every = np.full(self.word_count, blank, some.dtype)
            every[words] = some
            return every

        return _Numbers(spread(kinds, OTHER), spread(numbers, 0), spread(marks, 0), all_marks)

    @cached_property
    def _read(self) -> _Numbers:
        found = self._read_among(self.number_words)
        kinds, numbers = found.kinds, found.numbers
        for spelling, number in self.syntax.spellings.items():
            words = self.spelt(spelling, np.flatnonzero(kinds == OTHER))
            kinds[words] = REAL
            numbers.view(np.float64)[words] = number
        if grouping := self.syntax.grouping.encode():
            grouped = re.compile(rb"[+-]?[1-9][0-9]{0,2}(?:%s[0-9]{3})+(?![0-9])" % re.escape(grouping))
            words = np.array(
                [word for word in np.flatnonzero(kinds == OTHER).tolist() if grouped.match(self.raw(word))], int
            )
            joined = b"\n".join(b'"%s"' % self.raw(word).replace(grouping, b"") for word in words)
            plain = Lines.of(joined, Syntax(separator=" ", point=self.syntax.point))
            kinds[words], numbers[words] = plain.kinds, plain.numbers
        return found

    @property
    def kinds(self) -> Array:
        return self._read.kinds

    @property
    def numbers(self) -> Array:
        """For each word, an integer or a double's bits."""
        return self._read.numbers

    def marked(self, words: Words, mark: int) -> Array:
        """Those of the words that are written so."""
        if not self._read.all_marks & mark:
            return np.empty(0, np.intp)
        return self.among(words, self._read.marks[words] & mark != 0)

    def among(self, words: Words, is_kept: Array) -> Array:
        return (np.arange(self.word_count)[words] if isinstance(words, slice) else words)[is_kept]

    def filled(self) -> tuple[Array, Array]:
        """The first word, and the number of words, of each line that has any."""
        lines = np.flatnonzero(self.lengths)
        return self.pointers[lines], self.lengths[lines]

    def drop(self, lines: Array) -> None:
        """They count as empty from now on."""
        self.lengths[lines] = 0

    def column(self, column: int) -> Words:
        """That word of each line that is not empty. They must all have it."""
        width = int(self.lengths.max(initial=1))
        if self.word_count == width * np.count_nonzero(self.lengths) == self.lengths.sum():
            return slice(column, None, width)
        return self.filled()[0] + column

    def columns(self, width: int) -> list[Words]:
        """The words of each column, where every line that is not empty must have `width` words."""
        self.require_width(width)
        return [self.column(column) for column in range(width)]

    def require_width(self, width: int) -> None:
        odd = np.flatnonzero((self.lengths != width) & (self.lengths != 0))
        if len(odd):
            message = f"this line has {counted(int(self.lengths[odd[0]]), 'field')}, where {width:,} are expected"
            is_last = self.chunk.is_last and odd[0] == self.line_count - 1
            raise self.fault(self.pointers[odd], message, hint=CUT_SHORT if is_last else None)

    def require_closed_quotes(self) -> None:
        unclosed = np.flatnonzero(self.quoting == word_kinds.UNCLOSED)
        unclosed = unclosed[self.lengths[self.lines_of(unclosed)] > 0]
        if len(unclosed):
            hint = "put a cell that starts with a quote between quotes, and double its own"
            raise self.fault(unclosed, "a quote does not end where its cell does", hint=hint)

    def spelt(self, spelling: bytes, words: Array | None = None) -> Array:
        """The words that are this text, which is no number."""
        words = np.flatnonzero(self.kinds == OTHER) if words is None else words
        words = words[self.sizes(words) == len(spelling)]
        for offset, letter in enumerate(spelling):
            words = words[self.letters(words, offset) == letter]
        return words

    def sizes(self, words: Words) -> Array:
        return self.ends[words] - self.starts[words]

    def letters(self, words: Words, offset: int = 0) -> Array:
        """The byte so far from the start of each word."""
        return self.text.take(self.starts[words] + offset)

    def raw(self, word: int) -> bytes:
        return self.text[self.starts[word] : self.ends[word]].tobytes()

    def joined(self, words: Words) -> tuple[Array, Array]:
        """Their text, with a byte that is no UTF-8 after each and room to read on, and where each one ends."""
        spans = self._spans(words)
        out = np.zeros(int(self.sizes(words).sum()) + spans["count"] + word_kinds.PADDING, np.uint8)
        ends = np.empty(spans["count"], np.int64)
        quoting = np.ascontiguousarray(self.quoting[words])
        kernels.join_words(**spans, quoting=quoting, gap=_NO_UTF8, out=out, out_ends=ends)
        return out, ends

    def texts(self, words: Words, errors: str = "strict") -> list[str]:
        out, ends = self.joined(words)
        if not len(ends):
            return []
        out[ends] = 0
        raw = out[: ends[-1]].tobytes()
        try:
            texts = raw.decode(errors=errors).split("\0")
        except UnicodeDecodeError as error:
            word = self._nth(words, int(np.searchsorted(ends, error.start)))
            refusal = undecodable(self.raw(word))
            raise self.fault(word, refusal.message, hint=refusal.hint) from None
        if len(texts) == len(ends):
            return texts
        return [raw[start:end].decode(errors=errors) for start, end in zip([0, *ends[:-1] + 1], ends, strict=True)]

    def exact_wholes(self, words: Words) -> tuple[Array, Array, Array]:
        """(the integers, whether each word is one in any spelling, its marks)."""
        kinds = self.kinds[words]
        integers = self.numbers[words].copy()
        is_whole = kinds == WHOLE
        marks = np.zeros(len(kinds), np.uint8)
        if (is_real := kinds == REAL).any():
            starts = self.starts[words][is_real]
            found = [np.empty(len(starts), dtype) for dtype in (np.int64, np.uint8, np.uint8)]
            outputs = dict(zip(("numbers", "is_whole", "marks"), found, strict=True))
            kernels.read_wholes(
                text=self.text, starts=starts, count=len(starts), point=ord(self.syntax.point), **outputs
            )
            integers[is_real], is_whole[is_real], marks[is_real] = found
        return integers, is_whole, marks

    def wholes(self, words: Words, what: str, *, is_index: bool = False, hint: str | None = None) -> Array:
        if (self.kinds[words] == WHOLE).all():
            return np.ascontiguousarray(self.numbers[words])
        integers, is_whole, marks = self.exact_wholes(words)
        self.require(words, self.kinds[words] != OTHER, f"{what} {{}} is not a whole number", hint=hint)
        self.require(words, is_whole, f"{what} {{}} is not a whole number, or does not fit int64", hint=hint)
        if is_index:
            # R writes 1.1e+07 because that is shorter. A longer form with fewer digits has lost some.
            is_exact = (marks & word_kinds.COARSE == 0) | (10.0 ** self.sizes(words).clip(max=20) <= integers)
            hint = "write the file again, with all digits of the indices"
            self.require(words, is_exact, f"{what} {{}} is rounded, so it could stand for several", hint=hint)
        rule = Rule.INDEX_AS_FLOAT if is_index else Rule.INTEGER_AS_FLOAT
        self.note(rule, self.among(words, marks & word_kinds.FLOAT_INTEGER != 0))
        return integers

    def indices(self, words: Words, what: str, *, base: int, extent: int, hint: str | None = None) -> Array:
        """Counted from 0."""
        indices = self.wholes(words, what, is_index=True) - base
        message = f"{what} {{}} is outside {base:,} to {extent - 1 + base:,}"
        self.require(words, indices.view(np.uint64) < extent, message, rule=Rule.INVALID_INDEX, hint=hint)
        return indices

    def reals(self, words: Words, hint: str | None = None) -> Array:
        kinds = self.kinds[words]
        numbers = np.ascontiguousarray(self.numbers[words])
        are_real = (kinds == REAL).all()
        if not are_real and (others := kinds == OTHER).any():
            word = self.raw(self._nth(words, int(np.argmax(others))))
            if self.syntax.point == "." and re.fullmatch(rb"[+-]?[0-9]*,[0-9]+(?:[eE][+-]?[0-9]+)?", word):
                hint = "it looks like a decimal comma; write the file with decimal points"
            if self.syntax.separator and re.fullmatch(rb"[+-]?[0-9]{1,3}(?:([.,])[0-9]{3})+(?!\1)[.,][0-9]+", word):
                hint = "in a table or an edge list, --input-decimal point or comma allows grouped thousands"
            self.require(words, ~others, "{} is not a number" if word else "a value is missing", hint=hint)
        if len(huge := self.marked(words, word_kinds.OVERFLOW)):
            raise self.fault(huge, f"{self._quoted(huge[0])} does not fit float64", hint="write inf if that is meant")
        self.note(Rule.BARE_EXPONENT, self.marked(words, word_kinds.BARE_EXPONENT))
        self.note(Rule.NUMBER_SPELLING, self.marked(words, word_kinds.SPELLING))
        return numbers.view(np.float64) if are_real else np.where(kinds == WHOLE, numbers, numbers.view(np.float64))

    def complexes(self, words: Words) -> Array:
        """Each from one word, such as 1+2i."""
        spans = self._spans(words)
        numbers = np.empty(2 * spans["count"], np.int64)
        parts = np.empty(spans["count"], np.uint8)
        kernels.read_complexes(**spans, point=ord(self.syntax.point), numbers=numbers, parts=parts)
        values = numbers.view(np.complex128)
        values[parts == 0] = self.reals(self.among(words, parts == 0))
        return values

    def rounded(self, words: Words) -> Array:
        """Those of the words that are integers which no double holds."""
        is_long = self.sizes(words) >= len(str(_EXACT_IN_DOUBLE))
        long = self.among(words, is_long & (self.kinds[words] == WHOLE)) if is_long.any() else np.empty(0, np.intp)
        long = long[losses(self.numbers[long], np.dtype(np.float64)).rounded]
        return np.union1d(long, self.marked(words, word_kinds.ROUNDED))

    def weights(self, words: Words) -> Array:
        """Integers, unless one of them is written as a real number."""
        if (self.kinds[words] == WHOLE).all():
            return self.wholes(words, "weight")
        self.note(Rule.INTEGER_ROUNDED, self.rounded(words))
        return self.reals(words)

    def note(self, rule: Rule, words: Array) -> None:
        if len(words):
            self.oddities.append((rule, self.lines_of(words)))

    def require(
        self, words: Words, is_fit: Array, message: str, *, rule: Rule = Rule.INVALID_ENTRY, hint: str | None = None
    ) -> None:
        """The first unfit word takes the place of {} in the message."""
        if not is_fit.all():
            unfit = self.among(words, ~is_fit)
            raise self.fault(unfit, message.format(self._quoted(unfit[0])), rule=rule, hint=hint)

    def fault(
        self, words: Array | int, message: str, *, rule: Rule = Rule.INVALID_ENTRY, hint: str | None = None
    ) -> LineError:
        words = np.atleast_1d(words)
        return self.fault_at(int(self.starts[words[0]]), self.lines_of(words), message, rule=rule, hint=hint)

    def fault_at(
        self, at: int, lines: Array, message: str, *, rule: Rule = Rule.INVALID_ENTRY, hint: str | None = None
    ) -> LineError:
        """`at` is a place in the text, on the first of the lines."""
        text = self.chunk.text
        start = max(text.rfind(b"\n", self.chunk.start, at) + 1, self.chunk.start)
        line = text[start : text.index(b"\n", at)]
        if b"\r" in line.strip():
            message = "a carriage return stands inside the line"
            hint = "the file mixes line ends; save it with one kind"
        excerpt = (as_text(bytes(line)).rstrip(), len(as_text(bytes(text[start:at]))))
        place = Place(line=self.first_line + int(lines[0]))
        error = LineError(message, rule=rule, place=place, excerpt=excerpt, hint=hint)
        error.lines = np.unique(lines)
        return error

    def lines_of(self, words: Array) -> Array:
        return np.searchsorted(self.pointers, words, "right") - 1

    def place_of(self, word: int) -> Place:
        return Place(line=self.first_line + int(np.searchsorted(self.pointers, word, "right")) - 1)

    def locate(self, words: Words) -> Locate:
        return lambda entry: self.place_of(self._nth(words, entry))

    def _spans(self, words: Words) -> dict[str, Any]:
        starts = np.ascontiguousarray(self.starts[words])
        return {
            "text": self.text,
            "starts": starts,
            "ends": np.ascontiguousarray(self.ends[words]),
            "count": len(starts),
        }

    def _nth(self, words: Words, position: int) -> int:
        return range(self.word_count)[words][position] if isinstance(words, slice) else int(words[position])

    def _quoted(self, word: int) -> str:
        text = self.raw(word)[:_LONGEST_QUOTED].decode(errors="replace")
        return repr(text) if self.kinds[word] == OTHER else text


def _text_of(chunk: Chunk, syntax: Syntax) -> Array:
    """What is blanked out is so in a copy, since an error quotes the line as it stands."""
    text = chunk.text
    for invisible in () if syntax.has_labels else _INVISIBLES:
        if text.find(invisible[:1], chunk.start, chunk.end) >= 0:
            text = text.replace(invisible, b" " * len(invisible))
    array = np.frombuffer(text, np.uint8)
    if syntax.simplify:
        array = array.copy()
        syntax.simplify(array, chunk.start, chunk.end)
    return array


def as_words(texts: list[str]) -> Lines:
    """A word for each text, whatever it holds."""
    cells = ('"' + text.replace('"', '""') + '"\n' for text in texts)
    return Lines.of(as_bytes("".join(cells)), Syntax(separator="\t", spans_lines=True))


def real_in(text: str) -> float | None:
    word = as_words([text])
    return None if word.kinds[0] == OTHER else float(word.reals(EVERY_WORD)[0])


def wholes_in(texts: list[str]) -> list[int | None]:
    """In any spelling, such as the 3.000000000000000000e+00 of `np.savetxt`."""
    if all(text.isascii() and text.isdigit() and len(text) < len(str(2**63)) for text in texts):
        return [int(text) for text in texts]
    integers, is_whole, _ = as_words(texts).exact_wholes(EVERY_WORD)
    return [integer if is_one else None for integer, is_one in zip(integers.tolist(), is_whole.tolist(), strict=True)]


def as_shown(raw: bytes) -> str:
    """A line of a header, without what cannot be seen."""
    for invisible in (*_INVISIBLES, b"\x1a"):
        raw = raw.replace(invisible, b" ")
    return as_text(raw).rstrip()
