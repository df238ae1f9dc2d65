"""Bring a computed matrix into memory, where every layout and codec can work on it."""

from collections.abc import Iterator
from dataclasses import replace

from spio_cli.assembly.assemble import assemble
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.layouts.shared.scanning import Entries, Reading, in_array
from spio_cli.matrix import derive
from spio_cli.matrix.matrix import Matrix


def gathered(matrix: Matrix) -> Matrix:
    """The matrix in memory if it fits, and else as it is."""
    if matrix.in_memory or matrix.nnz > matrix.context.budget.capacity(matrix.entry_bytes):
        return matrix

    def scan(reading: Reading) -> Iterator[Entries]:
        for band in matrix.bands():
            yield Entries(band, in_array("values"))

    header = Header("csr", matrix.shape, matrix.dtype, stored=matrix.nnz)
    held = assemble(StoredObject(header, scan), matrix.context)
    return derive.with_symmetry(replace(held, notes=matrix.notes), matrix.symmetry)
