"""Octave's text `save`: variables in turn, each a few `# key: value` lines and then its data."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.contract import Codec
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.text.lines import word_entries
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.codecs.text.lines.entry_lines import Form, read_entries
from spio_cli.codecs.text.lines.line_cursor import LineCursor, Passage, sample_of
from spio_cli.codecs.text.lines.parsing import parse_words
from spio_cli.codecs.text.lines.words import CUT_SHORT, Lines, Syntax
from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.scanning import Entries, Reading
from spio_cli.matrix.band import Shape

_SYNTAX = Syntax(gaps=b"(,)", comments=b"#%", spellings={b"NA": math.nan})
_NAME_LINE = rb"[#%][ \t]*name:"
_SIGN = re.compile(rb"\A\s*[#%] Created by Octave|^" + _NAME_LINE + rb".*\n[#%][ \t]*type:", re.MULTILINE)
_KEYWORD = re.compile(rb"[#%][ \t]*(\w+):(.*)")
_MATRIX_TYPE = re.compile(r"(sparse |float )?(complex |bool |u?int(?:8|16|32|64) )?(diagonal |permutation )?matrix")
_COUNTS = ("rows", "columns", "nnz", "size", "length", "elements", "ndims")
_STRINGS = ("string", "sq_string")
_RECORDS = ("scalar struct", "struct", "list", "class")
_INTEGERS = {"bool": "int8", "int8": "int8", "uint8": "int32", "int16": "int32", "uint16": "int32", "int32": "int32"}
_DEEPEST = 64
_FIRST_LINE_BYTES = 1024


class _Variable(NamedTuple):
    name: str
    type: str
    line: int
    counts: dict[str, int]  # by keyword
    sides: tuple[int, ...]
    by_columns: bool  # an array has a value a line, or a permutation lists the row for each column

    def count(self, keyword: str) -> int:
        if keyword not in self.counts:
            message = f"the header of {self.name} does not give its {keyword}"
            raise InputError(message, rule=Rule.INVALID_HEADER, place=Place(line=self.line))
        return self.counts[keyword]

    def shape(self) -> tuple[int, ...]:
        return self.sides or (self.count("rows"), self.count("columns"))


def recognise(source: Source) -> bool:
    return bool(_SIGN.search(sample_of(source)))


def objects(source: Source, findings: Findings) -> list[StoredObject | Extra]:
    cursor = LineCursor(plain_text(source, findings))
    cursor.until(_NAME_LINE)
    found: list[StoredObject | Extra] = []
    while not cursor.at_end() and len(found) <= limits.OBJECTS:
        found += _matrices_of(cursor)
    if all(isinstance(each, Extra) for each in found):
        raise InputError("this Octave file has no variable that is a matrix", hint="save one with: save a.txt A")
    return found


def _matrices_of(cursor: LineCursor, path: str = "{}", depth: int = 0) -> Iterator[StoredObject | Extra]:
    """Those of the next variable. `path` says how Octave would reach it, with {} for its own name."""
    if depth > _DEEPEST:
        raise InputError(f"structs and cells are nested more than {_DEEPEST} deep", rule=Rule.LIMIT)
    variable = _read_header(cursor, path)
    if variable.type in _STRINGS:
        _skip_strings(cursor, variable)
    elif variable.type == "function handle":
        _skip_captured(cursor, depth)
    data = cursor.until(_NAME_LINE, holding=b":")
    if not depth and variable.type in (*_RECORDS, "cell"):
        yield Extra(variable.name, variable.type)
    if variable.type == "lazy_index":  # what find returns: a matrix in a wrapping
        for each in _matrices_of(cursor, depth=depth + 1):
            yield replace(each, name=variable.name)
    elif variable.type in _RECORDS:
        for _ in range(variable.count("length")):
            yield from _matrices_of(cursor, variable.name + ".{}", depth + 1)
    elif variable.type == "cell":
        for position in range(math.prod(variable.shape())):
            yield from _matrices_of(cursor, f"{variable.name}{{{position + 1}}}", depth + 1)
    elif _MATRIX_TYPE.fullmatch(variable.type) and len(variable.sides) in (0, 2):
        yield _stored_object(variable, data)
    elif not depth:  # what lies deeper is part of an extra already
        yield Extra(variable.name, "array" if _MATRIX_TYPE.fullmatch(variable.type) else variable.type)


def _read_header(cursor: LineCursor, path: str) -> _Variable:
    line = cursor.line
    name = cursor.take("a field or a cell that it declares").partition(b":")[2].strip().decode(errors="replace")
    texts: dict[str, str] = {}
    counts: dict[str, int] = {}
    sides: list[int] = []
    while (keyword := _KEYWORD.match(cursor.peek())) and keyword[1] != b"name":
        key = keyword[1].decode()
        if key == "length" and texts.get("type") in _STRINGS:  # it belongs to the first string
            break
        cursor.take(key)
        texts[key] = keyword[2].strip().decode(errors="replace").removeprefix("global ")
        if key in _COUNTS:
            (counts[key],) = cursor.sizes(keyword[2].split(), f"the {key}", counts=(1,))
        if key == "ndims":
            sides = cursor.sizes(cursor.take("the sizes").split(), "the size of each dimension", (counts[key],))
            if texts.get("type") in _STRINGS:
                break
    if "type" not in texts:
        raise cursor.error(f"the variable {name[:40]} has no line '# type:'", hint=CUT_SHORT)
    return _Variable(
        name=path.replace("{}", name),
        type=texts["type"],
        line=line,
        counts=counts,
        sides=tuple(sides),
        by_columns=bool(sides) or texts.get("orient") == "c",
    )


def _skip_strings(cursor: LineCursor, variable: _Variable) -> None:
    """By their lengths, since a string can hold a line that looks like a header."""

    # A file that was saved again with CR LF has line ends that are longer than its lengths say.
    first_line = cursor.rest().source.read(0, _FIRST_LINE_BYTES).partition(b"\n")[0]
    has_longer_ends = first_line.endswith(b"\r")

    def skip(length: int) -> None:
        while length > 0:
            start = cursor.rest().offset
            line = cursor.take("the end of a string")
            length -= len(line) + len("\n") if has_longer_ends else cursor.rest().offset - start

    if variable.sides:
        skip(math.prod(variable.sides))
        return
    for _ in range(variable.counts.get("elements", 1)):
        cursor.until(rb"[#%]")
        skip(_read_length(cursor))


def _skip_captured(cursor: LineCursor, depth: int) -> None:
    """An anonymous function is followed by its copies of the variables that it uses."""
    cursor.until(rb"[#%][ \t]*(name|length):")
    if not cursor.at_end() and not re.match(_NAME_LINE, cursor.peek()):
        count = _read_length(cursor)
        cursor.until(_NAME_LINE)
        for _ in range(count):
            list(_matrices_of(cursor, depth=depth + 1))


def _read_length(cursor: LineCursor) -> int:
    (length,) = cursor.sizes(cursor.take("a length").partition(b":")[2].split(), "a length", counts=(1,))
    return length


def _dtype_name(words: list[str]) -> str:
    if "permutation" in words or words[:2] == ["sparse", "bool"]:
        return "bool"
    if "complex" in words:
        return "complex64" if "float" in words else "complex128"
    if "int" in words[0] or words[0] == "bool":
        return _INTEGERS.get(words[0], "int64")
    return "float32" if "float" in words else "float64"


def _stored_object(variable: _Variable, data: Passage) -> StoredObject:
    words = variable.type.split()
    dtype = np.dtype(_dtype_name(words))
    if "permutation" in words:
        rows = cols = variable.count("size")
    else:
        rows, cols = variable.shape()
    shape = (rows, cols)
    if "sparse" in words:
        header = Header("coo", shape, dtype, stored=variable.count("nnz"), base=1)
        return StoredObject(header, partial(_scan_sparse, variable, data, header), variable.name)
    if "permutation" in words or "diagonal" in words:
        header = Header("coo", shape, dtype, stored=None, base=1)
        scan = _scan_permutation if "permutation" in words else _scan_diagonal
        return StoredObject(header, partial(scan, variable, data, header), variable.name)
    order = "column" if variable.by_columns else "row"
    on_a_line = 1 if variable.by_columns else cols
    header = Header("dense", shape, dtype, stored=rows * cols, parameters={"order": order}, is_vector=cols == 1)
    scan_all = partial(
        word_entries.scan_dense, data, syntax=_SYNTAX, shape=shape, dtype=dtype, order=order, on_a_line=on_a_line
    )
    return StoredObject(header, scan_all, variable.name)


def _shape(header: Header) -> Shape:
    assert header.shape
    return header.shape


def _scan_sparse(variable: _Variable, data: Passage, header: Header, reading: Reading) -> Iterator[Entries]:
    is_bool = header.dtype.kind == "b"
    form = Form.of(_SYNTAX, shape=_shape(header), dtype=header.dtype, base=1)
    parts = read_entries(
        data, form._replace(values=(2,)) if is_bool else form, reading.findings
    )  # true is written as 1
    return word_entries.as_declared(parts, variable.count("nnz"), variable.line, reading.findings)


def _scan_diagonal(variable: _Variable, data: Passage, header: Header, reading: Reading) -> Iterator[Entries]:
    shape = _shape(header)
    column = (min(shape), 1)
    for part in word_entries.scan_dense(
        data, reading, syntax=_SYNTAX, shape=column, dtype=header.dtype, order="row", on_a_line=1
    ):
        rows, _, values = part.data.triplets()
        yield Entries(word_entries.triplets_of(rows, rows, values, shape), part.locate)


def _scan_permutation(variable: _Variable, data: Passage, header: Header, reading: Reading) -> Iterator[Entries]:
    shape = _shape(header)

    def interpret(lines: Lines) -> Entries:
        (words,) = lines.columns(1)
        listed = lines.indices(words, "index", base=1, extent=shape[0])
        return Entries(word_entries.triplets_of(listed, listed, np.ones(len(listed), bool), shape), lines.locate(words))

    found = 0
    parts = parse_words(data, _SYNTAX, interpret, reading.findings)
    for part in word_entries.as_declared(parts, shape[0], variable.line, reading.findings):
        listed = part.data.triplets()
        by_columns = listed._replace(cols=np.arange(found, found + listed.nnz, dtype=listed.cols.dtype))
        found += listed.nnz
        yield Entries(by_columns if variable.by_columns else by_columns.transposed(), part.locate)


CODEC = Codec(recognise=recognise, objects=objects)
