"""The features, the targets and the query ids, as three objects that each go through the lines."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.beside import ALONG_ROWS, FORM, Extra, Role
from spio_cli.codecs.formats.libsvm.head import QUERY_IDS, TARGETS, read_head
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.text.lines import word_entries
from spio_cli.codecs.text.lines.chunks import Chunk, chunk_loaders
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.codecs.text.lines.line_cursor import LineCursor, Passage
from spio_cli.codecs.text.lines.parsing import parse_words
from spio_cli.codecs.text.lines.words import CUT_SHORT, EVERY_WORD, Lines, Syntax
from spio_cli.codecs.text.numbers.characters import BLANK, COLON, COMMA
from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, Place, UsageError, unknown_name
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sections import make_rereadable
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.scanning import Entries, Extent, Reading
from spio_cli.matrix.band import Shape, Triplets
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.codecs.formats.libsvm.base_kernels")

_SYNTAX = Syntax(gaps=b":,", comments=b"#", has_long_lines=True)
_INDEX_ZERO = re.compile(rb"^(?:[^#\n]*[ \t])?0:", re.MULTILINE)
_LATER_INDEX_ZERO = re.compile(rb"^[ \t]*[^#\s][^#\n]*[ \t]0:", re.MULTILINE)
_DIALECTS = ("multilabel", "weighted")


class _Samples(NamedTuple):
    """The words of a chunk's rows, by what they are."""

    lines: Lines
    pointers: Array  # the first word of each row, and then the end
    targets: Array
    weights: Array
    query_ids: Array
    values: Array  # the word before each is its index

    @property
    def height(self) -> int:
        return len(self.pointers) - 1

    def of_each(self, words: Array) -> Array:
        """The row of each of these words."""
        return word_entries.rows_of_words(words, self.pointers)


class _File(NamedTuple):
    data: Passage
    is_multilabel: bool
    has_weights: bool  # XGBoost's label:weight
    height: int | None  # if something declares it


def objects(
    source: Source,
    findings: Findings,
    *,
    input_base: int | None,
    input_dialect: str | None,
    input_shape: Shape | str | None,
) -> list[StoredObject | Extra]:
    if input_dialect not in (None, *_DIALECTS):
        raise unknown_name("dialect of libsvm", input_dialect, _DIALECTS)
    if input_shape == "square":
        message = "the rows of a libsvm file are samples, and its columns features"
        raise UsageError(message, hint="give the shape as RxC")
    make_rereadable(source)
    head = read_head(source)
    cursor = LineCursor(plain_text(source, findings))
    height = width = classes = None
    base = head.base if input_base is None else input_base
    if head.has_counts:
        cursor.until(rb"[ \t]*[0-9]")
        counts = cursor.take("its counts").partition(b"#")[0].split()
        height, width, classes = cursor.sizes(counts, "the rows, the features and the labels", (3,))
        base = base or 0
    if isinstance(input_shape, tuple):
        height, width = input_shape
    if head.has_weights is None and not input_dialect:
        choices = [
            Alternative({"input_dialect": "weighted"}, "each line starts with XGBoost's label:weight"),
            Alternative({"input_dialect": "multilabel"}, "the lines have no labels"),
        ]
        raise UndecidedError("each line could start with a label and its weight, or with a feature", choices)
    has_weights = input_dialect == "weighted" or bool(head.has_weights and not input_dialect)
    is_multilabel = not has_weights and (head.is_multilabel or bool(input_dialect))
    file = _File(cursor.rest(), is_multilabel=is_multilabel, has_weights=has_weights, height=height)

    @cache
    def settled_base() -> int:
        if base is not None or _has_index_zero(file.data, has_weights):
            return base or 0
        findings.detail("assumed", "no index is 0, so they count from 1; the other reading is --input-base 0")
        return 1

    def scan_features(reading: Reading) -> Iterator[Entries]:
        return _scan(file, partial(_features, base=settled_base(), width=width), width, reading)

    def header(layout: str, dtype: type, cols: int | None) -> Header:
        shape = None if height is None or cols is None else (height, cols)
        return Header(layout, shape, np.dtype(dtype), stored=None, is_vector=layout == "dense")

    found = [StoredObject(header("csr", float, width), scan_features, is_main=True, find_base=settled_base)]
    if file.is_multilabel:
        scan = partial(_scan, file, partial(_classes, classes=classes), classes)
        found.append(StoredObject(header("csr", bool, classes), scan, TARGETS))
    else:
        found.append(StoredObject(header("dense", float, 1), partial(_scan, file, _targets, 1), TARGETS))
    if has_weights:
        found.append(StoredObject(header("dense", float, 1), partial(_scan, file, _weights, 1), "weights"))
    if head.has_query_ids:
        found.append(StoredObject(header("dense", np.int64, 1), partial(_scan, file, _query_ids, 1), QUERY_IDS))
    extras = [Extra("the comments after the rows", "text", ALONG_ROWS)] if head.has_remarks else []
    if head.has_counts or head.has_comments:
        extras.append(Extra("a line of counts" if head.has_counts else "comments", FORM))
    return [found[0], *(stored.in_role(Role.ANNOTATION, None) for stored in found[1:]), *extras]


def shown_base(source: Source) -> int | None:
    head = read_head(source)
    if head.base is not None:
        return head.base
    return (
        0 if head.has_counts or _has_index_zero(LineCursor(plain_text(source)).rest(), bool(head.has_weights)) else None
    )


def _has_index_zero(data: Passage, has_weights: bool) -> bool:
    pattern = _LATER_INDEX_ZERO if has_weights else _INDEX_ZERO

    def has_zero(load: Callable[[], Chunk]) -> bool:
        chunk = load()
        text = np.frombuffer(chunk.text, np.uint8)[chunk.start : chunk.end]
        has_spaced_zero = bool(kernels.has_blank_zero_colon(text=text, length=len(text)))
        is_likely = has_spaced_zero or chunk.text.startswith(b"0:", chunk.start)
        return is_likely and bool(pattern.search(chunk.text[chunk.start : chunk.end]))

    chunks = chunk_loaders(data.source, data.offset, are_fleeting=True, has_long_lines=True)
    return any(data.source.context.in_order(has_zero, chunks))


def _rows(lines: Lines, file: _File) -> _Samples:
    is_row = lines.lengths > 0
    if file.is_multilabel:  # scikit-learn writes a row without labels and entries as a blank
        text = lines.text[lines.chunk.start : lines.chunk.end]
        line_starts = np.append(0, np.flatnonzero(text == ord("\n")) + 1)[:-1]
        is_row |= (text[line_starts] == BLANK) & ~lines.has_comment
    pointers = np.append(lines.pointers[:-1][is_row], lines.word_count)
    before = lines.letters(EVERY_WORD, -1)
    is_value = before == COLON
    values = np.flatnonzero(is_value)
    follows_index = (lines.letters(values, -2) > BLANK) & ~is_value[values - 1] & (values > 0)
    hint = "items of three parts are libffm's, which spio does not read"
    lines.require(values, follows_index, "the value {} does not follow one index and one colon", hint=hint)
    is_target = ~is_value
    is_target[values - 1] = False
    targets = np.flatnonzero(is_target)
    line_firsts = pointers[np.searchsorted(pointers, targets, "right") - 1]
    is_listed = (before[targets] == COMMA) & is_target[targets - 1]
    message = "{} is neither the line's target nor an item index:value"
    lines.require(targets, (targets == line_firsts) | is_listed, message, hint=CUT_SHORT)
    query_ids = lines.spelt(b"qid") + 1
    if len(query_ids):
        lines.require(query_ids - 1, np.isin(query_ids, values), "{} has no value")
        is_value[query_ids] = False
        values = np.flatnonzero(is_value)
    weights = (
        pointers[:-1][is_value[np.minimum(pointers[:-1] + 1, lines.word_count - 1)]] + 1
        if file.has_weights
        else values[:0]
    )
    if len(weights):
        targets, values = np.union1d(targets, weights - 1), np.setdiff1d(values, weights)
    return _Samples(lines, pointers, targets=targets, weights=weights, query_ids=query_ids, values=values)


def _features(rows: _Samples, *, base: int, width: int | None) -> Entries:
    extent = limits.DIMENSION if width is None else width
    hint = "--input-base sets where the indices start, and --input-shape the width"
    cols = rows.lines.indices(rows.values - 1, "index", base=base, extent=extent, hint=hint)
    return Entries(
        Triplets(rows.of_each(rows.values), cols, rows.lines.reals(rows.values)), rows.lines.locate(rows.values)
    )


def _classes(rows: _Samples, *, classes: int | None) -> Entries:
    cols = rows.lines.indices(rows.targets, "label", base=0, extent=limits.DIMENSION if classes is None else classes)
    entries = Triplets(rows.of_each(rows.targets), cols, np.ones(len(cols), bool))
    return Entries(entries, rows.lines.locate(rows.targets))


def _vector(rows: _Samples, words: Array, values: Array, what: str, hint: str | None = None) -> Entries:
    own_rows = rows.of_each(words)
    has_words = np.diff(rows.pointers) > 0
    has_one = np.bincount(own_rows, minlength=rows.height) == 1
    message = f"the line that starts with {{}} does not have one {what}"
    rows.lines.require(rows.pointers[:-1][has_words], has_one[has_words], message, hint=hint)
    entries = Triplets(own_rows, np.zeros_like(own_rows), values)
    return word_entries.without_fill(Entries(entries, rows.lines.locate(words)))


def _targets(rows: _Samples) -> Entries:
    hint = "for lists of labels, pass --input-dialect multilabel"
    return _vector(rows, rows.targets, rows.lines.reals(rows.targets), "target", hint)


def _weights(rows: _Samples) -> Entries:
    return _vector(rows, rows.weights, rows.lines.reals(rows.weights), "weight")


def _query_ids(rows: _Samples) -> Entries:
    return _vector(rows, rows.query_ids, rows.lines.wholes(rows.query_ids, "the query id"), "query id")


def _scan(file: _File, pick: Callable[[_Samples], Entries], width: int | None, reading: Reading) -> Iterator[Entries]:
    """`pick` gives entries whose rows count from the chunk's first."""

    def interpret(lines: Lines) -> tuple[int, Entries]:
        rows = _rows(lines, file)
        return rows.height, pick(rows)

    height = stored = 0
    widest = width or 0
    for count, part in parse_words(file.data, _SYNTAX, interpret, reading.findings):
        rows, cols, values = part.data.triplets()
        rows = rows + height
        height += count
        if file.height is not None and height > file.height:
            raise InputError(f"there are more than the {file.height:,} rows declared", rule=Rule.COUNT_MISMATCH)
        widest = max(widest, int(cols.max(initial=-1)) + 1)
        stored += len(values)
        shape = (file.height or height, widest)
        yield Entries(word_entries.triplets_of(rows, cols, values, shape), part.locate, Extent(shape, stored))
    if file.height is not None and height < file.height:
        message = f"{file.height:,} rows declared, but only {height:,} found"
        reading.findings.fail(Rule.TRUNCATED, message, [Place(line=1)], hint=CUT_SHORT)
