"""The default form of a sparse matrix, in which a line is `row 4: (0, 2.)  (7, -0.5)`."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.formats.petsc_text.printing import SAVE_BINARY, SPELLINGS, START, warn_of_digits
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.text.lines import word_entries
from spio_cli.codecs.text.lines.entry_lines import complex_values
from spio_cli.codecs.text.lines.line_cursor import LineCursor, Passage
from spio_cli.codecs.text.lines.parsing import parse_words
from spio_cli.codecs.text.lines.words import Lines, Syntax
from spio_cli.codecs.text.numbers.characters import MINUS, PLUS
from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.core import limits
from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import InputError, Place
from spio_cli.core.rules import Rule
from spio_cli.layouts.shared.scanning import Entries, Extent, Reading
from spio_cli.layouts.shared.validation import require_shape
from spio_cli.matrix.band import Shape

_SYNTAX = Syntax(gaps=b"(,):", spellings=SPELLINGS)
_ROW = rb"[ \t]*row [0-9]"
_CUT_ROW = rb"[ \t]*(?:r|ro|row ?)\Z"
_DESCRIPTION = rb"[ \t]*rows=(\d{1,18}), cols=(\d{1,18})"
_TOTAL = rb"[ \t]*total: nonzeros=(\d{1,18})"
_CUT = "this row is cut short"
_CUT_HINT = f"fetch or write the log again; {SAVE_BINARY}"
_LEADING_WORDS = 2  # row 4:
_REAL_WORDS = 2  # (0, 1.)
_COMPLEX_WORDS = 5  # (0, 1. + 2. i)


class Described(NamedTuple):
    """What `::ascii_info` and -ksp_view print of a matrix."""

    shape: Shape
    entries: int | None


def described_in(cursor: LineCursor) -> set[Described]:
    found = set()
    while not cursor.at_end():
        cursor.until(_DESCRIPTION, holding=b"=")
        if sides := re.match(_DESCRIPTION, cursor.peek()):
            cursor.data_lines(1)
            cursor.until(b"|".join([_TOTAL, _DESCRIPTION, START]))
            total = re.match(_TOTAL, cursor.peek())
            found.add(Described((int(sides[1]), int(sides[2])), int(total[1]) if total else None))
    return found


def read_object(
    cursor: LineCursor, told_shape: Shape | None, described: set[Described], *, is_symmetric: bool
) -> StoredObject | None:
    cursor.until(_ROW + b"|" + START)
    if not re.match(_ROW, cursor.peek()):
        return None
    data = cursor.until(rb"(?!%s)" % _ROW)
    height = cursor.line - data.first_line
    _require_last_row(cursor, height)
    if told_shape and told_shape[0] != height:
        message = f"--input-shape gives {told_shape[0]:,} rows, and this matrix has {height:,}"
        raise InputError(message, rule=Rule.COUNT_MISMATCH, place=Place(line=data.first_line))
    shape = told_shape or (None if is_symmetric else _described_shape(data, height, described))
    header = Header("csr", shape=shape, dtype=_dtype_of(data), stored=None)
    if is_symmetric:
        header = header._replace(shape=(height, height), symmetry="symmetric", triangle="upper")
    return StoredObject(header, partial(_scan, data, header, height))


def _described_shape(data: Passage, height: int, described: set[Described]) -> Shape | None:
    """A log describes other matrices too, so only the same numbers of rows and of entries show that it is this one."""
    as_high = [each for each in described if each.shape[0] == height]
    if all(each.shape == (height, height) for each in as_high):
        return None
    entries = data.count(b"(")
    shapes = {each.shape for each in as_high if each.entries == entries}
    if len(shapes) == 1:
        require_shape(min(shapes))
        return min(shapes)
    possible = shapes or {(height, height), *(each.shape for each in as_high)}
    choices = [Alternative({"input_shape": shape}) for shape in sorted(possible)]
    message = f"the log describes a matrix of {height:,} rows that is not square, and it may be this one"
    raise UndecidedError(message, choices, line=data.first_line)


def _require_whole_rows(lines: Lines) -> None:
    """The tokenizer takes brackets and colons for gaps, so it would read `(1, 3.2` as an entry."""
    text = lines.text[lines.chunk.start : lines.chunk.end]
    opened, closed, colons = (np.count_nonzero(text == letter) for letter in b"():")
    if opened == closed and colons >= np.count_nonzero(lines.lengths):
        return
    for number, line in enumerate(text.tobytes().split(b"\n")):
        if line.strip() and (line.count(b"(") != line.count(b")") or b":" not in line):
            raise lines.fault(lines.pointers[number], _CUT, rule=Rule.TRUNCATED, hint=_CUT_HINT)


def _require_last_row(cursor: LineCursor, height: int) -> None:
    """Nothing records the number of rows, so other output among them would end the matrix unnoticed."""
    place = Place(line=cursor.line)
    if re.match(_CUT_ROW, cursor.peek()):
        raise InputError(_CUT, rule=Rule.TRUNCATED, place=place, hint=_CUT_HINT)
    next_row = rb"[ \t]*row %d:" % height
    cursor.until(next_row + b"|" + START)
    if re.match(next_row, cursor.peek()):
        message = f"other output interrupts the matrix, which goes on at line {cursor.line}"
        raise InputError(message, rule=Rule.INVALID_ENTRY, place=place, hint=f"remove the lines between; {SAVE_BINARY}")


def _dtype_of(data: Passage) -> DType:
    if not any(b"," in block for block in data.blocks()):
        return np.dtype(bool)
    is_complex = any(b"i" in block and b"i)" in block for block in data.blocks())  # one letter is quicker to look for
    return np.dtype(np.complex128 if is_complex else np.float64)


def _scan(data: Passage, header: Header, height: int, reading: Reading) -> Iterator[Entries]:
    findings = reading.findings
    if header.dtype.kind != "b":
        warn_of_digits(findings)
    most_cols = header.shape[1] if header.shape else limits.DIMENSION
    interpret = partial(_row_entries, height=height, most_cols=most_cols, dtype=header.dtype)
    width = header.shape[1] if header.shape else height
    next_row = stored = 0
    for numbers, part in parse_words(data, _SYNTAX, interpret, findings):
        if (numbers != np.arange(next_row, next_row + len(numbers))).any():
            message = f"the rows from line {data.first_line} on are not numbered 0, 1, 2 and so on"
            raise InputError(message, rule=Rule.INVALID_ENTRY, hint="other output may have got between them")
        next_row += len(numbers)
        rows, cols, values = part.data.triplets()
        width = max(width, int(cols.max(initial=0)) + 1)
        stored += len(values)
        entries = word_entries.triplets_of(rows, cols, values, (height, width))
        if header.symmetry == "symmetric":  # the blocks on the diagonal are printed whole
            yield Entries(entries.select(rows <= cols), part.locate)
        else:
            yield Entries(entries, part.locate, Extent((height, width), stored))
    if not header.shape:
        message = f"this form does not record the number of columns, which is taken to be {width:,}"
        findings.detail("assumed", f"{message}; --input-shape {height}xN gives another")


def _row_entries(lines: Lines, *, height: int, most_cols: int, dtype: DType) -> tuple[Array, Entries]:
    """The rows' numbers, and their entries."""
    _require_whole_rows(lines)
    firsts, _ = lines.filled()
    hint = "a line before it may be missing, or other output may have got between the rows"
    numbers = lines.indices(firsts + 1, "row", base=0, extent=height, hint=hint)
    col_words = np.flatnonzero(lines.letters(slice(None), -1) == ord("("))
    pointers = np.append(firsts, lines.word_count)
    own_rows = word_entries.rows_of_words(col_words, pointers)
    row_ends = pointers[1:]
    lengths = np.minimum(np.append(col_words[1:], lines.word_count), row_ends[own_rows]) - col_words
    allowed = {"b": [1], "f": [_REAL_WORDS], "c": [_REAL_WORDS, _COMPLEX_WORDS]}[dtype.kind]
    lines.require(col_words, np.isin(lengths, allowed), "the entry in column {} is malformed or cut short")
    in_entries = np.bincount(own_rows, lengths, minlength=len(firsts))
    lines.require(firsts + 1, row_ends - firsts == in_entries + _LEADING_WORDS, "row {} holds other text")
    cols = lines.indices(col_words, "column", base=0, extent=most_cols)
    values = np.ones(len(cols), bool) if dtype.kind == "b" else lines.reals(col_words + 1)
    if dtype.kind == "c":
        values = complex_values(values, _imaginary_parts(lines, col_words, lengths == _COMPLEX_WORDS))
    entries = word_entries.triplets_of(numbers[own_rows], cols, values, (height, most_cols))
    return numbers, Entries(entries, lines.locate(col_words))


def _imaginary_parts(lines: Lines, col_words: Array, has_one: Array) -> Array:
    sign_words = col_words[has_one] + _REAL_WORDS
    signs = lines.letters(sign_words)
    lines.require(sign_words, (signs == PLUS) | (signs == MINUS), "{} stands where + or - is expected")
    parts = np.zeros(len(col_words))
    parts[has_one] = lines.reals(sign_words + 1) * np.where(signs == MINUS, -1, 1)
    return parts
