"""The matrices that Abaqus writes as JOB_STIF1.mtx, in which a row or a column is a node and one of its freedoms."""

import re
from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.objects import EITHER_TRIANGLE, Header, StoredObject
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.codecs.text.lines.line_cursor import LineCursor, Passage, sample_of
from spio_cli.codecs.text.lines.parsing import parse_words
from spio_cli.codecs.text.lines.words import Lines, Syntax, Words
from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.findings import Findings
from spio_cli.files import compression
from spio_cli.files.sections import make_rereadable
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.scanning import Entries, Reading, in_array
from spio_cli.matrix.band import Shape, Triplets, index_dtype
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import LabelPair
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.codecs.text.key_kernels")

_SYNTAX = Syntax(gaps=b",", comments=b"*")
_PAIRS_LINE = re.compile(rb"(\s*-?\d+\s*,\s*\d{1,2}\s*,){2}\s*[-+.\dEeDd]+\s*")
_AS_ABAQUS_PRINTS = re.compile(rb".*\.\d+[Ee][-+]\d+\s*")
_COORDINATE_LINE = re.compile(rb"\s*\d+\s+\d+\s+\S*\.\S*\s*")
_JOB_NAME = re.compile(r"_(STIF|MASS|DMPV|DMPS)\d+\.mtx$", re.IGNORECASE)
_LINES_SAMPLED = 20
_DOFS = 1 << 16  # a pair is the one number node × _DOFS + dof, which sorts as the pair does
_NODES = 1 << 40
_HELD_ENTRY_BYTES = 64  # with room for the assembled matrix


class _Chunk(NamedTuple):
    """Some lines, in which each index is a position among the chunk's own keys."""

    keys: Array
    entries: Triplets
    has_lower: bool
    has_upper: bool


class _FirstPass(NamedTuple):
    """What only all the lines can tell."""

    keys: Array  # the distinct pairs, ascending
    stored: int
    is_one_triangle: bool
    held: deque[_Chunk]  # the lines as parsed, if they fit in memory; the first scan takes them


def recognise(source: Source) -> bool:
    name = compression.of_name(source.name)[0].lower()
    lines = [line for line in sample_of(source).split(b"\n", _LINES_SAMPLED)[:_LINES_SAMPLED] if line.strip()]
    if not lines:
        return False
    if all(map(_PAIRS_LINE.fullmatch, lines)):
        # A table with five columns can look the same.
        return name.endswith(".mtx") or (not name.endswith(".csv") and all(map(_AS_ABAQUS_PRINTS.fullmatch, lines)))
    return bool(_JOB_NAME.search(name)) and all(map(_COORDINATE_LINE.fullmatch, lines))


def objects(source: Source, findings: Findings) -> list[StoredObject]:
    make_rereadable(source)
    cursor = LineCursor(plain_text(source, findings))
    cursor.until(rb"[ \t]*[^*\s]")
    has_pairs = b"," in cursor.peek()
    data = cursor.rest()
    survey = _survey(data, has_pairs, findings)
    side = len(survey.keys) if has_pairs else int(survey.keys.max(initial=-1)) + 1
    header = Header("coo", (side, side), np.dtype(np.float64), stored=survey.stored, base=0 if has_pairs else 1)
    scan = partial(_scan, data, survey, (side, side), has_pairs)
    if not has_pairs:
        return [StoredObject(header, scan)]
    if survey.is_one_triangle:
        findings.detail("assumed", "the entries lie in one triangle, which is how Abaqus writes a symmetric matrix")
        header = header._replace(symmetry="symmetric", triangle=EITHER_TRIANGLE)
    return [StoredObject(header, scan, labels=partial(_labels, survey.keys))]


def _keyed_entries(lines: Lines, has_pairs: bool) -> Triplets:
    """With a key in the place of each index."""

    def pairs(node_words: Words, dof_words: Words) -> Array:
        nodes = lines.indices(node_words, "node", base=-_NODES, extent=2 * _NODES) - _NODES
        return nodes * _DOFS + lines.indices(dof_words, "degree of freedom", base=0, extent=_DOFS)

    if has_pairs:
        row_nodes, row_dofs, col_nodes, col_dofs, values = lines.columns(5)
        return Triplets(pairs(row_nodes, row_dofs), pairs(col_nodes, col_dofs), lines.reals(values))
    rows, cols, values = lines.columns(3)
    indices = partial(lines.indices, base=1, extent=limits.DIMENSION)
    return Triplets(indices(rows, "row"), indices(cols, "column"), lines.reals(values))


def _distinct(arrays: list[Array]) -> Array:
    keys = np.sort(np.concatenate(arrays))
    return keys[np.flatnonzero(np.diff(keys, prepend=keys[:1] - 1))]


def _chunk_of(lines: Lines, has_pairs: bool) -> _Chunk:
    rows, cols, values = _keyed_entries(lines, has_pairs)
    keys = np.concatenate([rows, cols])
    slot_bits = (len(keys) + len(rows) + 1).bit_length()
    distinct = np.empty_like(keys)
    numbers = np.empty(len(keys), np.int32)
    count = kernels.number_keys(
        keys=keys,
        count=len(keys),
        slots=np.full(1 << slot_bits, -1, np.int32),
        slot_bits=slot_bits,
        distinct=distinct,
        numbers=numbers,
    )
    return _Chunk(
        keys=distinct[:count].copy(),
        entries=Triplets(rows=numbers[: len(rows)], cols=numbers[len(rows) :], values=values),
        has_lower=bool((rows > cols).any()),
        has_upper=bool((rows < cols).any()),
    )


def _survey(data: Passage, has_pairs: bool, findings: Findings) -> _FirstPass:
    capacity = data.source.context.budget.capacity(_HELD_ENTRY_BYTES)
    held = deque[_Chunk]()
    keys = [np.empty(0, np.int64)]
    stored = waiting = 0
    has_lower = has_upper = False
    for chunk in parse_words(data, _SYNTAX, partial(_chunk_of, has_pairs=has_pairs), findings):
        stored += chunk.entries.nnz
        has_lower |= chunk.has_lower
        has_upper |= chunk.has_upper
        keys.append(chunk.keys)
        waiting += len(chunk.keys)
        if waiting > len(keys[0]):
            keys = [_distinct(keys)]
            waiting = 0
        held.append(chunk)
        if stored > capacity:
            held.clear()
    return _FirstPass(keys=_distinct(keys), stored=stored, is_one_triangle=has_lower != has_upper, held=held)


def _scan(data: Passage, survey: _FirstPass, shape: Shape, has_pairs: bool, reading: Reading) -> Iterator[Entries]:
    def numbered(chunk: _Chunk) -> Triplets:
        indices = np.searchsorted(survey.keys, chunk.keys) if has_pairs else chunk.keys
        indices = indices.astype(index_dtype(*shape))
        rows, cols, values = chunk.entries
        return Triplets(indices.take(rows), indices.take(cols), values)

    held = survey.held.copy()
    survey.held.clear()
    if held:
        parts = reading.context.in_order(numbered, (held.popleft() for _ in range(len(held))))
    else:
        parts = parse_words(data, _SYNTAX, lambda lines: numbered(_chunk_of(lines, has_pairs)), reading.findings)
    found = 0
    for entries in parts:
        yield Entries(entries, in_array("entries", found))
        found += entries.nnz


def _labels(keys: Array, shape: Shape) -> LabelPair:
    nodes, dofs = np.divmod(keys, _DOFS)
    labels = Labels(map("{}:{}".format, nodes.tolist(), dofs.tolist()))
    return labels, labels


CODEC = Codec(recognise=recognise, objects=objects)
