"""The form `::ascii_matlab`, which is a script with all seventeen digits."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from spio_cli.codecs.formats.petsc_text import bare_rows
from spio_cli.codecs.formats.petsc_text.printing import SIZE_LINE, START
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.text.lines import word_entries
from spio_cli.codecs.text.lines.entry_lines import Form, read_entries
from spio_cli.codecs.text.lines.line_cursor import LineCursor, Passage
from spio_cli.layouts.shared.scanning import Entries, Reading
from spio_cli.matrix.band import Shape, Triplets

_OPENING = rb"[^=\n]*= \["
_COMPLEX_FIELDS = 4  # row, column, real and imaginary part


def read_object(cursor: LineCursor, *, is_vector: bool) -> StoredObject | None:
    sizes = _sizes(cursor, SIZE_LINE, "the rows and the columns", 2)
    count_line = cursor.line
    counts = _sizes(cursor, b"% Nonzeros = ", "the number of entries", 1)
    cursor.until(_OPENING + b"|" + START)
    if not re.match(_OPENING, cursor.peek()):
        return None
    cursor.take("the entries")
    is_complex = len(cursor.peek().split()) == _COMPLEX_FIELDS
    data = cursor.until(rb"[ \t]*\]", holding=b"]")
    height = cursor.line - data.first_line
    cursor.take("the line ]; that ends the entries")
    if is_vector or not sizes:
        return bare_rows.dense_object(data, (height, 1), is_vector=True)
    shape = (sizes[0], sizes[1])
    if not counts:
        return bare_rows.dense_object(data, shape, is_vector=False)
    header = Header("coo", shape, np.dtype(complex if is_complex else float), stored=counts[0], base=1)
    named = re.match(rb"\s*(\S+) = spconvert", cursor.peek())
    name = named[1].decode(errors="replace") if named else None
    return StoredObject(header, partial(_scan, data, header, count_line), name)


def _sizes(cursor: LineCursor, start: bytes, names: str, count: int) -> list[int]:
    if not cursor.peek().lstrip().startswith(start):
        return []
    return cursor.sizes(cursor.take(names).lstrip().removeprefix(start).split(), names, (count,))


def _scan(data: Passage, header: Header, count_line: int, reading: Reading) -> Iterator[Entries]:
    assert header.shape and header.stored is not None
    shape = header.shape
    declared = header.stored
    form = Form.of(bare_rows.SYNTAX, shape=shape, dtype=header.dtype, base=1)

    def without_corner() -> Iterator[Entries]:
        """A zero in the last position, after the declared entries, only fixes the shape for MATLAB."""
        found = 0
        for part in read_entries(data, form, reading.findings):
            entries = part.data.triplets()
            found += entries.nnz
            if found == declared + 1 and entries.nnz and _ends_in_corner_zero(entries, shape):
                entries = entries.select(slice(-1))
            yield Entries(entries, part.locate)

    return word_entries.as_declared(without_corner(), declared, count_line, reading.findings)


def _ends_in_corner_zero(entries: Triplets, shape: Shape) -> bool:
    return (entries.rows[-1] + 1, entries.cols[-1] + 1) == shape and bool(entries.values[-1] == 0)
