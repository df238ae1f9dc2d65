"""Read a list of entries, whose nodes are numbers or names."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.formats.edges.head import DIRECTIONS, EdgesHead, EdgesTold
from spio_cli.codecs.objects import StoredObject
from spio_cli.codecs.readings import with_first_lines
from spio_cli.codecs.text.label_reading import read_labels
from spio_cli.codecs.text.lines import entry_lines
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.codecs.text.lines.entry_lines import FAILED_FORMULA, Form
from spio_cli.codecs.text.lines.line_cursor import Passage
from spio_cli.codecs.text.lines.parsing import parse_words
from spio_cli.codecs.text.lines.word_kinds import BARE
from spio_cli.codecs.text.lines.words import Lines
from spio_cli.codecs.text.node_names import Mentions, Nodes, warn_of_near_twins
from spio_cli.codecs.text.tables import dialects, kinds
from spio_cli.codecs.text.tables.extents import Extents
from spio_cli.codecs.undecided import UndecidedError
from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, naming
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.core.units import entries
from spio_cli.files import compression
from spio_cli.files.input_folders import InputFolder, file_name
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.scanning import Entries, Extent, Reading, through
from spio_cli.matrix.band import Shape, Triplets, index_dtype
from spio_cli.matrix.matrix import NO_LABELS, LabelPair


class _Edges(NamedTuple):
    entries: Entries
    mentions: Mentions | None  # the names of their nodes, which are numbered in the file's order
    undirected: Array | None  # which of them Gephi calls so


def recognise(source: Source) -> bool:
    return "edges" in kinds.kinds_of(source, {})


def objects(
    source: Source,
    findings: Findings,
    *,
    input_base: int | None,
    input_columns: str | None,
    input_decimal: str | None,
    input_dialect: str | None,
    input_dtype: str | None,
    input_shape: Shape | str | None,
    input_skip: int | None,
) -> list[StoredObject | Extra]:
    told = EdgesTold(input_base, input_columns, input_decimal, input_dialect, input_dtype, input_shape, input_skip)
    head = EdgesHead(plain_text(source, findings), told)
    reader = _EdgesReader(head)
    stored = StoredObject(head.header, reader.scan, comments=head.comments)
    if head.has_names:
        stored = replace(stored, labels=reader.labels)
    elif head.known.labels_extension:
        stored = replace(stored, labels=partial(_labels_beside, source, head.known.labels_extension))
    if head.known.is_symmetry_open and (triangle := reader.only_triangle()):
        symmetry = "hermitian" if head.header.dtype.kind == "c" else "symmetric"
        findings.detail("assumed", f"only the {triangle} triangle is stored, which for CHOLMOD means {symmetry}")
        stored = stored.with_header(symmetry=symmetry, triangle=triangle)
    return [stored, *head.extras()]


def _labels_beside(source: Source, extension: str, shape: Shape) -> LabelPair:
    folder = InputFolder.around(source.name)
    name = compression.of_name(file_name(source.name))[0].rpartition(".")[0] + extension
    if not folder.has(name):
        return NO_LABELS
    with naming(folder.path_of(name)), folder.opened(name, source.context) as file:
        labels = read_labels(file, shape[0], "the file of labels")
        if len(labels) != shape[0]:
            message = f"there are {len(labels):,} labels for {shape[0]:,} rows"
            raise InputError(message, rule=Rule.COUNT_MISMATCH, hint="the matrix may be cut short, or from another run")
    return labels, labels


class _EdgesReader:
    def __init__(self, head: EdgesHead) -> None:
        self._head = head
        self._nodes: Nodes | None = None  # as the last scan numbered them
        self._rule = head.header.shape or head.shape
        if self._rule == "fit" and (head.header.symmetry != "general" or head.columns.direction is not None):
            self._rule = "square"

    def labels(self, shape: Shape) -> LabelPair:
        if not self._nodes:
            return NO_LABELS
        rows, cols = self._nodes.labels()
        for names in (rows,) if rows is cols else (rows, cols):
            warn_of_near_twins(names or (), self._head.source.context.findings)
        return rows, cols

    def only_triangle(self) -> str | None:
        """It takes a pass of its own, which ends once both triangles have shown."""
        self._head.source.size()  # a pipe is kept for the second pass
        triangles = set()
        for part in self._parts(Findings(thorough=True)):
            rows, cols, _ = part.data.triplets()
            triangles |= {side for side, lies in (("lower", rows > cols), ("upper", rows < cols)) if lies.any()}
            if len(triangles) > 1:
                return None
        return next(iter(triangles), None)

    def scan(self, reading: Reading) -> Iterator[Entries]:
        head = self._head
        findings = reading.findings
        extents = Extents(self._rule, head.base)
        count = 0
        for part in self._parts(findings):
            if head.known.has_closing_zero:
                part = self._without_closing_zero(part, count)
            rows, cols, values = part.data.triplets()
            shape = extents.add(rows, cols)
            count += len(rows)
            if extents.fits:
                index = index_dtype(*shape)
                data = Triplets(rows.astype(index, copy=False), cols.astype(index, copy=False), values)
                yield Entries(data, part.locate, Extent(shape, stored=count))
        if findings.damaged:
            return
        self._check_count(count, findings)
        if extents.rule is None and head.skipped_edge_count() in (count, 2 * count, count / 2):
            extents.rule = "square"
        try:
            extents.require_settled()
        except UndecidedError as doubt:
            raise with_first_lines(doubt, head.source) from None

    def _parts(self, findings: Findings) -> Iterator[Entries]:
        head = self._head
        if not head.body:
            return
        first = head.body[0].line
        passage = Passage(head.source, first.start, first.number)
        form = self._form()
        is_own = any(map(dialects.is_own, head.sample.comments))
        if not head.has_names and head.columns.direction is None:
            yield from entry_lines.read_entries(passage, form, findings, is_own=is_own)
            return
        if head.has_names:
            self._nodes = Nodes(head.source.context.budget, are_two_kinds=self._rule == "fit")
        interpret = partial(self._edges, form=form)
        for part, mentions, undirected in parse_words(
            passage, form.syntax, interpret, findings, are_independent=True, needs_last_newline=is_own
        ):
            edges = part.data.triplets()
            if self._nodes and mentions:
                edges = Triplets(*self._nodes.numbers(mentions).T, values=edges.values)  # type: ignore[misc]
            if undirected is None:
                yield Entries(edges, part.locate)
                continue
            # Gephi says of each edge whether it is undirected, so a header's symmetry could not say it.
            mirrored = np.flatnonzero(undirected & (edges.rows != edges.cols))
            both_ways = Triplets.joined([edges, edges.select(mirrored).transposed()])
            yield Entries(both_ways, through(np.append(np.arange(edges.nnz), mirrored), part.locate))

    def _form(self) -> Form:
        head = self._head
        picked = head.columns.picked
        syntax = head.sample.syntax
        is_plain = head.columns.width == len(picked) and not head.has_names
        if is_plain and syntax.separator == "\t" and not any(" " in text for row in head.body for text in row.texts):
            syntax = syntax._replace(separator=" ")  # among lines with tabs, one may have been typed with blanks
        has_text = head.has_names or any(map(head.sample.is_text, range(head.width)))
        is_bounded = head.header.shape and head.base is not None
        return Form(
            syntax._replace(has_labels=has_text),
            shape=head.header.shape if is_bounded and head.header.shape else (limits.DIMENSION, limits.DIMENSION),
            dtype=head.header.dtype,
            base=head.header.base,
            indices=picked[:2],
            values=picked[2:],
            width=head.columns.width,
            is_declared=bool(head.told.input_dtype or head.known.dtype),
        )

    def _edges(self, lines: Lines, form: Form) -> _Edges:
        head = self._head
        if not head.has_names:
            return _Edges(entry_lines.entries_of(lines, form), None, self._undirected(lines))
        entry_lines.require_fields(lines, form)
        self._refuse_edges_like_comments(lines)
        firsts, _ = lines.filled()
        if len(form.values) == 1:
            lines.number_words = lines.column(form.values[0])
        names = np.column_stack([firsts + column for column in form.indices]).ravel()
        lines.require(
            names, lines.sizes(names) > 0, "the edge lacks a node", hint="give each line a source and a target"
        )
        suspects = names[lines.letters(names) == ord("#")]
        suspects = suspects[lines.quoting[suspects] == BARE]
        is_node = np.array([not re.match(FAILED_FORMULA, lines.raw(word)) for word in suspects], bool)
        lines.require(suspects, is_node, "{} is a spreadsheet's error, and no node", hint="correct or remove the line")
        text, ends = lines.joined(names)
        mentions = Mentions.of(text, starts=np.append(0, ends + 1)[:-1], ends=ends)
        unnumbered = Triplets(firsts, firsts, entry_lines.values_of(lines, form))
        return _Edges(Entries(unnumbered, lines.locate(firsts)), mentions, self._undirected(lines))

    def _refuse_edges_like_comments(self, lines: Lines) -> None:
        if not lines.has_comment.any():
            return
        chunk = lines.chunk
        unsigned = Lines(chunk, lines.syntax._replace(comments=b""))
        suspects = np.flatnonzero(lines.has_comment & (lines.lengths == 0) & (unsigned.lengths == self._head.width))
        suspects = suspects[[unsigned.raw(word)[1:2].isalnum() for word in unsigned.pointers[suspects]]]
        if len(suspects):
            lines.has_comment[suspects] = False  # so that the next pass goes on
            hint = "put quotes around the name, or a blank after the sign of a comment"
            raise unsigned.fault(unsigned.pointers[suspects], "this could be a comment or an edge", hint=hint)

    def _undirected(self, lines: Lines) -> Array | None:
        column = self._head.columns.direction
        if column is None:
            return None
        firsts, lengths = lines.filled()
        words = firsts[lengths > column] + column
        types = np.char.lower(np.array(lines.texts(words), str))
        message = "the Type {} is neither Directed nor Undirected"
        lines.require(words, np.isin(types, DIRECTIONS), message, hint="--input-columns can skip that column")
        undirected = np.zeros(len(firsts), bool)
        undirected[lengths > column] = types == "undirected"
        return undirected

    def _without_closing_zero(self, part: Entries, before: int) -> Entries:
        """It stands in the corner that the comments declare, whatever --input-shape says."""
        known = self._head.known
        data = part.data.triplets()
        is_one_more = before + data.nnz - 1 == known.entries
        is_corner = (data.rows[-1] + 1, data.cols[-1] + 1) == known.shape
        if is_one_more and is_corner and data.values[-1] == 0:
            return part._replace(data=data.select(slice(-1)))
        return part

    def _check_count(self, count: int, findings: Findings) -> None:
        known = self._head.known
        is_listed_both_ways = known.symmetry != "general" and not known.is_binding and count == 2 * (known.entries or 0)
        if known.entries is None or known.entries == count or is_listed_both_ways:
            return
        message = f"the header declares {entries(known.entries)}, and there are {count:,}"
        if known.is_binding or count < known.entries:
            hint = "the file may be cut short; if lines were added or removed on purpose, correct the header"
            findings.fail(Rule.TRUNCATED if count < known.entries else Rule.COUNT_MISMATCH, message, hint=hint)
        else:
            findings.warn(Rule.COUNT_MISMATCH, message)
