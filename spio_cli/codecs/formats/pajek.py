"""Pajek's networks and projects: sections that each start with a `*Keyword` line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.beside import ALONG_ROWS, Extra
from spio_cli.codecs.contract import Codec
from spio_cli.codecs.objects import EITHER_TRIANGLE, Header, StoredObject
from spio_cli.codecs.text.lines import word_entries
from spio_cli.codecs.text.lines.encoding import as_bytes, as_label, as_text, plain_text
from spio_cli.codecs.text.lines.line_cursor import SAMPLE_BYTES, LineCursor, Passage, sample_of
from spio_cli.codecs.text.lines.parsing import parse_words
from spio_cli.codecs.text.lines.word_kinds import OTHER
from spio_cli.codecs.text.lines.words import CUT_SHORT, Lines, Syntax
from spio_cli.codecs.text.numbers.characters import LOWER_CASE_BIT
from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.scanning import Entries, Reading
from spio_cli.matrix.band import Shape, Triplets
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import NO_LABELS, LabelPair
from spio_cli.matrix.texts import BATCH, Texts

_SYNTAX = Syntax(comments=b"%")
_SIGN = re.compile(rb"\n[ \t]*\*vertices[ \t]+\d", re.IGNORECASE)
_SECTION = rb"[ \t]*\*"
_HEADING = re.compile(rb"[ \t]*\*(\w*)(.*)")
_COUNT = re.compile(rb"[0-9]{1,18}")
_RELATION = re.compile(rb':(\d+)\s*(?:"(.*)")?')
_VERTEX = re.compile(r'\s*([0-9]{1,18})(?:\s+"((?:[^"\\]|\\.)*|[^"]*)"|\s+(\S+)|\s*$)')
_LINK_OPTION = re.compile(r"\s*\d+\s+\d+\s+(?:[-+.\d]\S*\s+)?[A-Za-z]+\s+\S")
_BYTES_A_NAME = 160
_BYTES_AN_EDGE = 200
_LINES_SAMPLED = 100
_LINKS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")
_NO_NETWORKS = ("partition", "vector", "permutation", "cluster", "hierarchy")
_FLOAT = np.dtype(np.float64)


class _Links(NamedTuple):
    keyword: str
    data: Passage
    declared: int | None  # the count of its arcs or edges, which some programs give after the keyword


@dataclass
class _Network:
    name: str | None
    side: int
    first_mode: int  # how many vertices are of the first kind, in a two-mode network
    vertices: Passage
    relations: dict[str, list[_Links]] = field(default_factory=dict)


def recognise(source: Source) -> bool:
    return bool(_SIGN.search(b"\n" + sample_of(source)))


def objects(source: Source, findings: Findings) -> list[StoredObject | Extra]:
    networks, extras = _networks(LineCursor(plain_text(source, findings)))
    found = []
    for network in networks:
        header = Header("coo", (network.side, network.side), _FLOAT, stored=None, base=1)
        labels = cache(partial(_labels, network.vertices, limits.HEADER_LINES // len(networks)))
        for relation, sections in (network.relations or {"": []}).items():
            name = "/".join(filter(None, [network.name, relation])) or None
            stored = StoredObject(header, partial(_scan, network, sections), name, labels=labels)
            if _is_undirected(sections):  # an edge that is listed both ways then counts once
                stored = stored.with_header(symmetry="symmetric", triangle=EITHER_TRIANGLE)
            found.append(stored)
        extras += _drawing(network)
    return [*found, *extras]


def _is_undirected(sections: list[_Links]) -> bool:
    """NetworkX and others write an empty section of arcs beside the edges."""
    others = [section for section in sections if not section.keyword.startswith("edges")]
    return len(others) < len(sections) and not any(block.strip() for each in others for block in each.data.blocks())


def _drawing(network: _Network) -> Iterator[Extra]:
    """As far as the first lines of each section show it."""

    def first_lines(passage: Passage) -> list[str]:
        return as_text(next(iter(passage.blocks()), b"")[:SAMPLE_BYTES]).splitlines()

    owner = f" of {network.name}" if network.name else ""
    vertices = filter(None, map(_VERTEX.match, first_lines(network.vertices)[:_LINES_SAMPLED]))
    if any(vertex.string[vertex.end() :].strip()[:1] not in ("", "%") for vertex in vertices):
        yield Extra(f"the vertices' coordinates and shapes{owner}", "drawing", ALONG_ROWS)
    first_sections = (sections[0] for sections in network.relations.values())
    pairs = (section.data for section in first_sections if section.keyword in ("arcs", "edges"))
    if any(_LINK_OPTION.match(line) for data in pairs for line in first_lines(data)[:_LINES_SAMPLED]):
        yield Extra(f"the links' colours and labels{owner}", "drawing")


def _networks(cursor: LineCursor) -> tuple[list[_Network], list[Extra]]:
    extras: list[Extra] = []
    networks: list[_Network] = []
    title = None
    is_in_network = True
    relation_names: dict[bytes, str] = {}
    cursor.until(_SECTION)
    sections = 0
    while heading := _HEADING.match(cursor.peek()):
        sections += 1
        if sections > limits.SECTIONS:
            raise InputError(f"the file has more than {limits.SECTIONS:,} sections", rule=Rule.LIMIT)
        cursor.take("a section")
        keyword = heading[1].decode().lower()
        rest = heading[2].strip()
        if keyword == "network" or keyword in _NO_NETWORKS:
            title = as_label(rest).strip('"') or None
            is_in_network = keyword == "network"
            if not is_in_network:
                extras.append(Extra(title or f"line {cursor.line - 1}", keyword))
        elif is_in_network and keyword == "vertices":
            side, *modes = cursor.sizes(rest.partition(b"%")[0].split(), "the number of vertices", (1, 2))
            if sum(modes) > side:
                raise cursor.error("the first mode has more vertices than the network")
            networks.append(_Network(title, side, first_mode=sum(modes), vertices=cursor.until(_SECTION)))
            relation_names = {}
        elif is_in_network:
            if keyword not in _LINKS or not networks:
                hint = "after *Vertices, spio reads *Arcs, *Edges, *Arcslist, *Edgeslist and *Matrix"
                raise cursor.error(f"the section *{keyword[:40]} is not expected here", hint=hint)
            relation = ""
            if marked := _RELATION.match(rest):
                relation = relation_names.setdefault(marked[1], as_label(marked[2] or marked[1]))
            has_count = keyword in ("arcs", "edges") and _COUNT.fullmatch(rest)
            section = _Links(keyword, cursor.until(_SECTION, holding=b"*"), declared=int(rest) if has_count else None)
            networks[-1].relations.setdefault(relation, []).append(section)
        cursor.until(_SECTION)
    return networks, extras


def _scan(network: _Network, sections: list[_Links], reading: Reading) -> Iterator[Entries]:
    is_mirrored_later = _is_undirected(sections)
    for section in sections:
        if section.keyword == "matrix":
            yield from _scan_matrix(network, section.data, reading)
        elif is_mirrored_later or section.keyword.startswith("arcs"):
            yield from _scan_links(network, section, reading.findings)
        else:
            yield from _both_ways(_scan_links(network, section, reading.findings), reading)


def _both_ways(parts: Iterator[Entries], reading: Reading) -> Iterator[Entries]:
    """Edges among arcs. One that is listed both ways, with one weight, is its own mirror."""
    held = []
    for part in parts:
        held.append(part.data.triplets())
        reading.context.budget.require(_BYTES_AN_EDGE * sum(edges.nnz for edges in held), "edges among arcs")
        yield part
    if held:
        edges = Triplets.joined(held)
        mirrors = edges.transposed()
        is_listed = np.isin(np.rec.fromarrays(list(mirrors)), np.rec.fromarrays(list(edges)))
        yield Entries(mirrors.select(np.flatnonzero(~is_listed)), lambda entry: Place())


def _scan_links(network: _Network, section: _Links, findings: Findings) -> Iterator[Entries]:
    keyword, data, declared = section
    side = network.side
    if keyword.endswith("list"):
        parts = parse_words(data, _SYNTAX, partial(_lists, side=side), findings)
    else:
        shortcut = word_entries.plain_coordinates(shape=(side, side), dtype=_FLOAT, base=1)
        parts = parse_words(data, _SYNTAX, partial(_pairs, side=side), findings, shortcut)
    found = 0
    for part in parts:
        found += part.data.nnz
        yield part
    if declared is not None and declared != found:
        message = f"the section declares {declared:,} {keyword}, and has {found:,}"
        places = [Place(line=data.first_line - 1)]
        if found < declared:
            findings.fail(Rule.TRUNCATED, message, places, hint=CUT_SHORT)
        else:  # no specification binds the count
            findings.warn(Rule.COUNT_MISMATCH, message, places)


def _pairs(lines: Lines, side: int) -> Entries:
    """A line is `from to`, then perhaps a weight, then perhaps drawing options, which start with a letter."""
    firsts, lengths = lines.filled()
    lines.require(firsts, lengths > 1, "vertex {} stands alone on its line", hint=CUT_SHORT)
    longer = np.flatnonzero(lengths > 2)
    thirds = firsts[longer] + 2
    letters = lines.letters(thirds) | LOWER_CASE_BIT
    is_option = (lines.kinds[thirds] == OTHER) & (letters >= ord("a")) & (letters <= ord("z"))
    weights = np.ones(len(firsts))
    weights[longer[~is_option]] = lines.reals(thirds[~is_option])
    vertices = partial(lines.indices, what="vertex", base=1, extent=side)
    entries = word_entries.triplets_of(vertices(firsts), vertices(firsts + 1), weights, (side, side))
    return Entries(entries, lines.locate(firsts))


def _lists(lines: Lines, side: int) -> Entries:
    """A line is a vertex and all its neighbours."""
    firsts, lengths = lines.filled()
    others = word_entries.ranges(firsts + 1, lengths - 1)
    vertices = partial(lines.indices, what="vertex", base=1, extent=side)
    rows = np.repeat(vertices(firsts), lengths - 1)
    entries = word_entries.triplets_of(rows, vertices(others), np.ones(len(others)), (side, side))
    return Entries(entries, lines.locate(others))


def _scan_matrix(network: _Network, data: Passage, reading: Reading) -> Iterator[Entries]:
    """In a two-mode network, its rows are the vertices of the first kind and its columns the others."""
    shape = (network.first_mode or network.side, network.side - network.first_mode)
    for part in word_entries.scan_dense(
        data, reading, syntax=_SYNTAX, shape=shape, dtype=_FLOAT, order="row", on_a_line=shape[1]
    ):
        rows, cols, values = part.data.triplets()
        links = Triplets(rows, cols + network.first_mode, values)
        yield Entries(links, part.locate)
        if network.first_mode:  # such links have no direction
            yield Entries(links.transposed(), part.locate)


def _labels(vertices: Passage, most_unnamed: int, shape: Shape) -> LabelPair:
    """A vertex without a label is called by its number."""
    budget = vertices.source.context.budget
    names: dict[int, str] = {}
    lines = (line for block in vertices.blocks() for line in as_text(block).removesuffix("\n").split("\n"))
    for line_number, line in enumerate(lines, vertices.first_line):
        if line.strip()[:1] in ("", "%"):
            continue
        vertex = _VERTEX.match(line)
        if not vertex or not 1 <= int(vertex[1]) <= shape[0]:
            message = f"a line below *Vertices must start with a number from 1 to {shape[0]:,}"
            raise InputError(message, rule=Rule.INVALID_ENTRY, place=Place(line=line_number), excerpt=(line, 0))
        if label := vertex[2] or vertex[3]:
            names[int(vertex[1])] = as_label(as_bytes(label)).replace('\\"', '"').replace("&#34;", '"')
            if not len(names) % BATCH:
                budget.require(_BYTES_A_NAME * len(names), "reading the names of the vertices")
    if not names:
        return NO_LABELS
    if shape[0] > limits.EXTENT_PER_ENTRY * len(names) + most_unnamed:
        raise InputError(f"only {len(names):,} of {shape[0]:,} vertices have labels", rule=Rule.LIMIT)
    labels = Labels(Texts((names.get(number) or str(number) for number in range(1, shape[0] + 1)), budget))
    return labels, labels


CODEC = Codec(recognise=recognise, objects=objects)
