"""A file of three sizes and then the three arrays of a CSR matrix, with no magic."""

import struct
from typing import NamedTuple

import numpy as np

from spio_cli.codecs.binary.cursor import Cursor
from spio_cli.codecs.objects import StoredObject, stored_layout
from spio_cli.core.arrays import DType
from spio_cli.core.findings import Findings
from spio_cli.files.sources import Source
from spio_cli.layouts.csr import Csr

_INDEX = np.dtype("<i4")


class BareCsr(NamedTuple):
    sizes: struct.Struct  # the rows, the columns and the entries
    pointer: DType
    value: DType

    def has_its_length(self, source: Source) -> bool:
        rows, _, nnz = self.sizes.unpack(source.read(0, self.sizes.size))
        size = self.sizes.size + (rows + 1) * self.pointer.itemsize + nnz * (_INDEX.itemsize + self.value.itemsize)
        return source.size_up_to(size + 1) == size

    def objects(self, source: Source, findings: Findings) -> list[StoredObject]:
        cursor = Cursor(source)
        rows, cols, nnz = cursor.unpack(self.sizes.format, "the header")
        pointers = cursor.array(self.pointer, rows + 1, "the row pointers")
        indices = cursor.array(_INDEX, nnz, "the column indices")
        values = cursor.array(self.value, nnz, "the values")
        cursor.expect_end(findings)
        return [stored_layout(Csr(shape=(rows, cols), pointers=pointers, indices=indices, values=values))]
