"""The first lines of a bare table, as titles, header and body."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import islice

from spio_cli.codecs.text.lines.encoding import TextLine, as_text, head_lines
from spio_cli.codecs.text.lines.entry_lines import FAILED_FORMULA
from spio_cli.codecs.text.tables import header_words, headings, own_forms, punctuation
from spio_cli.codecs.text.tables.cells import Cell, Row, rows_of
from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.files.sources import Source

_SAMPLE_LINES = 250
_SAMPLE_BYTES = 1 << 15
_COMMENT = rb"\s*(?!%s)[#%%]" % FAILED_FORMULA
_THOUSANDS = r"[+-]?[1-9][0-9]{0,2}(?:%s[0-9]{3})+"


class Sample:
    """Titles, then perhaps a header, then the body."""

    def __init__(self, comments: list[str], lines: Sequence[TextLine], *, is_whole: bool, decimal: str | None) -> None:
        self.comments = comments  # those above the first line
        self.is_whole = is_whole  # the file has no more lines
        raws = [line.raw for line in lines]
        frame = None if decimal or comments else own_forms.frame_syntax(raws)
        own = frame or own_forms.named_edges_syntax(comments)
        self.is_frame = frame is not None
        self.syntax = own or punctuation.syntax_of(raws, decimal)
        self.rows = [row for row in rows_of(lines, self.syntax) if row.cells]
        self.width = _width_of(self.rows)
        self.titles = [] if own else self.rows[: headings.title_count(self.rows, self.width, self.syntax.separator)]
        rest = self.rows[len(self.titles) :]
        has_header = self.is_frame if own else bool(rest) and headings.is_header(rest[0], rest[1:], self.width)
        self.header = rest[0] if has_header else None
        self.body = rest[1:] if has_header else rest
        self._decimal = decimal
        self._columns: dict[int, list[Cell]] = {}

    def column(self, column: int) -> list[Cell]:
        if column not in self._columns:
            self._columns[column] = [row[column] for row in self.body]
        return self._columns[column]

    def is_text(self, column: int) -> bool:
        return 2 * sum(cell.is_word for cell in self.column(column)) > len(self.body)

    def is_sorted(self, first: int = 0) -> bool:
        """By rows or by columns, from that line of the body on."""
        sides = ([cell.whole or 0 for cell in self.column(column)[first:]] for column in (0, 1))
        return any(side == sorted(side) for side in sides)

    def has_names(self, columns: tuple[int, ...]) -> bool:
        """A word or two among many numbers are slips, which the reader points at."""
        cells = [cell for column in columns for cell in self.column(column)]
        words = sum(cell.is_word and (cell.is_quoted or not cell.text.startswith(("#", "?#"))) for cell in cells)
        return words > len(self.body) // 3 or (words > 2 and any(self.body[0][column].is_word for column in columns))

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

    @cached_property
    def remarks_start(self) -> int:
        """The first of the named columns of words that follow the numbers, or else the width."""
        start = self.width
        while (self.header or self.header_in_comment) and start > 2 and self._holds_remarks(start - 1):
            start -= 1
        return self.width if self.is_text(start - 1) else start

    def _holds_remarks(self, column: int) -> bool:
        """12%, $5 and n/a are values that the reader must point at."""
        filled = [cell for cell in self.column(column) if not cell.is_missing]
        return bool(filled) and all(cell.is_word and not headings.is_spoilt_value(cell.text) for cell in filled)

    @property
    def has_corner(self) -> bool:
        """Whether the header shows that the first column holds labels."""
        header = self.header
        if not header or self.width < 2:
            return False
        names_only_the_index = all(cell.number is not None for cell in header.cells[1:])
        return header[0].text in ("", "spio_labels") or header.width == self.width - 1 or names_only_the_index

    @cached_property
    def last_comment(self) -> Row | None:
        """Split as the rows are. It counts as the line that ends where they start."""
        if not (self.comments and self.rows):
            return None
        first = self.rows[0].line
        raw = self.comments[-1].encode(errors="replace") + b" "
        return rows_of([TextLine(first.number - 1, first.start, first.start, raw)], self.syntax)[0]

    @cached_property
    def header_in_comment(self) -> Row | None:
        """As QIIME and np.savetxt write it. Between blanks, a comment of as many words is as likely prose."""
        row = self.last_comment
        if not row or self.syntax.separator == " " or self.titles or self.header:
            return None
        return row if row.width == self.width > 1 and any(cell.is_word for cell in row.cells) else None

    @cached_property
    def names(self) -> list[str]:
        """Of the columns: from the header, or from a last comment that is one."""
        if self.header:
            # R writes no name above its row labels, and pandas prints none above its index.
            has_index = bool(self.body) and (self.body[0][0].is_quoted or self.counts_lines)
            return [""] * (has_index and self.header.width == self.width - 1) + self.header.texts
        if not (row := self.last_comment):
            return []
        names = row.texts if len(row.cells) > 1 else self.comments[-1].split()
        if len(names) != self.width or not header_words.nodes_in(names):
            return []
        # A comment such as "source -> target" is prose, unless it keeps the usual order or is nothing but names.
        roles = header_words.roles_of(names)
        return names if roles[:2] == ["row", "column"] or all(roles) else []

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
                for name, (point, _) in punctuation.DECIMALS.items()
            ]
            raise UndecidedError(
                f"the mark in {text} could be for decimals or thousands", choices, line=row.line.number
            )


def sample_of(source: Source, skip: int = 0, decimal: str | None = None) -> Sample:
    """`source` is plain text."""
    comments = []
    lines: list[TextLine] = []
    is_whole = True
    for line in islice(head_lines(source), skip, None):
        if re.match(_COMMENT, line.raw):
            if not lines:
                comments.append(as_text(line.raw).strip()[1:])
        elif line.raw.strip():
            size = line.start - lines[0].start if lines else 0
            if len(lines) == _SAMPLE_LINES or (size > _SAMPLE_BYTES and len(lines) >= headings.TELLING_LINES):
                is_whole = False
                break
            lines.append(line)
    return _sample(tuple(comments), tuple(lines), is_whole, decimal)


@lru_cache(2)
def _sample(comments: tuple[str, ...], lines: tuple[TextLine, ...], is_whole: bool, decimal: str | None) -> Sample:
    """Recognising a file and reading it ask for the same one."""
    return Sample(list(comments), lines, is_whole=is_whole, decimal=decimal)


def _width_of(rows: list[Row]) -> int:
    """That of most lines, less the columns at the end that are empty in all."""
    with_numbers = [row for row in rows if row.has_numbers and not row[0].is_word]
    data = with_numbers if with_numbers and with_numbers[-1] is rows[-1] else rows
    widths = Counter(row.width for row in reversed(data))
    if not widths:
        return 0
    usual = widths.most_common(1)[0][0]
    is_from_r = rows[0].width == usual - 1 and rows[-1][0].is_quoted and not header_words.nodes_in(rows[0].texts)
    return usual if is_from_r else min(usual, max(len(row.cells) for row in rows))
