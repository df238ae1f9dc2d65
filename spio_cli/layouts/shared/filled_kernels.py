"""Kernels for the layouts that fill with zeros. Each scatters sorted CSR rows into an array of zeros."""

from spio_cli.matrix.search_kernels import first_at_least
from spio_cli.native.jit import Pointer, inlined, kernel


@kernel
def fill_dense(
    pointers: Pointer, indices: Pointer, values: Pointer, first: int, last: int, row_step: int, col_step: int,
    out: Pointer,
) -> None:  # fmt: skip
    for row in range(first, last):
        for entry in range(pointers[row], pointers[row + 1]):
            out[row * row_step + indices[entry] * col_step] = values[entry]


@kernel
def mark_diagonals(
    row_ids: Pointer, pointers: Pointer, indices: Pointer, first: int, last: int, lowest: int, marks: Pointer
) -> None:
    for row in range(first, last):
        for entry in range(pointers[row], pointers[row + 1]):
            diagonal = indices[entry] - row_ids[row] - lowest
            if not marks[diagonal]:  # a read keeps the threads from fighting over the cache line
                marks[diagonal] = 1


@kernel
def fill_diagonals(
    pointers: Pointer, indices: Pointer, values: Pointer, first: int, last: int, rows: int, offsets: Pointer,
    count: int, out: Pointer,
) -> None:  # fmt: skip
    for row in range(first, last):
        diagonal = 0
        for entry in range(pointers[row], pointers[row + 1]):
            offset = indices[entry] - row
            if offsets[diagonal] != offset:
                diagonal = first_at_least(offsets, diagonal, count, offset)
            out[diagonal * rows + row] = values[entry]
            diagonal += 1


@inlined
def _next_block(pointers: Pointer, indices: Pointer, top: int, height: int, cursors: Pointer) -> int:
    """The smallest column that the rows of a block row have left, or -1."""
    smallest = -1
    for lane in range(height):
        if cursors[lane] < pointers[top + lane + 1] and (smallest < 0 or indices[cursors[lane]] < smallest):
            smallest = indices[cursors[lane]]
    return smallest


@kernel
def count_blocks(
    pointers: Pointer, indices: Pointer, rows: int, first: int, last: int, block_rows: int, block_cols: int,
    cursors: Pointer, counts: Pointer,
) -> None:  # fmt: skip
    for block_row in range(first, last):
        top = block_row * block_rows
        height = min(block_rows, rows - top)
        for lane in range(height):
            cursors[lane] = pointers[top + lane]
        count = 0
        while True:
            column = _next_block(pointers, indices, top, height, cursors)
            if column < 0:
                break
            right = column - column % block_cols + block_cols
            for lane in range(height):
                entry = cursors[lane]
                while entry < pointers[top + lane + 1] and indices[entry] < right:
                    entry += 1
                cursors[lane] = entry
            count += 1
        counts[block_row] = count


@kernel
def fill_blocks(
    pointers: Pointer, indices: Pointer, values: Pointer, rows: int, first: int, last: int, block_rows: int,
    block_cols: int, cursors: Pointer, starts: Pointer, step: int, row_step: int, col_step: int, base: int,
    out_indices: Pointer, out_values: Pointer,
) -> None:  # fmt: skip
    """Block k of a block row is number `starts[block_row] + k * step`."""
    for block_row in range(first, last):
        top = block_row * block_rows
        height = min(block_rows, rows - top)
        for lane in range(height):
            cursors[lane] = pointers[top + lane]
        block = starts[block_row]
        while True:
            column = _next_block(pointers, indices, top, height, cursors)
            if column < 0:
                break
            out_indices[block] = column // block_cols + base
            left = column // block_cols * block_cols
            for lane in range(height):
                entry = cursors[lane]
                origin = block * block_rows * block_cols + lane * row_step
                while entry < pointers[top + lane + 1] and indices[entry] < left + block_cols:
                    out_values[origin + (indices[entry] - left) * col_step] = values[entry]
                    entry += 1
                cursors[lane] = entry
            block += step
