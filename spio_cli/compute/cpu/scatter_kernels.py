"""Products with the transpose. Each thread adds its share into sums of its own, and `collect` joins them."""

from spio_cli.compute.cpu.lane_kernels import ALPHA, BETA, ZERO, finish
from spio_cli.native.jit import Pointer, kernel

_TILE = 512  # rows whose part of x stays in cache


@kernel
def csr(
    first: int, last: int, pointers: Pointer, indices: Pointer, values: Pointer, base: int, x: Pointer, sums: Pointer
) -> None:
    for row in range(first, last):
        factor = x[row]
        for entry in range(pointers[row] - base, pointers[row + 1] - base):
            sums[indices[entry] - base] += values[entry] * factor


@kernel
def coo(
    first: int, last: int, rows: Pointer, cols: Pointer, values: Pointer, base: int, x: Pointer, sums: Pointer
) -> None:
    for entry in range(first, last):
        sums[cols[entry] - base] += values[entry] * x[rows[entry] - base]


@kernel
def ell(
    first: int, last: int, width: int, pitch: int, indices: Pointer, values: Pointer, base: int, x: Pointer,
    sums: Pointer,
) -> None:  # fmt: skip
    for top in range(first, last, _TILE):
        for column in range(0, width * pitch, pitch):
            for row in range(top, min(top + _TILE, last)):
                if indices[column + row] >= 0:
                    sums[indices[column + row] - base] += values[column + row] * x[row]


@kernel
def hell(
    first: int, last: int, hack_size: int, offsets: Pointer, lengths: Pointer, is_reordered: int, order: Pointer,
    indices: Pointer, values: Pointer, base: int, x: Pointer, sums: Pointer,
) -> None:  # fmt: skip
    for row in range(first, last):
        start = offsets[row // hack_size] + row % hack_size
        factor = x[order[row] if is_reordered else row]
        for slot in range(start, start + lengths[row] * hack_size, hack_size):
            sums[indices[slot] - base] += values[slot] * factor


@kernel
def bsr(
    first: int, last: int, height: int, width: int, by_rows: int, pointers: Pointer, indices: Pointer, values: Pointer,
    base: int, x: Pointer, sums: Pointer,
) -> None:  # fmt: skip
    down, across = (width, 1) if by_rows else (1, height)
    for block_row in range(first, last):
        for block in range(pointers[block_row] - base, pointers[block_row + 1] - base):
            start = block * height * width
            col = (indices[block] - base) * width
            for j in range(width):
                part = sums[col + j]
                for i in range(height):
                    part += values[start + i * down + j * across] * x[block_row * height + i]
                sums[col + j] = part


@kernel
def collect(first: int, last: int, shares: int, size: int, sums: Pointer, y: Pointer, scalars: Pointer) -> None:
    """Leaves the sums at zero for the next product."""
    alpha = scalars[ALPHA]
    beta = scalars[BETA]
    zero = scalars[ZERO]
    for row in range(first, last):
        result = zero
        for at in range(row, shares * size, size):
            result += sums[at]
            sums[at] = zero
        finish(y, row, result, alpha, beta)
