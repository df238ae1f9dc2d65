"""The line of counts, and knowing a METIS graph, which has no mark."""

import re
from codecs import BOM_UTF8
from typing import NamedTuple

from spio_cli.codecs.text.lines.line_cursor import SAMPLE_BYTES, LineCursor, sample_of
from spio_cli.files import compression
from spio_cli.files.sources import Source

SIZES = "vertex_sizes"
WEIGHTS = "vertex_weights"

_EXTENSIONS = (".graph", ".mgraph", ".metis")
_COUNTS = re.compile(rb"\s*\d{1,18}\s+\d{1,18}(\s+[01]{1,3}(\s+\d{1,9})?)?\s*")
_ONLY_INTEGERS = re.compile(rb"[\d\s]*")


class Counts(NamedTuple):
    vertices: int
    edges: int  # each undirected edge once
    sizes: int  # for each vertex: 0 or 1
    weights: int  # for each vertex
    has_edge_weights: bool

    @classmethod
    def of(cls, line: bytes) -> "Counts":
        vertices, edges, *others = line.split()
        flags = others[0].decode().zfill(3) if others else "000"
        has_sizes, has_weights, has_edge_weights = (digit == "1" for digit in flags)
        constraints = int(others[1]) if len(others) > 1 else 1
        weights = max(constraints, 1) if has_weights else 0
        return cls(int(vertices), int(edges), int(has_sizes), weights, has_edge_weights)

    @property
    def lead(self) -> int:
        """The words before a line's first neighbour."""
        return self.sizes + self.weights

    @property
    def step(self) -> int:
        return 2 if self.has_edge_weights else 1


def read_counts(cursor: LineCursor) -> tuple[Counts, list[str]]:
    """With the comments before them."""
    line, comments = cursor.take_after_comments("its line of counts", sign=b"%")
    if not _COUNTS.fullmatch(line):
        hint = "if this is a list of edges, pass --from edges"
        raise cursor.error("a METIS graph starts with: vertices edges [flags [weights a vertex]]", hint=hint)
    return Counts.of(line), comments


def recognise(source: Source) -> bool:
    sample = sample_of(source)
    is_whole = len(sample) < SAMPLE_BYTES - len(BOM_UTF8)
    whole_lines = sample.splitlines() if is_whole else sample.splitlines()[:-1]
    lines = [line for line in whole_lines if not line.lstrip().startswith(b"%")]
    start = next((number for number, line in enumerate(lines) if line.strip()), None)
    if start is None or not _COUNTS.fullmatch(lines[start]):
        return False
    counts = Counts.of(lines[start])
    if compression.of_name(source.name)[0].lower().endswith(_EXTENSIONS):
        return not _is_edge_list(lines[start:], counts)
    return _is_a_graph(lines[start + 1 :], counts, is_whole=is_whole)


def _is_edge_list(lines: list[bytes], counts: Counts) -> bool:
    """All its lines look like the first, and there are more of them than that one would allow."""
    widths = [len(line.split()) for line in lines if line.strip()]
    return len(set(widths)) == 1 and len(widths) - 1 > counts.vertices


def _is_a_graph(lines: list[bytes], counts: Counts, *, is_whole: bool) -> bool:
    """A list of edges can have the same counts. It does not list each edge at both of its ends."""
    if any(map(bytes.strip, lines[counts.vertices :])) or not _ONLY_INTEGERS.fullmatch(b" ".join(lines)):
        return False
    arcs: set[tuple[int, int]] = set()
    for vertex, line in enumerate(lines, 1):
        neighbours = [int(word[:20]) for word in line.split()[counts.lead :: counts.step]]
        if not all(1 <= other <= counts.vertices and other != vertex for other in neighbours):
            return False
        arcs.update((vertex, other) for other in neighbours)
    within = [(vertex, other) for vertex, other in arcs if other <= len(lines)]
    if not all((other, vertex) in arcs for vertex, other in within):
        return False
    if is_whole:
        return len(lines) >= counts.vertices and 0 < len(within) == 2 * counts.edges
    is_ragged = len({len(line.split()) for line in lines if line.strip()}) > 2
    return bool(within) or is_ragged
