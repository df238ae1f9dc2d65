"""All that the options and the first lines settle about an edge list. What they leave open is asked."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.beside import FORM, Extra
from spio_cli.codecs.formats.edges import first_line
from spio_cli.codecs.objects import EITHER_TRIANGLE, Header
from spio_cli.codecs.text.lines.encoding import as_text, head_lines
from spio_cli.codecs.text.lines.line_cursor import Passage
from spio_cli.codecs.text.lines.parsing import parse_words
from spio_cli.codecs.text.tables import columns, dialects, header_words
from spio_cli.codecs.text.tables.columns import EdgeColumns
from spio_cli.codecs.text.tables.displays import refuse_lossy_display
from spio_cli.codecs.text.tables.long_integers import need_int64
from spio_cli.codecs.text.tables.sample import sample_of
from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.core.arrays import DType
from spio_cli.core.errors import InputError, Place, UsageError
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.core.units import counted
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.validation import require_shape
from spio_cli.matrix.band import Shape

_OTHER_KEY = rb"""[{,]\s*['"](?!weight['"])[^'"]*['"]:"""
_SHORT_ID = 7  # digits
DIRECTIONS = ("directed", "undirected", "mixed", "")
_BROKEN_NUMBER = r"[-+(\[]?\d*[.,]\s*\d+[)\]]?|[(\[]\d+,|\d+[)\]]"  # 2.5, (0,1), or a half of (0, 1)


class EdgesTold(NamedTuple):
    """What the reading options say."""

    input_base: int | None
    input_columns: str | None
    input_decimal: str | None
    input_dialect: str | None
    input_dtype: str | None
    input_shape: Shape | str | None
    input_skip: int | None


class EdgesHead:
    def __init__(self, source: Source, told: EdgesTold) -> None:
        self.source = source
        self.told = told
        self.sample = sample = sample_of(source, told.input_skip or 0, told.input_decimal)
        self.known = known = dialects.known(sample, source.name, told.input_dialect)
        self.body = sample.body[1:] if known.has_size_line else sample.body
        self.width = len(self.body[0].cells) if known.has_size_line and self.body else sample.width
        self.names = sample.names + [""] * (self.width - len(sample.names)) if sample.names else []
        self.nodes = header_words.nodes_in(self.names)
        told_columns = columns.as_told(told.input_columns, self.width) if told.input_columns and self.body else None
        if told_columns and told_columns.picked[:2] != self.nodes:
            self.nodes = None
        node_columns = told_columns.picked[:2] if told_columns else self.nodes or (0, 1)
        self.has_names = known.has_names or (known.shape is None and self._shows_names(node_columns))
        if not self.has_names:
            refuse_lossy_display(sample)
        is_declared = known.shape or known.is_binding or known.has_size_line or told.input_dialect == "plain"
        if self.body and told.input_skip is None and not is_declared:
            first_line.require_entry(sample, known, has_names=self.has_names, are_nodes_headed=bool(self.nodes))
        self.columns = told_columns or self._columns()
        sample.require_decimal_mark(self.columns.picked[2:])
        self.base = self._base()
        self.shape = told.input_shape or known.shape or self._shape_rule()
        self.header = self._header()

    @property
    def comments(self) -> list[str]:
        comments = self.sample.comments[:-1] if self.names and not self.sample.header else self.sample.comments
        return [comment for comment in comments if not dialects.is_own(comment)]

    def extras(self) -> Iterator[Extra]:
        sample = self.sample
        if self.told.input_skip:
            yield Extra(f"the first {counted(self.told.input_skip, 'line')}", "text")
        for row in sample.titles:
            is_heeded = re.search(header_words.PRINTED_SIZE, as_text(row.line.raw))
            yield Extra(f"line {row.line.number}", FORM if is_heeded else "title")
        if not sample.syntax.simplify:
            yield from self.columns.left_out(self.names)
        elif any(re.search(_OTHER_KEY, row.line.raw) for row in self.body):
            yield Extra("all but weight", "attributes of edges")
        if sample.header and not dialects.has_own_header(sample):
            yield Extra(f"the header {as_text(sample.header.line.raw)[:80]!r}", FORM)
        if self.comments and sample.syntax.separator != " ":
            yield Extra("comments in a table", FORM)

    def skipped_edge_count(self) -> int | None:
        """A line of vertices and edges shows a graph, even to a reader that is told to pass over it."""
        if not self.told.input_skip:
            return None
        line = next(line for line in head_lines(self.source) if line.number == self.told.input_skip)
        counts = re.fullmatch(rb"\s*[0-9]{1,18}[\s,;]+([0-9]{1,18})\s*", line.raw)
        return int(counts[1]) if counts else None

    def _shows_names(self, nodes: tuple[int, ...]) -> bool:
        is_printed = b"(" in self.sample.syntax.gaps
        if is_printed or not (self.body and self.sample.has_names(nodes)):
            self._refuse_ids_that_would_merge(nodes)
            return False
        if self.nodes:  # under a header that says what they are, numbers can be names too
            return True
        for row in self.body:
            for cell in (row[node] for node in nodes):
                if re.fullmatch(_BROKEN_NUMBER, cell.text) and cell.whole is None:
                    choice = Alternative({"input_dialect": "named"}, "any text is a name")
                    message = f"{cell.text[:40]} is no index, and hardly a name"
                    raise UndecidedError(message, [choice], line=row.line.number)
        return True

    def _refuse_ids_that_would_merge(self, nodes: tuple[int, ...]) -> None:
        """Such as the postcodes 01 and 1."""
        if not self.sample.header or self.told.input_base is not None:
            return
        for column in nodes:
            texts = {cell.text for cell in self.sample.column(column) if cell.is_integer}
            if padded := sorted(text for text in texts if text[0] == "0" and text.lstrip("0") in texts):
                choices = [
                    Alternative({"input_dialect": "named"}, "they are two ids"),
                    *(Alternative({"input_base": base}, f"they are one index, from {base}") for base in (0, 1)),
                ]
                raise UndecidedError(f"{padded[0]} and {padded[0].lstrip('0')} could be one node or two", choices)

    def _columns(self) -> EdgeColumns:
        sample = self.sample
        if not self.body:
            self._require_shape_alone()
            return EdgeColumns(picked=(0, 1), width=2)
        if sample.syntax.simplify:
            has_weights = not sample.is_whole or any(b"'weight':" in row.line.raw for row in self.body)
            return EdgeColumns(picked=(0, 1, 2)[: 2 + has_weights], width=3)
        asked = self.told.input_dtype or self.known.dtype
        is_complex = "complex" in asked if asked else self.known.is_complex
        if len(self.names) > 1 and not sample.syntax.gaps:
            return self._by_names(bool(is_complex))
        return self._by_position(bool(is_complex))

    def _by_position(self, is_complex: bool) -> EdgeColumns:
        width = self.width
        used = min(width, 4 if is_complex else 3)
        plain = EdgeColumns(picked=tuple(range(max(used, 2))), width=max(width, 2))
        after_index = EdgeColumns(picked=tuple(range(1, min(width, 5))), width=width)
        is_declared = self.known.shape is not None or self.known.has_size_line
        is_index = self.sample.counts_lines and len(self.body) > 2 and width > 2 and not is_declared
        could_follow_index = not self.has_names and all(row[2].could_be_index for row in self.body)
        if width <= 3 or (is_complex and width == 4) or (is_declared and not is_complex):
            if is_index and could_follow_index and not is_complex and self._counts_all_lines():
                choices = [plain.choice("the first column holds rows"), after_index.choice("it only counts the lines")]
                raise UndecidedError("the first column could count the lines, as pandas' index does", choices)
            return plain
        choices = [EdgeColumns((0, 1, 2), width).choice("the rest is left out, as a time would be")]
        if width == 4:
            choices.append(Alternative({"input_dtype": "complex128"}, "the fourth column is the imaginary part"))
        if could_follow_index and (is_index or len({row[0].text for row in self.body}) == 1):
            choices.insert(0, after_index.choice("the first column is no index"))
        raise UndecidedError("nothing says what the fourth column is", choices)

    def _counts_all_lines(self) -> bool:
        """Entries by columns also start with the rows 0, 1, 2, if the first column is full."""
        first = self.body[0]
        self.source.size()  # a pipe is kept for the next pass
        passage = Passage(self.source, first.line.start, first.line.number)
        expected = first[0].whole or 0
        for counts in parse_words(
            passage, self.sample.syntax, lambda lines: lines.numbers[lines.filled()[0]], Findings()
        ):
            if (counts != np.arange(expected, expected + len(counts))).any():
                return False
            expected += len(counts)
        return True

    def _by_names(self, is_complex: bool) -> EdgeColumns:
        sample = self.sample
        holds_numbers = [any(cell.number is not None for cell in sample.column(k)) for k in range(len(self.names))]
        line = sample.header.line if sample.header else self.body[0].line
        try:
            if sample.header and len(sample.names) < self.width and sample.header.width < self.width:
                raise InputError(
                    "the header has fewer cells than the lines", rule=Rule.INVALID_HEADER, hint="pass --input-columns"
                )
            chosen = columns.by_names(self.names, holds_numbers, is_complex=is_complex)
        except UndecidedError:
            raise
        except InputError as error:
            if sample.counts_lines and self.width > 2 and not self.names[0]:
                after_index = EdgeColumns(picked=tuple(range(1, min(self.width, 4))), width=self.width)
                raise UndecidedError(error.message, [after_index.choice("after an index")], line=line.number) from None
            error.place, error.excerpt = Place(line=line.number), (as_text(line.raw), 0)
            raise
        # Other tables than Gephi's have a column called type, so its first values decide.
        for column, name in enumerate(self.names):
            words = {cell.text.lower() for cell in sample.column(column)}
            if name.lower() == "type" and any(words) and words.issubset(DIRECTIONS):
                return chosen._replace(direction=column)
        return chosen

    def _base(self) -> int | None:
        """None where only the indices can tell."""
        if self.has_names:
            return 0
        if self.told.input_base is not None:
            return self.told.input_base
        if self.known.base is None and self.known.has_size_line:
            return int(not any("0" in row.texts[:2] for row in self.body))  # as CHOLMOD decides
        return self.known.base

    def _shape_rule(self) -> str | None:
        """None where only the indices can tell."""
        is_graph = self.known.symmetry != "general" or self.columns.direction is not None or self.sample.syntax.simplify
        if is_graph or self.known.is_binding:
            return "square"
        if self.nodes:
            return header_words.shape_rule(self.names[self.nodes[0]])
        is_pairs = len(self.columns.picked) == 2
        if not self.has_names:
            return "square" if is_pairs else None
        if doubt := self._doubt_about_graph(is_pairs):
            choices = [
                Alternative({"input_shape": "fit"}, "rows and columns are two kinds of thing"),
                Alternative({"input_shape": "square"}, "all are nodes of one graph"),
            ]
            raise UndecidedError(f"{doubt}, so this may or may not be a graph", choices)
        return "square"

    def _doubt_about_graph(self, is_pairs: bool) -> str | None:
        sources, targets = ({row[column].text for row in self.body} for column in self.columns.picked[:2])
        if len(self.body) < 2 or sources == targets or (is_pairs and not self.sample.header):
            return None
        if all(name.isdigit() and len(name) <= _SHORT_ID for name in sources | targets):
            return "a row and a column could share such a short id by chance"
        # A part of a file is evidence only if its names recur.
        is_telling = self.sample.is_whole or min(len(sources), len(targets)) < len(self.body) / 2
        is_doubtful = sources.isdisjoint(targets) and is_telling
        return "no name is both a row and a column" if is_doubtful else None

    def _header(self) -> Header:
        known = self.known
        shape = None if self.shape is None or isinstance(self.shape, str) else (self.shape[0], self.shape[1])
        require_shape(shape or (0, 0))
        if self.has_names and (shape or self.told.input_base):
            message = "the nodes are names, which have no base and give the shape themselves"
            raise UsageError(message, hint="leave out --input-base and --input-shape RxC")
        dtype = self._dtype(self.told.input_dtype, known.dtype)
        is_hermitian = known.has_size_line and known.symmetry == "symmetric" and dtype.kind == "c"
        return Header(
            layout="coo",
            shape=shape,
            dtype=dtype,
            stored=known.entries if known.is_binding else None,
            base=self.base or 0,
            symmetry="hermitian" if is_hermitian else known.symmetry,
            triangle=known.triangle or EITHER_TRIANGLE,
        )

    def _require_shape_alone(self) -> None:
        if not isinstance(self.told.input_shape or self.known.shape, tuple | list) and self.known.entries != 0:
            hint = "if the matrix is empty, give its shape with --input-shape RxC"
            raise InputError("the file holds no entries", rule=Rule.TRUNCATED, hint=hint)

    def _dtype(self, asked: str | None, declared: str | None) -> DType:
        picked = self.columns.picked[2:]
        cells = [row[column] for row in self.body for column in picked]
        is_complex = len(picked) == 2 or any(isinstance(cell.number, complex) for cell in cells)
        real_type = "float64" if picked else "bool"
        found = "complex128" if is_complex else real_type
        is_unsuited = asked and self.body and (not picked or (is_complex and "complex" not in asked))
        if asked == "float128" or is_unsuited:
            message = f"lines with {counted(len(picked), 'number')} for a value cannot be read as {asked}"
            raise UsageError(message, hint="--dtype changes the type after reading")
        if declared and self.body and len(picked) != {"bool": 0, "complex128": 2}.get(declared, 1):
            place = Place(line=self.body[0].line.number)
            raise InputError(
                "the columns do not suit the dtype in spio's comment", rule=Rule.INVALID_HEADER, place=place
            )
        if found == "float64" and not (asked or declared) and need_int64(self.source, self.sample, cells, picked):
            found = "int64"
        return np.dtype(asked or declared or found)
