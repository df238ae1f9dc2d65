"""MAT version 4: five integers, a name, and a table of numbers by columns. A sparse matrix is a table of triplets."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from spio_cli.codecs.beside import FORM, Extra
from spio_cli.codecs.binary.computed_arrays import complex_from_parts, computed_array, section
from spio_cli.codecs.binary.cursor import Cursor
from spio_cli.codecs.formats.mat.variables import Found, dense
from spio_cli.codecs.objects import StoredObject, stored_layout, unreadable
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, Place
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.layouts.coo import Coo

_TYPES = ("f8", "f4", "i4", "i2", "u2", "u1")
_NUMERIC, _TEXT, _SPARSE = range(3)
_BIG_ENDIAN = 1000  # added to a variable's code
_HEADER_BYTES = 20
_NAME_BYTES = 4096


def variables(source: Source) -> Iterator[Found]:
    yield Extra("version 4", FORM)
    cursor = Cursor(source)
    order = "<" if source.read(2, 2) == b"\0\0" else ">"
    while not cursor.at_end():
        code, rows, cols, is_complex, name_bytes = cursor.unpack(f"{order}5i", "a variable's header")
        if order == ">":
            code -= _BIG_ENDIAN
        precision, kind = divmod(code, 10)
        is_known = 0 <= precision < len(_TYPES) and kind <= _SPARSE and is_complex in (0, 1)
        if not is_known or min(rows, cols) < 0 or not 0 < name_bytes < _NAME_BYTES:
            raise cursor.error("this is no header of a version 4 variable", back=_HEADER_BYTES)
        name = cursor.take(name_bytes, "a variable's name").partition(b"\0")[0].decode(errors="replace")
        parts = [cursor.array(order + _TYPES[precision], rows * cols, name) for _ in range(1 + is_complex)]
        if kind == _SPARSE:
            try:
                yield _triplets(name, parts[0], rows, cols)
            except InputError as error:
                yield unreadable(error, name)
        elif kind == _NUMERIC and rows * cols:
            parts = [section(part, 0, len(part), np.float64) for part in parts]
            yield dense(name, (rows, cols), complex_from_parts(*parts) if is_complex else parts[0])
        else:
            yield Extra(name, "string" if kind == _TEXT else "empty array")


def _triplets(name: str, table: Any, height: int, width: int) -> StoredObject:
    """The last row of the table holds the shape."""
    if not height or width not in (3, 4):
        raise InputError(f"the sparse variable {name} must have 3 or 4 columns", rule=Rule.INVALID_HEADER)

    def whole(start: int, stop: int) -> Array:
        numbers = table[start:stop].astype(np.float64)
        is_bad = ~((numbers == np.floor(numbers)) & (np.abs(numbers) < 2**53))
        if is_bad.any():
            place = Place(array=name, position=start + int(is_bad.argmax()))
            raise InputError(f"{numbers[is_bad][0]} is no index", rule=Rule.INVALID_ENTRY, place=place)
        return numbers

    numbers = computed_array(np.int64, 2 * height, whole)
    nnz = height - 1
    shape = (int(numbers[nnz:height][0]), int(numbers[height + nnz :][0]))
    parts = [section(table, column * height, nnz, np.float64) for column in range(2, width)]
    values = complex_from_parts(*parts) if width == 4 else parts[0]
    # The entries go by columns, so it is the transpose that is a sorted COO.
    rows = section(numbers, first=height, size=nnz)
    cols = section(numbers, first=0, size=nnz)
    transpose = Coo(shape=shape[::-1], base=1, rows=rows, cols=cols, values=values)
    return stored_layout(transpose, name=name).transposed()
