"""The lines of the vertices. An empty one is a vertex without neighbours."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.beside import Role
from spio_cli.codecs.formats.metis.header import SIZES, WEIGHTS, Counts, read_counts
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.text.lines import word_entries
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.codecs.text.lines.line_cursor import LineCursor, Passage
from spio_cli.codecs.text.lines.parsing import parse_words
from spio_cli.codecs.text.lines.words import CUT_SHORT, EVERY_WORD, Lines, Syntax, Words
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sections import make_rereadable
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.scanning import Entries, Locate, Reading
from spio_cli.matrix.band import Triplets, index_dtype

_SYNTAX = Syntax(comments=b"%", has_long_lines=True)
_INTEGER = np.dtype(np.int64)
_OTHER_READING = "if this is a list of edges, pass --from edges"


class _Vertices(NamedTuple):
    """Those of one chunk."""

    height: int
    filled: int  # up to the last one that has anything on its line
    numbers: Array  # for each that has, its size and its weights
    locate_numbers: Locate
    edges: Entries  # with rows that count from the chunk's first vertex


def objects(source: Source, findings: Findings, *, input_base: int | None) -> list[StoredObject]:
    cursor = LineCursor(plain_text(source, findings))
    counts, comments = read_counts(cursor)
    if counts.lead:
        make_rereadable(source)
    side = counts.vertices
    base = 1 if input_base is None else input_base
    vertices = partial(_vertices, cursor.rest(), counts, base)
    dtype = _INTEGER if counts.has_edge_weights else np.dtype(bool)
    header = Header("csr", (side, side), dtype, stored=2 * counts.edges, base=base)

    def scan(reading: Reading) -> Iterator[Entries]:
        parts = (part.edges for part in vertices(reading))
        return word_entries.as_declared(parts, 2 * counts.edges, cursor.line - 1, reading.findings)

    def numbers(name: str, columns: range) -> StoredObject:
        shape = (side, len(columns))

        def scan_numbers(reading: Reading) -> Iterator[Entries]:
            before = 0
            for part in vertices(reading):
                values = part.numbers[:, columns.start : columns.stop].ravel()
                yield word_entries.dense_entries(values, part.locate_numbers, before=before, shape=shape)
                before += len(values)

        dense = Header("dense", shape, _INTEGER, stored=side * len(columns), is_vector=len(columns) == 1)
        return StoredObject(dense, scan_numbers, name).in_role(Role.ANNOTATION, header.shape)

    others = {SIZES: range(counts.sizes), WEIGHTS: range(counts.sizes, counts.lead)}
    graph = StoredObject(header, scan, comments=comments, is_main=True)
    return [graph, *(numbers(name, columns) for name, columns in others.items() if columns)]


def _vertices(data: Passage, counts: Counts, base: int, reading: Reading) -> Iterator[_Vertices]:
    places = [Place(line=data.first_line - 1)]
    first = with_numbers = 0
    for part in parse_words(data, _SYNTAX, partial(_interpret, counts=counts, base=base), reading.findings):
        if part.filled and first + part.filled > counts.vertices:
            message = f"there are more lines than the {counts.vertices:,} vertices that this line declares"
            raise InputError(message, rule=Rule.COUNT_MISMATCH, place=places[0], hint=_OTHER_READING)
        edges = part.edges.data.triplets()
        if edges.nnz:
            np.add(edges.rows, first, out=edges.rows)
        first += part.height
        with_numbers += len(part.numbers)
        yield part
    found = with_numbers if counts.lead else first
    if found < counts.vertices:
        message = f"{counts.vertices:,} vertices declared, but only {found:,} found"
        reading.findings.fail(Rule.TRUNCATED, message, places, hint=f"{CUT_SHORT}; {_OTHER_READING}")


def _interpret(lines: Lines, counts: Counts, base: int) -> _Vertices:
    is_vertex = ~lines.has_comment | (lines.lengths > 0)
    own_rows = np.flatnonzero(lines.lengths[is_vertex])
    firsts, lengths = lines.filled()
    degrees, left_over = np.divmod(lengths - counts.lead, counts.step)
    message = "the line that starts with {} lacks a weight that the header's flags promise"
    lines.require(firsts, (degrees >= 0) & (left_over == 0), message, hint=CUT_SHORT)
    number_words = word_entries.ranges(firsts, np.full(len(firsts), counts.lead))
    neighbour_words: Words = EVERY_WORD
    if counts.lead or counts.has_edge_weights:
        neighbour_words = word_entries.ranges(firsts + counts.lead, degrees, counts.step)
    hint = f"if the vertices count from {1 - base}, pass --input-base {1 - base}; {_OTHER_READING}"
    cols = lines.indices(neighbour_words, "neighbour", base=base, extent=counts.vertices, hint=hint)
    if counts.has_edge_weights:
        assert not isinstance(neighbour_words, slice)
        values = lines.weights(neighbour_words + 1)
    else:
        values = np.ones(len(cols), bool)
    index = index_dtype(counts.vertices)
    edges = Triplets(np.repeat(own_rows.astype(index), degrees), cols.astype(index), values)
    return _Vertices(
        height=int(np.count_nonzero(is_vertex)),
        filled=int(own_rows.max(initial=-1)) + 1,
        numbers=lines.wholes(number_words, "the vertex weight").reshape(len(firsts), counts.lead),
        locate_numbers=lines.locate(number_words),
        edges=Entries(edges, lines.locate(neighbour_words)),
    )
