"""What the options and the first lines settle about a dense table. What they leave open is asked."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.beside import FORM, Extra
from spio_cli.codecs.formats.table.totals import is_total
from spio_cli.codecs.registry import TABLE_CORNER
from spio_cli.codecs.text.lines.encoding import as_bytes, as_label
from spio_cli.codecs.text.lines.line_cursor import Passage
from spio_cli.codecs.text.tables.cells import Row
from spio_cli.codecs.text.tables.long_integers import need_int64
from spio_cli.codecs.text.tables.sample import sample_of
from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.core.arrays import DType
from spio_cli.core.errors import InputError, Place, UsageError
from spio_cli.core.rules import Rule
from spio_cli.core.units import counted
from spio_cli.files.sources import Source
from spio_cli.matrix.labels import Labels

_MOST_LABEL_COLUMNS = 50  # that are found without being told


class TableTold(NamedTuple):
    """What the reading options say."""

    input_decimal: str | None = None
    input_dtype: str | None = None
    input_header: bool = False
    input_label_columns: int | None = None
    input_missing: str | None = None
    input_skip: int | None = None
    input_totals: str | None = None


def _is_pivot_header(rows: list[Row]) -> bool:
    """As "user,10,20" is, above labelled rows whose values all have decimals."""
    if len(rows) < 2 or not all(row[0].is_word for row in rows):
        return False
    names = rows[0].cells[1:]
    are_ids = all(cell.is_integer for cell in names) and len({cell.text for cell in names}) == len(names) > 1
    return are_ids and not any(cell.is_integer for row in rows[1:] for cell in row.cells[1:])


class TableHead:
    def __init__(self, source: Source, told: TableTold) -> None:
        self.source = source
        self.told = told
        self.sample = sample = sample_of(source, told.input_skip or 0, told.input_decimal)
        self._refuse_printed_factor()
        self.header, self.body = self._header_and_body()
        if not self.body:
            raise InputError("the table has no rows", rule=Rule.TRUNCATED, hint="whatever wrote it probably failed")
        self.is_own = bool(self.header) and sample.rows[0][0].text == TABLE_CORNER
        self.values_end = sample.remarks_start
        self.label_columns = self._label_columns() if told.input_label_columns is None else told.input_label_columns
        self.width = self.values_end - self.label_columns  # numbers in a row
        if self.width < 1:
            raise self._fault(self.body[0], "the table holds no numbers", "--from edges reads pairs of names")
        if told.input_skip is None and not (self.is_own or told.input_header or sample.is_marked_as_table):
            self._ask_about_first_row()
        names = self._names()
        self.labels_at = [*range(self.label_columns), *range(self.values_end, sample.width)]
        self.label_names = [names[at] or f"column_{at + 1}" for at in self.labels_at]
        self.values_at: Sequence[int] = range(self.label_columns, self.values_end)
        if self.header and told.input_totals == "drop":
            self.values_at = [at for at in self.values_at if not is_total(names[at])]
            if not self.values_at:
                raise self._fault(self.header, "the table has no column but totals", "pass --input-totals keep")
        self.column_labels = Labels(names[at] for at in self.values_at) if self.header else None
        sample.require_decimal_mark(self.values_at)
        self.dtype = self._dtype()
        self.syntax = sample.syntax._replace(has_labels=bool(self.labels_at), has_long_lines=True)
        if self.labels_at:
            self.syntax = self.syntax._replace(comments=b"")
        first = self.body[0].line
        start = (self.header.line.end, self.header.line.number + 1) if self.header else (first.start, first.number)
        self.passage = Passage(source, *start)

    def extras(self) -> Iterator[Extra]:
        if self.told.input_skip:
            yield Extra(f"the first {counted(self.told.input_skip, 'line')}", "text")
        yield from (Extra(f"line {title.line.number}", "title") for title in self.sample.titles)
        if self.header and self.labels_at and self.label_names[0] not in ("column_1", TABLE_CORNER):
            yield Extra(self.label_names[0], "index name")
        if self.told.input_totals == "drop":
            yield Extra("the totals", "text")
        if self.sample.comments:
            yield Extra("comments in a table", FORM)

    def _refuse_printed_factor(self) -> None:
        for row in self.sample.rows:
            if re.fullmatch(rb"\s*1\.0+e[+-][0-9]+ \*\s*", row.line.raw):
                message = "MATLAB has taken a common factor out of this display, and rounded the rest"
                raise self._fault(row, message, "write the matrix with save or writematrix")

    def _header_and_body(self) -> tuple[Row | None, list[Row]]:
        sample = self.sample
        header, body = sample.header, sample.body
        told = self.told.input_label_columns
        if not header and (self.told.input_header or _is_pivot_header(body)):
            return next(iter(body), None), body[1:]
        if told == 0 and header and not any(cell.is_word for cell in header.cells):
            return None, [header, *body]  # its empty corner is a missing value
        if told and not header and len(body) > 1 and body[0][0].is_word and not body[1][0].is_word:
            return body[0], body[1:]
        return header, body

    def _label_columns(self) -> int:
        sample = self.sample
        if self.is_own:
            return 1
        if sample.is_marked_as_table:
            return 0
        texts = [column for column in range(min(self.values_end, _MOST_LABEL_COLUMNS)) if sample.is_text(column)]
        is_from_r = bool(self.header) and all(row[0].is_quoted and not row[1].is_quoted for row in self.body)
        if not texts and (sample.has_corner or is_from_r or (self.header and any(row[0].is_word for row in self.body))):
            texts = [0]
            could_be_row = (
                self.header and self.header[0].text == "" and not any(cell.is_word for cell in self.header.cells)
            )
            if could_be_row and self.told.input_missing and not sample.counts_lines:
                raise self._doubt_about_labels("the empty first cell could be a corner or a missing value")
        if texts != list(range(len(texts))):
            message = f"column {texts[-1] + 1} holds text, after a column of numbers"
            raise self._fault(
                self.body[0],
                message,
                "--input-label-columns N says how many columns stand before the values; "
                "for a list of entries, --input-columns says which is which, as in _,row,col,value",
            )
        if texts or sample.width < 2 or len(self.body) < 2:
            return len(texts)
        could_be_ids = all(row[0].is_integer for row in self.body) and sample.is_distinct(0)
        if (self.header and could_be_ids) or (sample.counts_lines and len(self.body) > 3):
            raise self._doubt_about_labels("the first column could hold ids or values")
        return 0

    def _doubt_about_labels(self, message: str) -> UndecidedError:
        choices = [
            Alternative({"input_label_columns": 1}, "the first column holds labels"),
            Alternative({"input_label_columns": 0}, "it holds values"),
        ]
        return UndecidedError(message, choices)

    def _ask_about_first_row(self) -> None:
        first, *later = self.body
        if not later:
            return
        if self.header:  # pandas writes a line with an empty corner for each level of the columns
            if self.label_columns and len(first.cells) == 1 < self.width and not self.told.input_missing:
                hint = "if it is the name of pandas' index, remove the line; if it is a row, pass --input-missing"
                raise self._fault(first, "the first row has a label and no values", hint)
            is_doubtful = (
                bool(self.label_columns)
                and not (first[0].text or first[0].is_quoted)
                and all(row[0].text for row in later)
            )
        else:
            values = first.cells[self.label_columns :]
            are_whole = all(cell.is_integer for cell in values)
            is_numbered = [cell.text for cell in values] == list(map(str, range(self.width)))
            stands_out = are_whole and not any(row[self.label_columns].is_integer for row in later)
            is_length = self.sample.width == 1 and (
                first[0].whole == len(later) > 1 or (stands_out and not self.sample.is_whole)
            )
            # Above labelled rows, "id,2019,2020" is as likely a header as a row.
            could_be_names = (
                bool(self.label_columns) and are_whole and len({cell.text for cell in values}) == self.width
            )
            is_doubtful = (
                (is_length and are_whole) or could_be_names or (is_numbered and (self.width > 1 or stands_out))
            )
        if is_doubtful:
            number = first.line.number
            choices = [Alternative({"input_skip": number}, f"without line {number}")]
            if self.label_columns and not self.header:
                choices.append(Alternative({"input_header": True}, f"line {number} names the columns"))
            choices += [] if self.header else [Alternative({"input_skip": number - 1}, f"line {number} is a row")]
            raise UndecidedError("this could be a header or a row of values", choices, line=number)

    def _names(self) -> list[str]:
        """One for each column."""
        header = self.header
        width = self.sample.width
        if not header:
            return [""] * self.label_columns
        lacks_corner = bool(self.label_columns) and header.width == width - 1
        try:
            names = [""] * lacks_corner + [as_label(as_bytes(text)) for text in header.texts]
        except InputError as error:
            error.place = Place(line=header.line.number)
            raise
        if header.width + lacks_corner < width or len(names) > width:
            message = f"the header has {len(header.cells):,} cells, and a row has {width:,}"
            raise self._fault(header, message, f"if the line is no header, pass --input-skip {header.line.number}")
        return names + [""] * (width - len(names))

    def _dtype(self) -> DType:
        asked = self.told.input_dtype
        if asked == "float128" or "complex" in (asked or ""):
            raise UsageError(f"a table cannot be read as {asked}", hint="--dtype changes the type after reading")
        cells = [cell for row in self.body for cell in row.cells[self.label_columns : self.values_end]]
        may_be_integer = not asked and self.told.input_missing != "nan"
        is_integer = may_be_integer and need_int64(self.source, self.sample, cells, self.values_at)
        return np.dtype(asked or ("int64" if is_integer else "float64"))

    def _fault(self, row: Row, message: str, hint: str) -> InputError:
        return InputError(message, rule=Rule.INVALID_HEADER, place=Place(line=row.line.number), hint=hint)
