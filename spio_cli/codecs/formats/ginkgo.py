"""Ginkgo's binary form: a header of 32 bytes, and then a row, a column and a value for each entry."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from spio_cli.codecs.binary import half_floats
from spio_cli.codecs.binary.cursor import Cursor
from spio_cli.codecs.contract import Codec
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.core.arrays import Array
from spio_cli.core.findings import Findings
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.scanning import Entries, Reading, in_array, stretches
from spio_cli.layouts.shared.validation import checked_indices, require_shape
from spio_cli.matrix.band import Triplets

_MAGIC = b"GINKGO"
_INDICES = {b"I": "<i4", b"L": "<i8"}


class _ValueType(NamedTuple):
    stored: str  # of one number
    read: str
    widen: Callable[[Array], Array] | None = None


_VALUES = {
    b"S": _ValueType("<f4", "float32"),
    b"D": _ValueType("<f8", "float64"),
    b"C": _ValueType("<f4", "complex64"),
    b"Z": _ValueType("<f8", "complex128"),
    b"H": _ValueType("<u2", "float32", half_floats.from_float16),
    b"B": _ValueType("<u2", "float32", half_floats.from_bfloat16),
    b"X": _ValueType("<u2", "complex64", half_floats.from_float16),
    b"Y": _ValueType("<u2", "complex64", half_floats.from_bfloat16),
}
_ENTRIES_AT_ONCE = 1 << 18


def objects(source: Source, findings: Findings) -> list[StoredObject]:
    cursor = Cursor(source, len(_MAGIC))
    value_letter, index_letter = cursor.unpack("<cc", "the header")
    if value_letter not in _VALUES or index_letter not in _INDICES:
        letters = (value_letter + index_letter).decode(errors="replace")
        raise cursor.error(f"the letters {letters!r} name no value type and index type of Ginkgo's", back=2)
    rows, cols, count = cursor.unpack("<3Q", "the header")
    require_shape((rows, cols))
    value_type = _VALUES[value_letter]
    dtype = np.dtype(value_type.read)
    index = np.dtype(_INDICES[index_letter])
    record = np.dtype([("row", index), ("col", index), ("value", value_type.stored, (2 if dtype.kind == "c" else 1,))])
    records = cursor.array(record, count, "the entries")
    cursor.expect_end(findings)
    header = Header("coo", (rows, cols), dtype, stored=count, index_type=index.name)
    return [StoredObject(header, partial(_scan, records, header, value_type))]


def _scan(records: Any, header: Header, value_type: _ValueType, reading: Reading) -> Iterator[Entries]:
    shape = header.shape
    assert shape
    for start, stop in stretches(len(records), min(reading.limit, _ENTRIES_AT_ONCE)):
        part = records[start:stop]
        locate = in_array("entries", start)
        rows = checked_indices(part["row"], 0, shape[0], shape, reading.findings, locate)
        cols = checked_indices(part["col"], 0, shape[1], shape, reading.findings, locate)
        numbers: Array = part["value"].flatten()
        if value_type.widen:
            numbers = value_type.widen(numbers)
        yield Entries(Triplets(rows, cols, numbers.view(header.dtype)), locate)


CODEC = Codec(objects=objects)
