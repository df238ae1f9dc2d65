"""The first lines of a bare table: how they are punctuated, and which of them stand above the data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.text.lines.encoding import TextLine, as_text, head_lines
from spio_cli.codecs.text.lines.entry_lines import FAILED_FORMULA
from spio_cli.codecs.text.lines.word_kinds import COMPLEX, OTHER, QUOTED, WHOLE
from spio_cli.codecs.text.lines.words import EVERY_WORD, Lines, Syntax
from spio_cli.codecs.text.tables import header_words
from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.core.arrays import Array
from spio_cli.files.sources import Source
from spio_cli.native.kernels import Kernels

dict_kernels = Kernels("spio_cli.codecs.text.tables.dict_kernels")

SAMPLE_LINES = 250
_LEAST_LINES = 8
_SAMPLE_BYTES = 1 << 15
_SEPARATOR_LINES = slice(-30, None)
_SIGNS = b"#%"
_SEPARATORS = "\t;|, "  # a comma comes late, since it may be a decimal mark
_COMMENT = rb"\s*(?!%s)[#%%]" % FAILED_FORMULA
_DICT = rb"""[\s,;|]\{(?:['"0-9].*)?\}\s*$"""  # as NetworkX ends a line
_PRINTED = rb"\s*[(\[]\s*\d+\s*,\s*\d+\s*[)\]]\s"  # (0,1) 2.5
_OWN_START = rb"(?:spio_labels|source_name|row_name(?=.col_name))([,\t])"
_THOUSANDS = r"[+-]?[1-9][0-9]{0,2}(?:%s[0-9]{3})+"
_SPOILT_VALUE = r"(?i)n/?a|null|none|[#?-].*|[^a-z_]*\d.*"
_DECIMALS = {"point": (".", ","), "comma": (",", ".")}  # with the mark that then groups thousands


class Cell(NamedTuple):
    text: str
    number: complex | None
    is_integer: bool  # written in digits alone
    is_quoted: bool

    @property
    def is_missing(self) -> bool:
        return self.text in ("", "NA")

    @property
    def is_word(self) -> bool:
        return self.number is None and not self.is_missing

    @property
    def whole(self) -> int | None:
        """Roughly, if it is long."""
        is_whole = self.number is not None and not self.number.imag and self.number.real.is_integer()
        return int(self.number.real) if self.number is not None and is_whole else None


NO_CELL = Cell("", None, is_integer=False, is_quoted=False)


@dataclass(frozen=True, eq=False)
class Row:
    line: TextLine
    cells: list[Cell]  # without the empty ones at the end
    width: int  # with them

    def __getitem__(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else NO_CELL

    @property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]

    @property
    def has_numbers(self) -> bool:
        return any(cell.number is not None for cell in self.cells)


class Sample:
    """Titles, then perhaps a header, then the body."""

    def __init__(self, comments: list[str], lines: Sequence[TextLine], *, is_whole: bool, decimal: str | None) -> None:
        self.comments = comments  # those above the first line
        self.is_whole = is_whole
        raws = [line.raw for line in lines]
        self.syntax = _syntax_of(raws, decimal)
        self.rows = [row for row in rows_of(lines, self.syntax) if row.cells]
        self.width = _width_of(self.rows)
        self.titles = self.rows[: self._title_count()]
        rest = self.rows[len(self.titles) :]
        self.header = rest[0] if rest and self._is_header(rest[0], rest[1:]) else None
        self.body = rest[1:] if self.header else rest
        self._decimal = decimal
        self._columns: dict[int, list[Cell]] = {}

    def column(self, column: int) -> list[Cell]:
        if column not in self._columns:
            self._columns[column] = [row[column] for row in self.body]
        return self._columns[column]

    def is_text(self, column: int) -> bool:
        return 2 * sum(cell.number is None and not cell.is_missing for cell in self.column(column)) > len(self.body)

    def is_distinct(self, *columns: int) -> bool:
        return len({tuple(row[column].text for column in columns) for row in self.body}) == len(self.body)

    @property
    def counts_lines(self) -> bool:
        """Whether the first column does, as pandas' index does."""
        cells = self.column(0)
        counts = (range(start, start + len(cells)) for start in (0, 1))
        return bool(cells) and any([cell.text for cell in cells] == list(map(str, count)) for count in counts)

    @cached_property
    def is_marked_as_table(self) -> bool:
        """Where spio's own table could pass for something else, its first number without a minus has a plus."""
        cells = [cell for row in self.rows for cell in row.cells]
        if self.comments or not cells or any(cell.number is None for cell in cells):
            return False
        has_plus = [cell.text.startswith("+") for cell in cells if not cell.text.startswith("-")]
        return all(has_plus[:1]) and not any(has_plus[1:])  # numbers that are all negative are no indices either

    @property
    def has_corner(self) -> bool:
        """Whether the header shows that the first column holds labels."""
        header = self.header
        if not header or self.width < 2:
            return False
        names_only_the_index = all(cell.number is not None for cell in header.cells[1:])
        return header[0].text in ("", "spio_labels") or header.width == self.width - 1 or names_only_the_index

    @cached_property
    def names(self) -> list[str]:
        """Of the columns: from the header, or from a last comment that is one."""
        if self.header:
            # R writes no name above its row labels.
            lacks_corner = self.header.width == self.width - 1 and bool(self.body) and self.body[0][0].is_quoted
            return [""] * lacks_corner + self.header.texts
        for comment in self.comments[-1:]:
            (row,) = rows_of([TextLine(0, 0, 0, comment.encode(errors="replace") + b" ")], self.syntax)
            names = row.texts if len(row.cells) > 1 else comment.split()
            roles = header_words.roles_of(names)
            # A comment such as "source -> target" is prose, unless it keeps the usual order or is nothing but names.
            if (
                len(names) == self.width
                and header_words.nodes_in(names)
                and (roles[:2] == ["row", "column"] or all(roles))
            ):
                return names
        return []

    def require_decimal_mark(self, columns: Sequence[int]) -> None:
        """1,234 could be either, and so could 1.234 where semicolons show that commas have another use."""
        mark = self.syntax.point
        if self._decimal or (mark == "." and self.syntax.separator != ";"):
            return
        cells = ((row, row[column]) for row in self.body for column in columns)
        marked = [(row, cell.text) for row, cell in cells if mark in cell.text]
        if marked and all(re.fullmatch(_THOUSANDS % re.escape(mark), text) for _, text in marked):
            row, text = marked[0]
            choices = [
                Alternative({"input_decimal": name}, f"{text} has {'decimals' if point == mark else 'thousands'}")
                for name, (point, _) in _DECIMALS.items()
            ]
            raise UndecidedError(
                f"the mark in {text} could be for decimals or thousands", choices, line=row.line.number
            )

    def _title_count(self) -> int:
        """Above numbers, any line of words is a title. Above names, it must stand alone or above a header."""
        rows = self.rows
        first_full = next((at for at, row in enumerate(rows) if row.width >= self.width - 1 and len(row.cells) > 1), 0)
        numeric = next((at for at, row in enumerate(rows) if row.has_numbers and not _is_prose(row, self.width)), None)
        if numeric is not None and not any(row[0].is_word for row in rows[numeric : numeric + _LEAST_LINES]):
            starts_with_corner = rows[numeric][0].text == "" and len(rows) > numeric + 1
            return numeric - (numeric > 0 and not starts_with_corner and self._spans_columns(rows[numeric - 1]))
        for at, row in enumerate(rows[:_LEAST_LINES]):
            if row.width in (self.width - 1, self.width) and len(row.cells) > 1:
                if self._is_header(row, rows[at + 1 :]) and all(title[0].is_word for title in rows[:at]):
                    return at
                if row.width == self.width:
                    break
        return next(
            (at for at, row in enumerate(rows[:first_full]) if len(row.cells) > 1 or not row[0].is_word), first_full
        )

    def _spans_columns(self, row: Row) -> bool:
        """Between blanks, a line with more words than there are columns is a sentence."""
        is_sentence = self.syntax.separator == " " and len(row.cells) > self.width
        return row.width >= self.width - 1 and len(row.cells) >= min(self.width, 2) and not is_sentence

    def _is_header(self, first: Row, later: list[Row]) -> bool:
        if re.match(_OWN_START, first.line.raw):
            return True
        recurring = {cell.text for row in later for cell in row.cells[:2]}.intersection(first.texts[:2])
        if header_words.nodes_in(first.texts):
            return not any(len(name) == 1 for name in recurring)  # "u v" is an edge among letters
        if not later:
            return first[0].text == "" and all(cell.is_word for cell in first.cells[1:])
        if first[0].text == "" and (
            all(row[0].text or row[0].is_quoted for row in later[1:] or later) or not first.has_numbers
        ):
            return True
        if first.width == self.width - 1 and all(row[0].is_word or row[0].is_quoted for row in later):
            return self.width > 3 or later[0][0].is_quoted or (not first.has_numbers and not later[0][1].is_word)
        # A word above a column of numbers names it, unless it is a spoilt value.
        below = later[: 2 * _LEAST_LINES]
        numeric = [
            cell
            for column, cell in enumerate(first.cells[:SAMPLE_LINES])
            if 2 * sum(row[column].is_word for row in below) < len(below)
        ]
        names = [cell for cell in numeric if cell.is_word]
        if len(numeric) == 1 and self.width > 1:
            names = [cell for cell in names if not re.fullmatch(_SPOILT_VALUE, cell.text)]
        if 2 * len(names) > len(numeric) and not (recurring and self.width <= 3):
            return True
        # A cross table names its index, above ids that are numbers.
        numbers = [cell.number.real for cell in first.cells[1:] if cell.number is not None]
        ascends = len(numbers) == len(first.cells) - 1 > 1 and numbers == sorted(set(numbers))
        ids = [row[0].text for row in later if not row[0].is_word]
        return (
            first[0].is_word
            and first[0].text[:2].isalpha()
            and len(first[0].text) > 1
            and ascends
            and len(set(ids)) == len(later)
        )


def _is_prose(row: Row, width: int) -> bool:
    """A line that is shaped like the data and has a number in it is a bad entry, not a title to pass over."""
    is_description = re.search(header_words.PRINTED_SIZE, as_text(row.line.raw))
    return bool(is_description) or (row[0].is_word and len(row.cells) != width and not row[0].is_quoted)


def sample_of(source: Source, skip: int = 0, decimal: str | None = None) -> Sample:
    """`source` is plain text."""
    comments = []
    lines: list[TextLine] = []
    is_whole = True
    for line in islice(head_lines(source), skip, None):
        if re.match(_COMMENT, line.raw):
            comments += [] if lines else [as_text(line.raw).strip()[1:]]
        elif line.raw.strip():
            size = line.start - lines[0].start if lines else 0
            if len(lines) == SAMPLE_LINES or (size > _SAMPLE_BYTES and len(lines) >= _LEAST_LINES):
                is_whole = False
                break
            lines.append(line)
    return _sample(tuple(comments), tuple(lines), is_whole, decimal)


@lru_cache(2)
def _sample(comments: tuple[str, ...], lines: tuple[TextLine, ...], is_whole: bool, decimal: str | None) -> Sample:
    """Recognising a file and reading it ask for the same one."""
    return Sample(list(comments), lines, is_whole=is_whole, decimal=decimal)


def rows_of(lines: Sequence[TextLine], syntax: Syntax) -> list[Row]:
    words = _tokenized([line.raw for line in lines], syntax)
    kinds = words.kinds
    values = np.where(kinds == WHOLE, words.numbers, words.numbers.view(np.float64)).astype(object)
    values[kinds == OTHER] = None
    complex_words = words.marked(EVERY_WORD, COMPLEX)
    if len(complex_words):
        values[complex_words] = words.complexes(complex_words).tolist()
    texts = words.texts(EVERY_WORD, errors="surrogateescape")
    cells = list(map(Cell, texts, values.tolist(), (kinds == WHOLE).tolist(), (words.quoting == QUOTED).tolist()))
    spans = zip(lines, words.pointers.tolist(), words.lengths.tolist(), np.diff(words.pointers).tolist(), strict=False)
    return [Row(line, cells[first : first + length], width) for line, first, length, width in spans]


def _tokenized(raws: Sequence[bytes], syntax: Syntax) -> Lines:
    # Only a failed formula still starts with a sign.
    return Lines.of(b"".join(b"?" * raw.lstrip().startswith(b"#") + raw + b"\n" for raw in raws), syntax)


def _syntax_of(raws: list[bytes], decimal: str | None) -> Syntax:
    """The punctuation that makes most lines all numbers, or else the first separator that most lines have."""
    plain = Syntax(comments=_SIGNS, separator=" ")
    if own := raws and re.match(_OWN_START, raws[0]):
        return plain._replace(separator=own[1].decode(), has_labels=True)
    last = raws[:100][_SEPARATOR_LINES]
    text = b"\n".join(last)
    if raws and all(re.search(_DICT, raw) for raw in raws[-2:]):
        plain = plain._replace(simplify=_keep_weights)
    if decimal:
        plain = plain._replace(point=_DECIMALS[decimal][0], grouping=_DECIMALS[decimal][1])
    separators = [each for each in _SEPARATORS if each.encode() in text or each == " "]
    are_nodes_pairs = bool(last) and bool(re.match(_PRINTED + rb"\s*\(\s*\d+\s*,\s*\d+\s*\)", last[-1]))
    if are_nodes_pairs or (decimal == "comma" and b'"' not in text):
        separators = [each for each in separators if each != ","]
    options = [plain._replace(separator=separator) for separator in separators]
    if b"::" in text:
        options.append(plain._replace(gaps=b":"))
    if (
        last
        and not are_nodes_pairs
        and re.match(_PRINTED, last[-1])
        and not header_words.nodes_in(as_text(raws[0]).split())
    ):
        options.append(plain._replace(gaps=b"()[],="))
    options = [
        _with_decimal_mark(raws, syntax) if b"," in b"".join(raws) and not decimal else syntax for syntax in options
    ]
    scores = [_numeric_lines(_tokenized(last, syntax)) for syntax in options]
    if 3 * max(scores) >= len(last) > 0:
        return options[scores.index(max(scores))]
    for syntax in options:
        syntax = syntax._replace(has_labels=True)
        if 2 * np.count_nonzero(np.diff(_tokenized(last, syntax).pointers) > 1) >= len(last) > 0:
            return syntax
    return options[separators.index(" ")]


def _numeric_lines(lines: Lines) -> int:
    is_word = (lines.kinds == OTHER) & (lines.sizes(EVERY_WORD) > 0)
    is_word[lines.marked(EVERY_WORD, COMPLEX)] = False
    has_words = np.bincount(lines.lines_of(np.flatnonzero(is_word)), minlength=lines.line_count) > 0
    return int(np.count_nonzero((lines.lengths > 1) & ~has_words))


def _with_decimal_mark(raws: list[bytes], syntax: Syntax) -> Syntax:
    with_comma = syntax._replace(point=",")
    words = [np.count_nonzero(_tokenized(raws, each).kinds == OTHER) for each in (syntax, with_comma)]
    return with_comma if words[1] < words[0] else syntax


def _keep_weights(text: Array, start: int, end: int) -> None:
    dict_kernels.keep_weights(text=text, start=start, end=end)


def _width_of(rows: list[Row]) -> int:
    """That of most lines, less the columns at the end that are empty in all."""
    with_numbers = [row for row in rows if row.has_numbers and not row[0].is_word]
    data = with_numbers if rows and with_numbers and with_numbers[-1] is rows[-1] else rows
    widths = Counter(row.width for row in reversed(data))
    if not widths:
        return 0
    usual = widths.most_common(1)[0][0]
    is_from_r = rows[0].width == usual - 1 and rows[-1][0].is_quoted and not header_words.nodes_in(rows[0].texts)
    return usual if is_from_r else min(usual, max(len(row.cells) for row in rows))
