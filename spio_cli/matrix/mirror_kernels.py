"""The values of the transpose of a square matrix, where that has the matrix's own positions."""

from spio_cli.matrix.search_kernels import first_at_least
from spio_cli.native.jit import Pointer, kernel


@kernel
def gather_mirrors(
    pointers: Pointer, indices: Pointer, values: Pointer, first: int, last: int, cursors: Pointer, mirrors: Pointer
) -> int:
    """Going down the rows meets each row's mirrors in their own order. Returns 0 as soon as one is missing.

    A row's cursor is 0 until one of its mirrors has been met.
    """
    for row in range(first, last):
        for entry in range(pointers[row], pointers[row + 1]):
            col = indices[entry]
            mirror = cursors[col]
            if not mirror:
                mirror = first_at_least(indices, pointers[col], pointers[col + 1], row)
            if mirror == pointers[col + 1] or indices[mirror] != row:
                return 0
            mirrors[entry] = values[mirror]
            cursors[col] = mirror + 1
    return 1
