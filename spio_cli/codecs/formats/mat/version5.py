"""MAT version 5: tagged elements, nested for structs and cells, and perhaps deflated at the top level."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from spio_cli.codecs.beside import FORM, Extra
from spio_cli.codecs.binary.computed_arrays import complex_from_parts, section
from spio_cli.codecs.binary.cursor import Cursor
from spio_cli.codecs.formats.mat.variables import Found, Original, dense, sparse, without_settings
from spio_cli.codecs.objects import StoredObject, unreadable
from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place
from spio_cli.core.integers import round_up
from spio_cli.core.rules import Rule
from spio_cli.files import compression
from spio_cli.files.arrays import file_array
from spio_cli.files.sources import Source, StreamSource
from spio_cli.files.windows import window
from spio_cli.layouts.shared.validation import require_size

HEADER_BYTES = 128
VERSION_AT = 124  # the last four bytes of the header give the version and the byte order
TAG_BYTES = 8
ALIGNMENT = 8

# The types of elements.
INT8 = 1
UINT8 = 2
INT32 = 5
UINT32 = 6
MATRIX = 14
COMPRESSED = 15
NUMBERS = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8", 16: "u1"}

# The classes of variables, and the flags beside them.
CELL = 1
STRUCT = 2
SPARSE = 5
DENSE_DOUBLE = 6
DENSE = dict(enumerate(("f8", "f4", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"), DENSE_DOUBLE))
_OPAQUE = 17
_KINDS = {CELL: "cell array", STRUCT: "struct", 3: "object", 4: "string", 16: "function handle", _OPAQUE: "object"}
_CLASS_BITS = 0xFF
LOGICAL = 0x200
COMPLEX = 0x800

_DEEPEST = 8
_MOST_SIZES = 64
_NAME_BYTES = 256


class _Element(NamedTuple):
    kind: int
    start: int  # of its data
    size: int


def variables(source: Source, *, with_settings: bool = False) -> Iterator[Found]:
    order = {b"\0\1IM": "<", b"\1\0MI": ">"}.get(source.read(VERSION_AT, 4))
    if order is None:
        raise InputError("the version in the header is unknown", rule=Rule.INVALID_HEADER, place=Place(byte=VERSION_AT))
    file = _Elements(source, order, start=HEADER_BYTES, end=limits.INT64_MAX)
    if order == ">":
        yield Extra("big-endian numbers", FORM)
    while not file.at_end():
        holder = file
        start = file.offset
        element = file.next("a variable")
        size = element.start + element.size - start
        try:
            if element.kind == COMPRESSED:
                holder, element = _inflated(file, element)
            # All of a struct or none of it: the fields before a fault may depend on those after it.
            inside = _matrices(holder, element, name=None, depth=0)
            matrices = list(islice(inside, limits.OBJECTS)) if with_settings else without_settings(inside)
            if not element.size:
                continue
            name, kind = _name_and_class(holder, element)
        except InputError as error:
            yield unreadable(error)
            continue
        is_matrix = bool(matrices) and kind not in (CELL, STRUCT)
        members = () if is_matrix else tuple(matrix.name for matrix in matrices)
        # The header points at the nameless variable, which holds the contents of MATLAB's own objects.
        original = Original(name, source, start, size, members) if name and order == "<" else None
        yield from (replace(matrix, original=original) for matrix in matrices)
        if not is_matrix:
            yield Extra(name or "the data of MATLAB's objects", _KINDS.get(kind, "array"), original=original)


class _Elements(Cursor):
    """Steps through the elements between two offsets."""

    def __init__(self, source: Source, order: str, start: int, end: int) -> None:
        super().__init__(source, start)
        self.order = order
        self.end = end

    def next(self, what: str) -> _Element:
        start = self.offset
        kind, size = self.unpack(f"{self.order}2I", what)
        if small_size := kind >> 16:  # the size then shares a word with the type, and the data fills the other
            element = _Element(kind=kind & 0xFFFF, start=start + 4, size=small_size)
            end = min(start + TAG_BYTES, self.end)
            step = 0
        else:
            element = _Element(kind=kind, start=start + TAG_BYTES, size=size)
            end = self.end
            step = size if kind == COMPRESSED else round_up(size, ALIGNMENT)
        if element.start + element.size > end:
            raise self.error(f"{what} reaches beyond the variable that holds it", back=TAG_BYTES)
        self.source.require(element.start, element.size, what)
        self.offset += step
        return element

    def numbers(self, what: str, dtype: str | None = None) -> Any:
        """The next element as an array, of `dtype` if its own tag is not to be trusted."""
        element = self.next(what)
        if element.kind not in NUMBERS:
            message = f"type {element.kind} cannot hold {what}"
            raise InputError(message, rule=Rule.INVALID_HEADER, place=Place(byte=element.start))
        stored = np.dtype(self.order + (dtype or NUMBERS[element.kind]))
        return file_array(self.source, element.start, stored, element.size // stored.itemsize, what)

    def sizes(self, what: str, least: int) -> list[int]:
        array = self.numbers(what)
        if array.dtype.kind == "f" or not least <= len(array) <= _MOST_SIZES or array[:].min() < 0:
            raise self.error(f"{what} cannot be right", back=TAG_BYTES)
        return array[:].tolist()

    def text(self, what: str) -> bytes:
        return self.numbers(what, "u1")[: limits.LINE_BYTES].tobytes()


def _inflated(file: _Elements, packed: _Element) -> tuple[_Elements, _Element]:
    def reopen(last_use: bool) -> BinaryIO:
        return compression.inflated(window(file.source.read_into, packed.start, packed.size, "a variable"))

    source = StreamSource(file.source.name, file.source.context, None, reopen)
    holder = _Elements(source, file.order, start=0, end=limits.INT64_MAX)
    element = holder.next("a compressed variable")
    source.bytes_after(holder.offset)  # reaching the end checks the checksum
    return holder, element


def _name_and_class(holder: _Elements, element: _Element) -> tuple[str, int]:
    parts = _Elements(holder.source, holder.order, element.start, element.start + element.size)
    kind = parts.sizes("a variable's flags", least=2)[0] & _CLASS_BITS
    if kind != _OPAQUE:
        parts.next("a variable's shape")
    return parts.text("a variable's name")[:_NAME_BYTES].decode(errors="replace"), kind


def _matrices(holder: _Elements, element: _Element, name: str | None, depth: int) -> Iterator[StoredObject]:
    """The matrices in one variable. A field or a cell has no name of its own, and is given one."""
    if element.kind != MATRIX:
        message = f"an element of type {element.kind} stands where a variable should"
        raise InputError(message, rule=Rule.INVALID_HEADER, place=Place(byte=element.start))
    if not element.size or depth > _DEEPEST:
        return
    parts = _Elements(holder.source, holder.order, element.start, element.start + element.size)
    flags = parts.sizes("a variable's flags", least=2)[0]
    kind = flags & _CLASS_BITS
    if kind not in (CELL, STRUCT, SPARSE, *DENSE):
        return
    sides = parts.sizes("a variable's shape", least=2)
    own_name = parts.text("a variable's name")
    name = name or own_name[:_NAME_BYTES].decode(errors="replace")
    count = math.prod(sides)
    if kind == CELL:
        for position in range(count):
            yield from _matrices(parts, parts.next(f"a cell of {name}"), f"{name}{{{position + 1}}}", depth + 1)
    elif kind == STRUCT:
        width = max(parts.sizes("the width of field names", least=1)[0], 1)
        text = parts.text("the field names")
        if not text:
            return
        for position in range(count):
            owner = name if count == 1 else f"{name}({position + 1})"
            for at in range(0, len(text), width):
                field = text[at : at + width].partition(b"\0")[0][:_NAME_BYTES].decode(errors="replace")
                yield from _matrices(parts, parts.next(f"a field of {name}"), f"{owner}.{field}", depth + 1)
    elif len(sides) == 2 and (name or kind == SPARSE):  # the nameless dense one holds MATLAB's own objects
        try:
            yield _matrix(parts, name, (sides[0], sides[1]), flags)
        except InputError as error:
            yield unreadable(error, name)


def _matrix(parts: _Elements, name: str, shape: tuple[int, int], flags: int) -> StoredObject:
    kind = flags & _CLASS_BITS
    if kind != SPARSE:
        stored = dense(name, shape, _values(parts, name, DENSE[kind], flags))
        return stored.with_header(own_dtype=np.dtype(bool)) if flags & LOGICAL else stored
    indices = parts.numbers(f"the row indices of {name}")
    pointers = parts.numbers(f"the pointers of {name}")
    values = _logical(parts, name, pointers) if flags & LOGICAL else _values(parts, name, "f8", flags)
    return sparse(name, shape, pointers, indices, values)


def _values(parts: _Elements, name: str, dtype: str, flags: int) -> Any:
    """MATLAB stores numbers in the narrowest type that holds them, whatever their class."""
    real = parts.numbers(f"the values of {name}")
    real = section(real, 0, len(real), dtype)
    if not flags & COMPLEX:
        return real
    imaginary = parts.numbers(f"the values of {name}")
    require_size(f"the imaginary part of {name}", imaginary, len(real))
    return complex_from_parts(real, section(imaginary, 0, len(imaginary), dtype))


def _logical(parts: _Elements, name: str, pointers: Any) -> Any:
    """Some versions tag the values as doubles, and give each a byte."""
    start = parts.offset
    values = parts.numbers(f"the values of {name}")
    if len(pointers) and len(values) < pointers[len(pointers) - 1 :][0]:
        parts.offset = start
        values = parts.numbers(f"the values of {name}", "u1")
    return section(values, 0, len(values), bool)
