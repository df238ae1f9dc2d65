"""MAT version 5: tagged elements, nested for structs and cells, and perhaps deflated at the top level."""

import io
import math
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from spio_cli.codecs.binary.computed_arrays import complex_from_parts, section
from spio_cli.codecs.binary.cursor import Cursor
from spio_cli.codecs.formats.mat.variables import dense, sparse
from spio_cli.codecs.objects import StoredObject
from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place
from spio_cli.files import compression
from spio_cli.files.arrays import file_array
from spio_cli.files.sources import Source, StreamSource
from spio_cli.files.windows import window
from spio_cli.layouts.shared.reading import require_size

HEADER_BYTES = 128
# The types of elements.
INT8, UINT8, INT32, UINT32, DOUBLE, MATRIX, COMPRESSED = 1, 2, 5, 6, 9, 14, 15
_NUMBERS = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8", 16: "u1"}
# The classes of variables, and the flags beside them.
CELL, STRUCT, SPARSE, DENSE_DOUBLE = 1, 2, 5, 6
_DENSE = dict(enumerate(("f8", "f4", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"), DENSE_DOUBLE))
COMPLEX, LOGICAL = 0x800, 0x200

_DEEPEST = 8


class _Element(NamedTuple):
    kind: int
    start: int  # of its data
    size: int


def variables(source: Source) -> Iterator[StoredObject]:
    order = {b"\0\1IM": "<", b"\1\0MI": ">"}.get(source.read(HEADER_BYTES - 4, 4))
    if order is None:
        raise InputError("the version in the header is unknown", rule="invalid_header", place=Place(byte=124))
    file = _Elements(source, order, HEADER_BYTES, limits.INT64_MAX)
    while not file.at_end():
        element = file.next("a variable")
        holder, element = _inflated(file, element) if element.kind == COMPRESSED else (file, element)
        yield from _matrices(holder, element, None, 0)


class _Elements(Cursor):
    """Steps through the elements between two offsets."""

    def __init__(self, source: Source, order: str, start: int, end: int) -> None:
        super().__init__(source, start)
        self.order, self.end = order, end

    def next(self, what: str) -> _Element:
        start = self.offset
        kind, size = self.unpack(f"{self.order}2I", what)
        is_small = kind >> 16  # the size then shares a word with the type, and the data fills the other
        element = _Element(kind & 0xFFFF, start + 4, kind >> 16) if is_small else _Element(kind, start + 8, size)
        if element.start + element.size > (min(start + 8, self.end) if is_small else self.end):
            raise self.error(f"{what} reaches beyond the variable that holds it", back=8)
        self.source.require(element.start, element.size, what)
        self.offset += 0 if is_small else size if kind == COMPRESSED else size + -size % 8
        return element

    def numbers(self, what: str, dtype: str | None = None) -> Any:
        """The next element as an array, of `dtype` if its own tag is not to be trusted."""
        element = self.next(what)
        if element.kind not in _NUMBERS:
            raise InputError(
                f"type {element.kind} cannot hold {what}", rule="invalid_header", place=Place(byte=element.start)
            )
        stored = np.dtype(self.order + (dtype or _NUMBERS[element.kind]))
        return file_array(self.source, element.start, stored, element.size // stored.itemsize, what)

    def sizes(self, what: str, least: int) -> list[int]:
        array = self.numbers(what)
        if array.dtype.kind == "f" or not least <= len(array) <= 64 or array[:].min() < 0:
            raise self.error(f"{what} cannot be right", back=8)
        return array[:].tolist()

    def text(self, what: str) -> bytes:
        return self.numbers(what, "u1")[: limits.LINE_BYTES].tobytes()


def _inflated(file: _Elements, packed: _Element) -> tuple[_Elements, _Element]:
    from isal import igzip_lib

    zlib = compression.Compression("zlib", (), b"", lambda: igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_ZLIB), object)

    def reopen(last_use: bool) -> BinaryIO:
        stream = window(file.source.read_into, packed.start, packed.size, "a variable")
        return io.BufferedReader(compression.Decompressed(stream, zlib))

    source = StreamSource(file.source.name, file.source.budget, None, reopen)
    holder = _Elements(source, file.order, 0, limits.INT64_MAX)
    element = holder.next("a compressed variable")
    source.bytes_after(holder.offset)  # reaching the end checks the checksum
    return holder, element


def _matrices(holder: _Elements, element: _Element, name: str | None, depth: int) -> Iterator[StoredObject]:
    """The matrices in one variable. A field or a cell has no name of its own, and is given one."""
    if element.kind != MATRIX:
        message = f"an element of type {element.kind} stands where a variable should"
        raise InputError(message, rule="invalid_header", place=Place(byte=element.start))
    if not element.size or depth > _DEEPEST:
        return
    parts = _Elements(holder.source, holder.order, element.start, element.start + element.size)
    flags = parts.sizes("a variable's flags", 2)[0]
    kind = flags & 0xFF
    if kind not in (CELL, STRUCT, SPARSE, *_DENSE):
        return
    sides, own_name = parts.sizes("a variable's shape", 2), parts.text("a variable's name")
    name, count = name or own_name[:256].decode(errors="replace"), math.prod(sides)
    if kind == CELL:
        for position in range(count):
            yield from _matrices(parts, parts.next(f"a cell of {name}"), f"{name}{{{position + 1}}}", depth + 1)
    elif kind == STRUCT:
        width, text = max(parts.sizes("the width of field names", 1)[0], 1), parts.text("the field names")
        for position in range(count if text else 0):
            owner = name if count == 1 else f"{name}({position + 1})"
            for at in range(0, len(text), width):
                field = text[at : at + width].partition(b"\0")[0][:256].decode(errors="replace")
                yield from _matrices(parts, parts.next(f"a field of {name}"), f"{owner}.{field}", depth + 1)
    elif kind == SPARSE and len(sides) == 2:
        indices, pointers = parts.numbers(f"the row indices of {name}"), parts.numbers(f"the pointers of {name}")
        values = _logical(parts, name, pointers) if flags & LOGICAL else _values(parts, name, "f8", flags)
        yield sparse(name, (sides[0], sides[1]), pointers, indices, values)
    elif len(sides) == 2 and name:  # the nameless one holds MATLAB's own objects
        yield dense(name, (sides[0], sides[1]), _values(parts, name, _DENSE[kind], flags))


def _values(parts: _Elements, name: str, dtype: str, flags: int) -> Any:
    """MATLAB stores numbers in the narrowest type that holds them, whatever their class."""
    stored = [parts.numbers(f"the values of {name}") for _ in range(2 if flags & COMPLEX else 1)]
    require_size(f"the imaginary part of {name}", stored[-1], len(stored[0]))
    arrays = [section(array, 0, len(array), dtype) for array in stored]
    return complex_from_parts(*arrays) if flags & COMPLEX else arrays[0]


def _logical(parts: _Elements, name: str, pointers: Any) -> Any:
    """Some versions tag the values as doubles, and give each a byte."""
    start = parts.offset
    values = parts.numbers(f"the values of {name}")
    if len(pointers) and len(values) < pointers[len(pointers) - 1 :][0]:
        parts.offset = start
        values = parts.numbers(f"the values of {name}", "u1")
    return section(values, 0, len(values), bool)
