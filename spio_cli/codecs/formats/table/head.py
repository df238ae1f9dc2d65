"""What the options and the first lines settle about a dense table. What they leave open is asked."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.beside import FORM, Extra
from spio_cli.codecs.formats.table import first_row
from spio_cli.codecs.formats.table.label_columns import label_column_count
from spio_cli.codecs.formats.table.totals import is_total
from spio_cli.codecs.registry import TABLE_CORNER
from spio_cli.codecs.text.lines.encoding import as_bytes, as_label
from spio_cli.codecs.text.lines.line_cursor import Passage
from spio_cli.codecs.text.tables.cells import Row, rows_of
from spio_cli.codecs.text.tables.displays import refuse_lossy_display
from spio_cli.codecs.text.tables.long_integers import need_int64
from spio_cli.codecs.text.tables.sample import sample_of
from spio_cli.core.arrays import DType
from spio_cli.core.errors import InputError, Place, UsageError
from spio_cli.core.rules import Rule
from spio_cli.core.units import counted
from spio_cli.files.sources import Source
from spio_cli.matrix.labels import Labels


class TableTold(NamedTuple):
    """What the reading options say."""

    input_decimal: str | None = None
    input_dtype: str | None = None
    input_header: bool = False
    input_label_columns: int | None = None
    input_missing: str | None = None
    input_skip: int | None = None
    input_totals: str | None = None


class TableHead:
    def __init__(self, source: Source, told: TableTold) -> None:
        self.source = source
        self.told = told
        self.sample = sample = sample_of(source, told.input_skip or 0, told.input_decimal)
        if not sample.is_frame:
            refuse_lossy_display(sample)
        self.header, self.body = self._header_and_body()
        if not self.body:
            raise InputError("the table has no rows", rule=Rule.TRUNCATED, hint="whatever wrote it probably failed")
        self.is_own = bool(self.header) and sample.rows[0][0].text == TABLE_CORNER
        self.values_end = sample.remarks_start
        self.label_columns = self._label_columns()
        self.width = self.values_end - self.label_columns  # numbers in a row
        if self.width < 1:
            raise self._fault(self.body[0], "the table holds no numbers", "--from edges reads pairs of names")
        if told.input_skip is None and not (self.is_own or told.input_header or sample.is_marked_as_table):
            self._refuse_index_name()
            first_row.require_row(sample, self.header, self.body, self.label_columns)
        names = self._names()
        self.labels_at = [*range(self.label_columns), *range(self.values_end, sample.width)]
        self.naming_columns = self.labels_at[: self.label_columns or 1]  # the others hold remarks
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

    def _header_and_body(self) -> tuple[Row | None, list[Row]]:
        sample = self.sample
        header, body = sample.header, sample.body
        if header and sample.syntax.separator != " ":  # a name such as Rep #1 starts no comment
            (header,) = rows_of([header.line], sample.syntax._replace(has_labels=True))
        elif not (header or self.told.input_header):
            header = sample.header_in_comment
        told = self.told.input_label_columns
        if not header and (self.told.input_header or first_row.is_pivot_header(body)):
            return next(iter(body), None), body[1:]
        if told == 0 and header and not any(cell.is_word for cell in header.cells):
            return None, [header, *body]  # its empty corner is a missing value
        if told and not header and len(body) > 1 and body[0][0].is_word and not body[1][0].is_word:
            return body[0], body[1:]
        return header, body

    def _label_columns(self) -> int:
        if self.told.input_label_columns is not None:
            return self.told.input_label_columns
        if self.is_own:
            return 1
        return label_column_count(self.sample, self.header, self.body, may_have_gaps=bool(self.told.input_missing))

    def _refuse_index_name(self) -> None:
        """pandas writes it on a line of its own, below a header of one or two levels."""
        if not (self.header and self.label_columns) or self.told.input_missing:
            return
        for row in self.body[:-1][:2]:
            if len(row.cells) == 1 < self.width:
                hint = (
                    f"if it is the name of pandas' index, remove the line, or pass --input-skip {row.line.number} "
                    "to leave out the header too; if it is a row, pass --input-missing"
                )
                raise self._fault(row, "this row has a label and no values", hint)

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
