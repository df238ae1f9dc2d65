"""The `.csr` files of the big-ann benchmarks: three int64 sizes, int64 pointers, int32 columns and float32 values."""

import struct

import numpy as np

from spio_cli.codecs.binary.cursor import Cursor
from spio_cli.codecs.contract import Codec
from spio_cli.codecs.objects import StoredObject, stored_layout
from spio_cli.core.findings import Findings
from spio_cli.files.sources import Source
from spio_cli.layouts.csr import Csr

_SIZES = struct.Struct("<3q")
_POINTER = np.dtype("<i8")
_INDEX = np.dtype("<i4")
_VALUE = np.dtype("<f4")


def recognise(source: Source) -> bool:
    """There is no magic, so the length must bear the sizes out."""
    rows, _, nnz = _SIZES.unpack(source.read(0, _SIZES.size))
    size = _SIZES.size + (rows + 1) * _POINTER.itemsize + nnz * (_INDEX.itemsize + _VALUE.itemsize)
    return rows > 0 and source.size_up_to(size + 1) == size


def objects(source: Source, findings: Findings) -> list[StoredObject]:
    cursor = Cursor(source)
    rows, cols, nnz = cursor.unpack(_SIZES.format, "the header")
    pointers = cursor.array(_POINTER, rows + 1, "the row pointers")
    indices = cursor.array(_INDEX, nnz, "the column indices")
    values = cursor.array(_VALUE, nnz, "the values")
    cursor.expect_end(findings)
    return [stored_layout(Csr(shape=(rows, cols), pointers=pointers, indices=indices, values=values))]


CODEC = Codec(recognise=recognise, objects=objects)
