"""Vectors and dense matrices, which PETSc prints as lines of nothing but numbers."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.formats.petsc_text.printing import SAVE_BINARY, SPELLINGS, START, warn_of_digits
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.text.lines import word_entries
from spio_cli.codecs.text.lines.line_cursor import LineCursor, Passage
from spio_cli.codecs.text.lines.words import Syntax
from spio_cli.core.errors import InputError, Place
from spio_cli.core.rules import Rule
from spio_cli.layouts.shared.scanning import Entries, Reading
from spio_cli.matrix.band import Shape

SYNTAX = Syntax(comments=b"P", spellings=SPELLINGS)  # lines such as "Process [0]" divide a vector

_LINE_END = rb"[ \t\r]*(?:\n|\Z)"
_NUMBER = rb"-?(?:[0-9][0-9.e+-]*|inf\.?|nan\.?)"
_NEXT_NUMBER = rb"[ \t]+(?:[-+0-9]|inf|nan)"
_PROCESS = rb"Process \["
_DATA_LINE = rb"[ \t]*(?:%s(?:%s|%s)|%s)" % (_NUMBER, _NEXT_NUMBER, _LINE_END, _PROCESS)
_FIRST_OF_MATRIX = re.compile(rb"[ \t]*-?(?:[0-9]\.[0-9]+e|inf|nan)")
# Unlike a count that the program may print later, a value has a point.
_STRAY_LINE = rb"[ \t]*(?:-?[0-9]+\.[0-9e+-]*(?:%s|%s)|%s)" % (_NEXT_NUMBER, _LINE_END, _PROCESS)


def starts_matrix(line: bytes) -> bool:
    return bool(_FIRST_OF_MATRIX.match(line))


def read_object(cursor: LineCursor, *, is_vector: bool, is_exact: bool) -> StoredObject | Extra | None:
    width = 1 if is_vector else len(cursor.peek().split())
    data = cursor.until(rb"(?!%s)" % _DATA_LINE)
    height = cursor.line - data.first_line - data.count(b"Process")
    if data.count(b"i") > data.count(b"inf"):
        return Extra(f"line {data.first_line}", "complex array")
    if not height:
        return Extra(f"line {cursor.line}", "numbered values") if cursor.peek().lstrip()[:1].isdigit() else None
    _refuse_strays(cursor)
    stored = dense_object(data, (height, width), is_vector=is_vector)

    def scan_and_warn(reading: Reading) -> Iterator[Entries]:
        warn_of_digits(reading.findings)
        return stored.scan(reading)

    return stored if is_exact else replace(stored, scan=scan_and_warn)


def dense_object(data: Passage, shape: Shape, *, is_vector: bool) -> StoredObject:
    dtype = np.dtype(np.float64)
    header = Header("dense", shape, dtype, stored=shape[0] * shape[1], is_vector=is_vector)
    scan = partial(
        word_entries.scan_dense, data, syntax=SYNTAX, shape=shape, dtype=dtype, order="row", on_a_line=shape[1]
    )
    return StoredObject(header, scan)


def _refuse_strays(cursor: LineCursor) -> None:
    """Nothing records the length, so other output among the values would end the array unnoticed."""
    end = cursor.line
    cursor.until(_STRAY_LINE + b"|" + START)
    if re.match(_STRAY_LINE, cursor.peek()):
        message = f"other output interrupts an array, and line {cursor.line} looks like more of it"
        hint = f"remove the lines between, or those numbers if they are no part of it; {SAVE_BINARY}"
        raise InputError(message, rule=Rule.INVALID_ENTRY, place=Place(line=end), hint=hint)
