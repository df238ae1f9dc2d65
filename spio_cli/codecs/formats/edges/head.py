"""All that the options and the first lines settle about an edge list."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.beside import FORM, Extra
from spio_cli.codecs.objects import Header
from spio_cli.codecs.text.numbers.decimal_mark import decimal_mark
from spio_cli.codecs.text.tables import columns, dialects, guessing, named
from spio_cli.codecs.text.tables.sample import Table, need_int64, read_table
from spio_cli.core.arrays import DType
from spio_cli.core.errors import InputError, Place, UsageError
from spio_cli.core.rules import Rule
from spio_cli.core.units import counted
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.validation import require_shape
from spio_cli.matrix.band import Shape

_OTHER_KEY = re.compile(r"""[{,]\s*['"](?!weight['"])[^'"]*['"]:""")


class Told(NamedTuple):
    """What the reading options say."""

    base: int | None
    columns: str | None
    dtype: str | None
    dialect: str | None
    shape: Shape | str | None
    skip: int | None
    is_guessed: bool  # --from did not name the codec


class EdgesHead:
    def __init__(self, source: Source, told: Told) -> None:
        self.told = told
        told_columns = columns.as_told(told.columns) if told.columns else None
        table, self.has_names = _table_of(source, told, told_columns)
        starts_with_entry = self.has_names or told.skip is not None or told_columns is not None
        self.known = dialects.known(table, told.dialect, starts_with_entry=starts_with_entry)
        if self.known.has_size_line:
            table = table._replace(sample=table.sample[1:])
        self.table = table
        self.shape = told.shape or self.known.shape
        self.is_base_assumed = told.base is None and self.known.base is None and not self.has_names
        self.columns = self._columns(told_columns)
        self.point = decimal_mark(_value_cells(table, self.columns.picked[2:]))
        self.header = self._header()

    @property
    def comments(self) -> list[str]:
        names, names_line = columns.header_of(self.table)
        names_are_last_comment = names and not names_line
        comments = self.table.comments[:-1] if names_are_last_comment else self.table.comments
        return [comment for comment in comments if not dialects.is_own(comment)]

    def extras(self) -> Iterator[Extra]:
        table = self.table
        names, line = columns.header_of(table)
        if self.told.skip:
            yield Extra(f"the first {counted(self.told.skip, 'line')}", "text")
        yield from (
            Extra(f"line {row.line.number}", "title") for row in table.titles if row is not line and table.sample
        )
        yield from self.columns.left_out(names)
        if self.columns.has_dict and any(_OTHER_KEY.search(row.text) for row in table.sample):
            yield Extra("all but weight", "attributes of edges")
        if line and not dialects.own_header(table):
            yield Extra(f"the header {line.text[:80]!r}", FORM)
        if self.comments and table.separator != " ":
            yield Extra("comments in a table", FORM)

    def other_readings(self, later_entries: int | None = None) -> list[str]:
        """Those that fit the first lines and that nothing has ruled out. `later_entries` follow the first."""
        told = self.told
        table = self.table
        is_declared = told.dialect not in (None, "undirected") or self.known.shape is not None
        if is_declared or self.has_names or not table.sample:
            return []
        has_header = columns.names_nodes(columns.header_of(table)[0])
        others = []
        is_list = has_header or told.columns or told.dialect or told.shape or told.base is not None
        if told.is_guessed and not is_list and guessing.could_be_table(table):
            others.append(guessing.AS_TABLE)
        if told.skip is None and not table.titles:
            others.append(guessing.numbered_header(table) or guessing.line_of_counts(table, later_entries) or "")
        if not (has_header or told.columns):
            others.append(guessing.counting_column(table) or "")
        return list(filter(None, others))

    def add_hints(self, error: InputError) -> None:
        """A fault in a bare list may mean that it is something else."""
        others = self.other_readings()
        is_in_first_entry = self.table.sample and error.place == Place(line=self.table.sample[0].line.number)
        if is_in_first_entry and not self.has_names and any(map(named.is_word, self.table.sample[0].cells[:2])):
            others.append("--input-dialect named if the nodes are names")
        is_offered = guessing.AS_TABLE in others or "--from table" in (error.hint or "")
        is_in_head = is_in_first_entry or error.rule is Rule.INVALID_HEADER
        if self.told.is_guessed and is_in_head and not is_offered and guessing.could_be_headed_table(self.table):
            others.append(guessing.AS_TABLE)
        if others:
            error.hint = "; or ".join(filter(None, [error.hint, f"pass {'; '.join(others)}"]))

    def _columns(self, told_columns: columns.EdgeColumns | None) -> columns.EdgeColumns:
        table = self.table
        if not table.sample:
            self._require_shape_alone()
            return columns.EdgeColumns(picked=(0, 1), width=2)
        if told_columns:
            if max(told_columns.picked) >= table.width:
                raise UsageError(
                    f"--input-columns names {told_columns.width} columns, and the lines have {table.width}"
                )
            return told_columns._replace(width=max(told_columns.width, table.width))
        asked = self.told.dtype or self.known.dtype
        try:
            self._refuse_numbered_corner()
            return columns.choose(table, is_complex="complex" in asked if asked else self.known.is_complex)
        except InputError as error:
            self.add_hints(error)
            raise

    def _refuse_numbered_corner(self) -> None:
        first = self.table.sample[0]
        if first.cells[:1] == [""] and guessing.numbered_header(self.table):
            message = "the columns are numbered, so this could be a dense table or an edge list"
            place = Place(line=first.line.number)
            hint = "pass --from table for the first"
            raise InputError(message, rule=Rule.INVALID_HEADER, place=place, excerpt=(first.text, 0), hint=hint)

    def _header(self) -> Header:
        known = self.known
        shape = None if self.shape is None or isinstance(self.shape, str) else (self.shape[0], self.shape[1])
        require_shape(shape or (0, 0))
        if self.has_names and (shape or self.told.base):
            message = "the nodes are names, which have no base and give the shape themselves"
            raise UsageError(message, hint="leave out --input-base and --input-shape RxC")
        has_zero = any("0" in row.cells[:2] for row in self.table.sample)
        usual_base = int(known.has_size_line and not has_zero) if known.base is None else known.base
        if self.has_names:
            usual_base = 0
        dtype = self._dtype(self.told.dtype, known.dtype)
        is_hermitian = known.has_size_line and known.symmetry == "symmetric" and dtype.kind == "c"
        return Header(
            layout="coo",
            shape=shape,
            dtype=dtype,
            stored=known.entries if known.is_binding else None,
            base=usual_base if self.told.base is None else self.told.base,
            symmetry="hermitian" if is_hermitian else known.symmetry,
            triangle=known.triangle,
        )

    def _require_shape_alone(self) -> None:
        titles = self.table.titles
        if len(titles) > 1:
            hint = "each line must have two nodes, as whole numbers or as names"
            place = Place(line=titles[1].line.number)
            excerpt = (titles[1].text, 0)
            raise InputError("no line holds an entry", rule=Rule.INVALID_ENTRY, place=place, excerpt=excerpt, hint=hint)
        if not isinstance(self.shape, tuple | list) and self.known.entries != 0:
            hint = "if the matrix is empty, give its shape with --input-shape RxC"
            raise InputError("the file holds no entries", rule=Rule.TRUNCATED, hint=hint)

    def _dtype(self, asked: str | None, declared: str | None) -> DType:
        picked = self.columns.picked[2:]
        fields = self.columns.value_fields
        sample = self.table.sample
        found = ("bool", "float64", "complex128")[fields]
        is_unsuited = asked and sample and (not fields or ("complex" in asked) != (fields == 2))
        if asked == "float128" or is_unsuited:
            message = f"lines with {counted(fields, 'number')} for a value cannot be read as {asked}"
            raise UsageError(message, hint="--dtype changes the type after reading")
        if declared and sample and fields != {"bool": 0, "complex128": 2}.get(declared, 1):
            place = Place(line=sample[0].line.number)
            raise InputError(
                "the columns do not suit the dtype in spio's comment", rule=Rule.INVALID_HEADER, place=place
            )
        cells = [row.cells[k] for row in sample for k in picked if k < len(row.cells)]
        if found == "float64" and need_int64(cells):
            found = "int64"
        return np.dtype(asked or declared or found)


def _table_of(source: Source, told: Told, told_columns: columns.EdgeColumns | None) -> tuple[Table, bool]:
    """The first lines, and whether the nodes are names."""
    skip = told.skip or 0
    of_words = named.read_table(source, skip)
    has_names = dialects.has_names(of_words, told.dialect)
    if has_names is None:
        has_names = named.has_names(of_words, told_columns.picked[:2] if told_columns else None)
    return of_words if has_names else read_table(source, skip), has_names


def _value_cells(table: Table, value_columns: tuple[int, ...]) -> list[tuple[int, str]]:
    return [(row.line.number, row.cells[k]) for row in table.sample for k in value_columns if k < len(row.cells)]
