"""Read a dense table on threads. Only its last line shows how many rows it has."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.formats.table import totals
from spio_cli.codecs.formats.table.head import TableHead, TableTold
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.readings import with_first_lines
from spio_cli.codecs.text.lines import entry_lines
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.codecs.text.lines.parsing import parse_words
from spio_cli.codecs.text.lines.word_kinds import BARE, OTHER, REAL, WHOLE
from spio_cli.codecs.text.lines.words import EVERY_WORD, Lines, Words
from spio_cli.codecs.text.tables import kinds
from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.core.units import counted
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.scanning import Entries, Extent, Locate, Reading, through
from spio_cli.matrix.band import Shape, Triplets, index_dtype
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import LabelPair
from spio_cli.matrix.texts import Texts
from spio_cli.matrix.values import is_not_fill

_MISSING = "a value is missing"
_FILLINGS = {"zero": "such cells are zeros", "nan": "they are stored as NaN"}


class _Rows(NamedTuple):
    height: int
    kept: Array  # the places of the entries among the values
    values: Array
    labels: list[list[str]]
    locate: Locate
    locate_row: Locate
    is_last_label_quoted: bool


def recognise(source: Source) -> bool:
    return kinds.kinds_of(source, {}) == kinds.TABLE


def objects(
    source: Source,
    findings: Findings,
    *,
    input_decimal: str | None,
    input_dtype: str | None,
    input_header: bool,
    input_label_columns: int | None,
    input_missing: str | None,
    input_skip: int | None,
    input_totals: str | None,
) -> list[StoredObject | Extra]:
    told = TableTold(
        input_decimal, input_dtype, input_header, input_label_columns, input_missing, input_skip, input_totals
    )
    head = TableHead(plain_text(source, findings), told)
    author = totals.author_of(head.header if head.source is source else None)
    if head.header and head.column_labels and not input_totals:
        names = head.column_labels
        if (at := totals.total_among([names], author, is_last_quoted=head.header.cells[-1].is_quoted)) is not None:
            totals.ask_about("column", names[at], head.header.line.number, author, findings)
    is_vector = len(head.values_at) == 1
    header = Header("dense", None, head.dtype, stored=None, parameters={"order": "row"}, is_vector=is_vector)
    reader = _TableReader(head, author)
    return [StoredObject(header, reader.scan, comments=head.sample.comments, labels=reader.labels), *head.extras()]


class _TableReader:
    def __init__(self, head: TableHead, author: totals.Author) -> None:
        self._head = head
        self._author = author
        self._values_at = np.array(head.values_at)
        self._labels: list[Texts] = []  # as the last scan found them

    def labels(self, shape: Shape) -> LabelPair:
        head = self._head
        further = dict(zip(head.label_names[1:], self._labels[1:], strict=True))
        return Labels(self._labels[0], further) if self._labels else None, head.column_labels

    def scan(self, reading: Reading) -> Iterator[Entries]:
        head = self._head
        self._labels = [Texts(budget=reading.context.budget) for _ in head.labels_at]
        width = len(head.values_at)
        height = 0
        last = None
        try:
            for part in parse_words(head.passage, head.syntax, self._rows, reading.findings):
                for column, texts in zip(self._labels, part.labels, strict=True):
                    column.extend(texts)
                shape = (height + part.height, width)
                rows, cols = np.divmod(part.kept.astype(index_dtype(*shape)), width)
                data = Triplets(rows + height, cols, part.values)
                yield Entries(data, part.locate, Extent(shape, stored=shape[0] * shape[1]))
                height = shape[0]
                last = part if part.height else last
        except InputError as error:
            if error.message != _MISSING:
                raise
            choices = [Alternative({"input_missing": name}, meaning) for name, meaning in _FILLINGS.items()]
            doubt = UndecidedError(_MISSING, choices, line=(error.place or Place()).line)
            raise with_first_lines(doubt, head.source) from None
        if last and self._labels and not head.told.input_totals:
            self._ask_about_totals(last, reading.findings)

    def _ask_about_totals(self, last: _Rows, findings: Findings) -> None:
        names = self._labels[: len(self._head.naming_columns)]
        at = totals.total_among(names, self._author, is_last_quoted=last.is_last_label_quoted)
        if at is None:
            return
        in_last_part = at - (len(self._labels[0]) - last.height)
        line = last.locate_row(in_last_part).line if in_last_part >= 0 else None
        label = next(column[at] for column in names if totals.is_total(column[at]))
        totals.ask_about("row", label, line, self._author, findings)

    def _rows(self, lines: Lines) -> _Rows:
        head = self._head
        firsts = self._row_starts(lines)
        for column in head.naming_columns if head.told.input_totals == "drop" else ():
            firsts = firsts[np.array([not totals.is_total(label) for label in lines.texts(firsts + column)], bool)]
        is_all = len(firsts) * len(head.values_at) == lines.word_count
        words = EVERY_WORD if is_all else (firsts[:, None] + self._values_at).ravel()
        self._fill_gaps(lines, words)
        # Most cells of a sparse table are a plain 0, which needs no further look.
        kept = np.flatnonzero((lines.numbers[words] != 0) | (lines.kinds[words] == OTHER))
        cells = kept if isinstance(words, slice) else words[kept]
        values = entry_lines.numbers_as(lines, [cells], head.dtype, is_declared=head.told.input_dtype is not None)
        stored = np.flatnonzero(is_not_fill(values))
        return _Rows(
            height=len(firsts),
            kept=kept[stored],
            values=values[stored],
            labels=[lines.texts(firsts + column) for column in head.labels_at],
            locate=through(stored, lines.locate(cells)),
            locate_row=lines.locate(firsts),
            is_last_label_quoted=bool(lines.quoting[firsts[-1:]].any()),
        )

    def _row_starts(self, lines: Lines) -> Array:
        """The first word of each row, which must have all its cells."""
        head = self._head
        labels = len(head.labels_at)
        width = head.sample.width
        widths = np.diff(lines.pointers)
        self._drop_comments(lines, widths)
        lines.require_closed_quotes()
        if lines.has_comment.any():
            entry_lines.refuse_failed_formula(lines)
        # Without labels, a line of separators alone is a row whose values are all missing.
        is_row = (lines.lengths > 0) | ((widths == width) & (not labels) & (width > 1) & ~lines.has_comment)
        odd = np.flatnonzero(is_row & ((widths < width) | (lines.lengths > width)))
        if len(odd):
            found = int(max(lines.lengths[odd[0]], min(widths[odd[0]], width))) - labels
            message = f"the row has {counted(max(found, 0), 'value')}, where the table has {head.width:,}"
            hint = "if the file is not cut short, --input-skip N passes over lines at its top"
            raise lines.fault(lines.pointers[odd], message, hint=hint)
        return lines.pointers[:-1][is_row]

    def _drop_comments(self, lines: Lines, widths: Array) -> None:
        """A label may start like a comment, as in "#7,1,2", so a line that is shaped like a row is one."""
        filled = np.flatnonzero(lines.lengths)
        firsts = lines.pointers[filled]
        is_signed = np.isin(lines.letters(firsts), list(b"#%")) & (lines.quoting[firsts] == BARE)
        if self._head.syntax.comments or not is_signed.any():
            return
        filled, firsts = filled[is_signed], firsts[is_signed]
        numbers = np.add.reduceat(np.append(lines.kinds != OTHER, False), lines.pointers[:-1], dtype=int)[filled]
        is_like_row = (widths[filled] >= self._head.sample.width) & (numbers > 0)
        # Between blanks, "# 1 2" has a sign for its label, and is a comment.
        lines.drop(filled[~is_like_row | (lines.sizes(firsts) == 1)])

    def _fill_gaps(self, lines: Lines, words: Words) -> None:
        is_other = lines.kinds[words] == OTHER
        if not is_other.any():
            return
        others = lines.among(words, is_other)
        gaps = np.union1d(others[lines.sizes(others) == 0], lines.spelt(b"NA", others))
        filling = self._head.told.input_missing
        if len(gaps) and not filling:
            raise lines.fault(gaps, _MISSING, rule=Rule.BLANK_FIELD)
        lines.kinds[gaps] = REAL if filling == "nan" else WHOLE
        lines.numbers.view(np.float64)[gaps] = np.nan if filling == "nan" else 0
