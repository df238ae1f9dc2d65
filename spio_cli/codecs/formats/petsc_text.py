"""What PETSc's ASCII viewer prints, in its default form or as a MATLAB script, wherever it stands in a log."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from spio_cli.codecs.contract import Codec
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.text import word_entries
from spio_cli.codecs.text.characters import MINUS, PLUS
from spio_cli.codecs.text.encoding import plain_text
from spio_cli.codecs.text.line_cursor import LineCursor, Passage, sample_of
from spio_cli.codecs.text.words import Lines, Syntax, parse_words
from spio_cli.core import limits
from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import InputError
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.scanning import Entries, Extent, Reading
from spio_cli.matrix.band import Shape

# PETSc ends every number that has no point with one.
_SPELLINGS = {b"inf.": math.inf, b"-inf.": -math.inf, b"nan.": math.nan, b"-nan.": -math.nan}
_ROW_SYNTAX = Syntax(gaps=b"(,):", spellings=_SPELLINGS)
_BARE_SYNTAX = Syntax(comments=b"P", spellings=_SPELLINGS)  # lines such as "Process [0]" divide a vector

_TITLE = rb"[ \t]*%?[ \t]*(Mat|Vec)(?:rix|tor)? Object:"
_NAME = re.compile(_TITLE + rb"\s*(.*?)\s*\d+ MPI process")
_SIZE_LINE = rb"% Size = "
_START = _TITLE + b"|" + _SIZE_LINE
_SIGN = re.compile(rb"^(%s|%s.*\n%% Nonzeros = )" % (_TITLE, _SIZE_LINE), re.MULTILINE)
_ROW = rb"[ \t]*row [0-9]"
_NUMBERS = rb"[ \t]*(?:-?(?:[0-9][0-9.e+-]*|inf\.?|nan\.?)(?:[ \t]+[-+0-9in]|[ \t\r]*(?:\n|\Z))|Process \[)"
_MATLAB_OPENING = rb"[^=\n]*= \["
_REAL_WORDS = 2  # (0, 1.)
_COMPLEX_WORDS = 5  # (0, 1. + 2. i)
_MOST_SEARCHED = 1 << 20


def recognise(source: Source) -> bool:
    sample = sample_of(source)
    if b" Object:" not in sample and _SIZE_LINE not in sample and re.search(rb"\n[ \t]*[A-Za-z]", sample):
        sample = plain_text(source).read(0, _MOST_SEARCHED)  # a log may go on for long before its first matrix
    return (b" Object:" in sample or _SIZE_LINE in sample) and bool(_SIGN.search(sample))


def objects(source: Source, findings: Findings) -> list[StoredObject]:
    cursor = LineCursor(plain_text(source, findings))
    found: list[StoredObject] = []
    cursor.until(_START)
    while not cursor.at_end() and len(found) <= limits.OBJECTS:
        if stored := _next_object(cursor, findings):
            found.append(stored)
        cursor.until(_START)
    if not found:
        hint = "run the program with -mat_view binary:a.petsc"
        raise InputError("this PETSc log describes objects, but lists the entries of none", hint=hint)
    return found


def _next_object(cursor: LineCursor, findings: Findings) -> StoredObject | None:
    """None for one that is described and not listed, as -ksp_view does."""
    title = b"" if cursor.peek().startswith(_SIZE_LINE) else cursor.take("an object")
    is_vector = bool(re.match(rb"\W*Vec", title))
    kind = cursor.take("its type") if re.match(rb"[% \t]*type", cursor.peek()) else b""
    if not title or title.lstrip().startswith(b"%"):
        stored = _matlab_object(cursor, is_vector)
    elif is_vector or b"dense" in kind:
        stored = _bare_rows(cursor, is_vector, findings)
    else:
        cursor.until(_ROW + b"|" + _START)
        stored = _listed_rows(cursor, is_symmetric=b"sbaij" in kind) if re.match(_ROW, cursor.peek()) else None
    named = _NAME.match(title)
    if stored and named and named[2]:
        return replace(stored, name=named[2].decode(errors="replace"))
    return stored


def _dense_object(data: Passage, shape: Shape, is_vector: bool) -> StoredObject:
    dtype = np.dtype(np.float64)
    header = Header("dense", shape, dtype, stored=shape[0] * shape[1], is_vector=is_vector)
    scan = partial(
        word_entries.scan_dense, data, syntax=_BARE_SYNTAX, shape=shape, dtype=dtype, order="row", on_a_line=shape[1]
    )
    return StoredObject(header, scan)


def _warn_of_digits(findings: Findings) -> None:
    message = "PETSc's default viewer prints only six digits of each value, so this is no exact copy"
    findings.caution("six_digits", message, hint="-mat_view binary:a.petsc saves every bit")


def _bare_rows(cursor: LineCursor, is_vector: bool, findings: Findings) -> StoredObject | None:
    width = 1 if is_vector else len(cursor.peek().split())
    data = cursor.until(rb"(?!%s)" % _NUMBERS)
    height = cursor.line - data.first_line - data.count(b"Process")
    if data.count(b"i") > data.count(b"inf"):
        findings.note("objects_left", f"the complex array at line {data.first_line} is passed over")
        return None
    if not height:
        return None
    stored = _dense_object(data, (height, width), is_vector)

    def scan_and_warn(reading: Reading) -> Iterator[Entries]:
        _warn_of_digits(reading.findings)
        return stored.scan(reading)

    return replace(stored, scan=scan_and_warn) if is_vector else stored


def _matlab_object(cursor: LineCursor, is_vector: bool) -> StoredObject | None:
    sizes = _matlab_sizes(cursor, _SIZE_LINE, "the rows and the columns", 2)
    count_line = cursor.line
    counts = _matlab_sizes(cursor, b"% Nonzeros = ", "the number of entries", 1)
    cursor.until(_MATLAB_OPENING + b"|" + _START)
    if not re.match(_MATLAB_OPENING, cursor.peek()):
        return None
    cursor.take("the entries")
    is_complex = len(cursor.peek().split()) == len(["row", "column", "real", "imaginary"])
    data = cursor.until(rb"[ \t]*\]", holding=b"]")
    height = cursor.line - data.first_line
    cursor.take("the line ]; that ends the entries")
    if is_vector or not sizes:
        return _dense_object(data, (height, 1), is_vector=True)
    shape = (sizes[0], sizes[1])
    if not counts:
        return _dense_object(data, shape, is_vector=False)
    header = Header("coo", shape, np.dtype(complex if is_complex else float), stored=counts[0], base=1)
    named = re.match(rb"\s*(\S+) = spconvert", cursor.peek())
    name = named[1].decode(errors="replace") if named else None
    return StoredObject(header, partial(_scan_matlab, data, header, count_line), name)


def _matlab_sizes(cursor: LineCursor, start: bytes, names: str, count: int) -> list[int]:
    if not cursor.peek().startswith(start):
        return []
    return cursor.sizes(cursor.take(names).removeprefix(start).split(), names, (count,))


def _scan_matlab(data: Passage, header: Header, count_line: int, reading: Reading) -> Iterator[Entries]:
    assert header.shape and header.stored is not None
    shape = header.shape
    declared = header.stored
    interpret = partial(word_entries.coordinates, shape=shape, dtype=header.dtype, base=1)

    def without_corner() -> Iterator[Entries]:
        """A zero in the last position, after the declared entries, only fixes the shape for MATLAB."""
        found = 0
        for part in parse_words(data, _BARE_SYNTAX, interpret, reading.findings):
            entries = part.data.triplets()
            found += entries.nnz
            if found == declared + 1 and [array[-1:].tolist() for array in entries] == corner:
                entries = entries.select(slice(-1))
            yield Entries(entries, part.locate)

    corner = [[shape[0] - 1], [shape[1] - 1], [0]]
    return word_entries.as_declared(without_corner(), declared, count_line, reading.findings)


def _listed_rows(cursor: LineCursor, *, is_symmetric: bool) -> StoredObject:
    data = cursor.until(rb"(?!%s)" % _ROW)
    height = cursor.line - data.first_line
    if not any(b"," in block for block in data.blocks()):
        dtype = "bool"
    else:
        dtype = "complex128" if any(b"i" in block and b"i)" in block for block in data.blocks()) else "float64"
    header = Header("csr", shape=None, dtype=np.dtype(dtype), stored=None)
    if is_symmetric:
        header = header._replace(shape=(height, height), symmetry="symmetric", triangle="upper")
    return StoredObject(header, partial(_scan_rows, data, header, height))


def _scan_rows(data: Passage, header: Header, height: int, reading: Reading) -> Iterator[Entries]:
    findings = reading.findings
    if header.dtype.kind != "b":
        _warn_of_digits(findings)
    most_cols = height if header.shape else limits.DIMENSION
    interpret = partial(_row_entries, height=height, most_cols=most_cols, dtype=header.dtype)
    width = height
    next_row = stored = 0
    for numbers, part in parse_words(data, _ROW_SYNTAX, interpret, findings):
        if (numbers != np.arange(next_row, next_row + len(numbers))).any():
            message = f"the rows from line {data.first_line} on are not numbered 0, 1, 2 and so on"
            raise InputError(message, rule=Rule.INVALID_ENTRY, hint="other output may have got between them")
        next_row += len(numbers)
        rows, cols, values = part.data.triplets()
        width = max(width, int(cols.max(initial=0)) + 1)
        stored += len(values)
        entries = word_entries.triplets_of(rows, cols, values, (height, width))
        if header.shape:  # the blocks on the diagonal are printed whole
            yield Entries(entries.select(rows <= cols), part.locate)
        else:
            yield Entries(entries, part.locate, Extent((height, width), stored))
    if not header.shape:
        findings.note("assumed", f"this form does not record the number of columns, which is taken to be {width:,}")


def _row_entries(lines: Lines, *, height: int, most_cols: int, dtype: DType) -> tuple[Array, Entries]:
    """The rows' numbers, and their entries. A line is `row 4: (0, 2.)  (7, -0.5)`."""
    firsts, _ = lines.filled()
    hint = "a line before it may be missing, or other output may have got between the rows"
    numbers = lines.indices(firsts + 1, "row", base=0, extent=height, hint=hint)
    col_words = np.flatnonzero(lines.letters(slice(None), -1) == ord("("))
    own_rows = np.searchsorted(firsts, col_words, "right") - 1
    row_ends = np.append(firsts[1:], lines.word_count)
    lengths = np.minimum(np.append(col_words[1:], lines.word_count), row_ends[own_rows]) - col_words
    allowed = {"b": [1], "f": [_REAL_WORDS], "c": [_REAL_WORDS, _COMPLEX_WORDS]}[dtype.kind]
    lines.require(col_words, np.isin(lengths, allowed), "the entry in column {} is malformed or cut short")
    in_entries = np.bincount(own_rows, lengths, minlength=len(firsts))
    lines.require(firsts + 1, row_ends - firsts == in_entries + len(["row", "number"]), "row {} holds other text")
    cols = lines.indices(col_words, "column", base=0, extent=most_cols)
    values = np.ones(len(cols), bool) if dtype.kind == "b" else lines.reals(col_words + 1)
    if dtype.kind == "c":
        values = word_entries.complex_values(values, _imaginary_parts(lines, col_words, lengths == _COMPLEX_WORDS))
    entries = word_entries.triplets_of(numbers[own_rows], cols, values, (height, most_cols))
    return numbers, Entries(entries, lines.locate(col_words))


def _imaginary_parts(lines: Lines, col_words: Array, has_one: Array) -> Array:
    sign_words = col_words[has_one] + _REAL_WORDS
    signs = lines.letters(sign_words)
    lines.require(sign_words, (signs == PLUS) | (signs == MINUS), "{} stands where + or - is expected")
    parts = np.zeros(len(col_words))
    parts[has_one] = lines.reals(sign_words + 1) * np.where(signs == MINUS, -1, 1)
    return parts


CODEC = Codec(recognise=recognise, objects=objects)
