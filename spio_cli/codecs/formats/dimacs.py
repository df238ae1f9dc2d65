"""The graphs of the DIMACS challenges, in which the first letter of a line gives its kind."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from spio_cli.codecs.beside import ALONG_ROWS, Extra
from spio_cli.codecs.contract import Codec
from spio_cli.codecs.objects import EITHER_TRIANGLE, Header, StoredObject
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.codecs.text.lines.line_cursor import LineCursor, Passage, sample_of
from spio_cli.codecs.text.lines.parsing import parse_words
from spio_cli.codecs.text.lines.word_entries import plain_coordinates, triplets_of
from spio_cli.codecs.text.lines.words import CUT_SHORT, Lines, Syntax
from spio_cli.core.errors import Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.scanning import Entries, Reading

_SIGN = re.compile(rb"(?:[ \t\r]*(?:c.*)?\n)*+[ \t]*p[ \t]+[a-z]+[ \t]+\d+[ \t]+\d")
_DIRECTED = (b"sp", b"max", b"asn")
_UNDIRECTED = (b"edge", b"edges", b"col", b"clq")
_COMMENT = ord("c")
_VERTEX = ord("n")
_PLAIN_WORDS = 3  # e 1 2


def recognise(source: Source) -> bool:
    return bool(_SIGN.match(sample_of(source)))


def objects(source: Source, findings: Findings) -> list[StoredObject | Extra]:
    cursor = LineCursor(plain_text(source, findings))
    line, comments = cursor.take_after_comments("its problem line", sign=b"c")
    words = line.split()
    if words[0] != b"p" or len(words) == 1:
        raise cursor.error("a DIMACS file has a problem line here, such as: p sp 5 12")
    if words[1] not in _DIRECTED + _UNDIRECTED:
        message = f"the DIMACS problem {words[1].decode(errors='replace')[:20]!r} is no graph with one weight an edge"
        raise cursor.error(message, hint="spio reads the problems sp, max, asn, edge and col")
    side, count = cursor.sizes(words[2:], "the vertices and the edges", (2,))
    problem_line = cursor.line - 1
    data = cursor.rest()
    if words[1] in _DIRECTED:
        header = Header("coo", (side, side), np.dtype(np.int64), stored=count, base=1)
        if words[1] == b"sp":  # of parallel arcs, only the shortest can be on a path
            header = header._replace(repeats="min")
    else:
        cursor.until(rb"[ \t]*e")
        dtype = np.dtype(np.int64 if len(cursor.peek().split()) > _PLAIN_WORDS else bool)
        # An edge that is listed in both directions then counts once.
        header = Header("coo", (side, side), dtype, count, base=1, symmetry="symmetric", triangle=EITHER_TRIANGLE)
    has_vertex_lines = re.search(rb"\n[ \t]*n[ \t]", sample_of(source))
    extras = [Extra("the lines that start with n", "facts about vertices", ALONG_ROWS)] if has_vertex_lines else []
    return [StoredObject(header, partial(_scan, data, header, problem_line), comments=comments), *extras]


def _letter_of_edges(header: Header) -> str:
    return "a" if header.symmetry == "general" else "e"


def _edges(lines: Lines, header: Header) -> Entries:
    assert header.shape
    letter = _letter_of_edges(header)
    has_weights = header.dtype.kind != "b"
    firsts, lengths = lines.filled()
    kinds = lines.letters(firsts)
    is_edge = kinds == ord(letter)
    message = f"a line starts with {{}}, where this problem has only {letter}, n and c"
    lines.require(firsts, is_edge | (kinds == _COMMENT) | (kinds == _VERTEX), message)
    firsts = firsts[is_edge]
    message = f"a line that starts with {{}} must hold two vertices and {'one' if has_weights else 'no'} weight"
    lines.require(firsts, lengths[is_edge] == _PLAIN_WORDS + has_weights, message, hint=CUT_SHORT)
    vertices = partial(lines.indices, what="vertex", base=1, extent=header.shape[0])
    values = lines.weights(firsts + _PLAIN_WORDS) if has_weights else np.ones(len(firsts), bool)
    return Entries(triplets_of(vertices(firsts + 1), vertices(firsts + 2), values, header.shape), lines.locate(firsts))


def _scan(data: Passage, header: Header, problem_line: int, reading: Reading) -> Iterator[Entries]:
    assert header.shape
    findings = reading.findings
    declared = header.stored or 0
    shortcut = plain_coordinates(shape=header.shape, dtype=header.dtype, base=1, lead=_letter_of_edges(header))
    found = 0
    for part in parse_words(data, Syntax(), partial(_edges, header=header), findings, shortcut):
        found += part.data.nnz
        if found > declared:
            message = f"there are more than the {declared:,} edges that line {problem_line} declares"
            place = part.locate(part.data.nnz - (found - declared))
            findings.fail(Rule.COUNT_MISMATCH, message, [place], hint="correct the problem line")
            return
        yield part
    message = f"{declared:,} edges declared, but only {found:,} found"
    places = [Place(line=problem_line)]
    if header.symmetry == "symmetric" and 0 < 2 * found == declared:
        findings.warn(Rule.COUNT_MISMATCH, f"{message}, as if each counted in both directions", places)
    elif found < declared:
        findings.fail(Rule.TRUNCATED, message, places, hint=CUT_SHORT)


CODEC = Codec(recognise=recognise, objects=objects)
