"""An edge list whose lines the parser cannot take as they stand: other columns, names for nodes, or NetworkX's dicts.

Threads find the cells of a chunk and hash its names. The names are then numbered in order, and the cells are written
again, line for line, so that the parser's places are those of the file.
"""

import re
from collections.abc import Callable, Iterator
from typing import BinaryIO, NamedTuple

import numpy as np

from spio_cli.codecs.formats.edges import line_kinds
from spio_cli.codecs.formats.edges.line_kinds import COL, SLOTS
from spio_cli.codecs.text.lines import lenient
from spio_cli.codecs.text.lines.block_stream import stream_of
from spio_cli.codecs.text.lines.chunks import Chunk, chunk_loaders
from spio_cli.codecs.text.node_names import Mentions, Nodes
from spio_cli.codecs.text.printing.printer import INTEGER_BYTES, SCRIBBLE
from spio_cli.codecs.text.tables.columns import EdgeColumns
from spio_cli.codecs.text.tables.sample import Table, split
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, Place
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source, StreamSource
from spio_cli.matrix.band import Triplets
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.codecs.formats.edges.rewriting_kernels")

SEPARATOR = chr(line_kinds.BAR)

_FAULTS = {
    line_kinds.UNCLOSED_QUOTE: ("a quote does not end where its cell does", "double the quotes inside a quoted cell"),
    line_kinds.NAMELESS: ("the edge lacks a node", "give each line a source and a target"),
    line_kinds.OVERLONG: ("the line has more cells than the others", "put quotes around a name with a separator in it"),
    line_kinds.ODD_TYPE: ("the Type is neither Directed nor Undirected", "--input-columns can skip that column"),
    line_kinds.ODD_DICT: ("two nodes are not followed by a dict with a plain weight", "names must hold no blanks"),
}
_FAILED_FORMULA = re.compile(lenient.SPREADSHEET_ERROR.encode())


class _Located(NamedTuple):
    chunk: Chunk
    kinds: Array
    line_starts: Array
    starts: Array
    ends: Array
    mentions: Mentions | None

    def raw_line(self, line: int) -> bytes:
        start = int(self.line_starts[line])
        return bytes(self.chunk.text[start : self.chunk.text.index(b"\n", start)])


class Rewriting:
    """One pass over the data. `nodes` numbers the names, if the nodes have them."""

    def __init__(self, source: Source, table: Table, columns: EdgeColumns, nodes: Nodes | None) -> None:
        self._source = source
        self._table = table
        self._columns = columns
        self._nodes = nodes
        self._slots = np.full(columns.width, line_kinds.IGNORED, np.int64)
        self._slots[list(columns.picked)] = range(len(columns.picked))
        if columns.direction is not None:
            self._slots[columns.direction] = line_kinds.TYPE
        self._undirected = bytearray()  # a flag for each edge that the parser has yet to give back

    def source(self) -> Source:
        """The lines from the first of the data on, with just the picked cells and SEPARATOR between them."""

        def reopen(last_use: bool) -> BinaryIO:
            return stream_of(self._blocks())

        return StreamSource(self._source.name, self._source.context, None, reopen)

    def undirected_among(self, edges: Triplets) -> Array:
        """The positions of those of the next edges that stand for both directions."""
        flags = np.frombuffer(bytes(self._undirected[: edges.nnz]), bool)
        del self._undirected[: edges.nnz]
        return np.flatnonzero(flags & (edges.rows != edges.cols))

    def _blocks(self) -> Iterator[bytes]:
        first = self._table.sample[0].line
        line = first.number
        for located in self._source.context.in_order(self._located, chunk_loaders(self._source, first.start)):
            self._check(located, line)
            if self._columns.direction is not None:
                kinds = located.kinds[located.kinds >= line_kinds.DIRECTED]
                self._undirected += (kinds == line_kinds.UNDIRECTED).tobytes()
            yield self._written(located)
            line += len(located.kinds)

    def _located(self, load: Callable[[], Chunk]) -> _Located:
        chunk = load()
        text = np.frombuffer(chunk.text, np.uint8)
        lines = int(np.count_nonzero(text[chunk.start : chunk.end] == ord("\n")))
        kinds = np.empty(lines, np.uint8)
        line_starts = np.empty(lines, np.int32)
        starts = np.zeros((lines, SLOTS), np.int32)
        ends = np.zeros((lines, SLOTS), np.int32)
        kernels.locate_cells(
            text=text,
            start=chunk.start,
            lines=lines,
            separator=ord(self._table.separator),
            slots=self._slots,
            width=len(self._slots),
            has_names=self._nodes is not None,
            has_dict=self._columns.has_dict,
            kinds=kinds,
            line_starts=line_starts,
            starts=starts,
            ends=ends,
        )
        mentions = None
        if self._nodes:
            is_edge = kinds >= line_kinds.DIRECTED
            edges = slice(None) if is_edge.all() else is_edge
            mentions = Mentions.of(text, starts[edges, : COL + 1], ends[edges, : COL + 1])
        return _Located(chunk, kinds, line_starts, starts, ends, mentions)

    def _check(self, located: _Located, first_line: int) -> None:
        def fault(line: int, message: str, hint: str) -> InputError:
            excerpt = (lenient.decoded(located.raw_line(line)), 0)
            place = Place(line=first_line + line)
            return InputError(message, rule=Rule.INVALID_ENTRY, place=place, excerpt=excerpt, hint=hint)

        for line in np.flatnonzero(located.kinds > line_kinds.UNDIRECTED)[:1].tolist():
            raise fault(line, *_FAULTS[int(located.kinds[line])])
        for line, error in self._failed_formulas(located):
            raise fault(line, f"{error} is a spreadsheet's error, and no node", "correct or remove the line")
        for line in np.flatnonzero(located.kinds == line_kinds.COMMENT).tolist() if self._nodes else ():
            if self._could_be_edge(lenient.decoded(located.raw_line(line)).lstrip()):
                hint = "put quotes around the name, or a blank after the sign of a comment"
                raise fault(line, "this could be a comment or an edge", hint)

    def _failed_formulas(self, located: _Located) -> Iterator[tuple[int, str]]:
        """Those that stand for a node, or make a comment of their line. The parser finds the others."""
        chunk = located.chunk
        if chunk.text.find(b"#", chunk.start, chunk.end) < 0:  # far quicker than the pattern
            return
        for match in _FAILED_FORMULA.finditer(chunk.text, chunk.start, chunk.end):
            line = int(np.searchsorted(located.line_starts, match.start(), "right")) - 1
            starts_comment = located.kinds[line] == line_kinds.COMMENT and match.start() == located.line_starts[line]
            is_quoted = chunk.text[match.start() - 1] == ord('"')  # a spreadsheet never writes its errors so
            if starts_comment or (match.start() in located.starts[line, : COL + 1] and not is_quoted):
                yield line, match[0].decode()

    def _could_be_edge(self, comment: str) -> bool:
        rest = comment[1:]
        return rest[:1].isalnum() and len(split(rest, self._table.separator)) == self._table.width

    def _written(self, located: _Located) -> bytes:
        numbers = np.empty(0, np.int64)
        if self._nodes and located.mentions:
            numbers = self._nodes.numbers(located.mentions)
        chunk = located.chunk
        lines = len(located.kinds)
        out = np.empty(chunk.end - chunk.start + lines * 2 * (INTEGER_BYTES + SLOTS) + SCRIBBLE, np.uint8)
        size = kernels.write_cells(
            text=np.frombuffer(chunk.text, np.uint8),
            lines=lines,
            kinds=located.kinds,
            starts=located.starts,
            ends=located.ends,
            fields=2 + self._columns.value_fields,
            has_names=self._nodes is not None,
            has_dict=self._columns.has_dict,
            numbers=numbers,
            out=out,
        )
        written = out[:size].tobytes()
        # The parser must see that the last newline is missing.
        return written.removesuffix(b"\n") if chunk.ends_inside_word else written
