"""Products with the transpose. Each thread adds its share into sums of its own, and `collect` joins them."""

from spio_cli.bench.backends.cpu.vector_kernels import finish
from spio_cli.native.jit import Pointer, kernel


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
    start: int, stop: int, rows: Pointer, cols: Pointer, values: Pointer, base: int, x: Pointer, sums: Pointer
) -> None:
    for entry in range(start, stop):
        sums[cols[entry] - base] += values[entry] * x[rows[entry] - base]


@kernel
def ell(
    first: int, last: int, width: int, pitch: int, indices: Pointer, values: Pointer, base: int, x: Pointer,
    sums: Pointer,
) -> None:  # fmt: skip
    for top in range(first, last, 512):
        for column in range(0, width * pitch, pitch):
            for row in range(top, min(top + 512, last)):
                if indices[column + row] >= 0:
                    sums[indices[column + row] - base] += values[column + row] * x[row]


@kernel
def hell(
    first: int, last: int, hack_size: int, offsets: Pointer, lengths: Pointer, is_reordered: int, order: Pointer,
    indices: Pointer, values: Pointer, base: int, x: Pointer, sums: Pointer,
) -> None:  # fmt: skip
    for row in range(first, last):
        start, factor = offsets[row // hack_size] + row % hack_size, x[order[row] if is_reordered else row]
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
            start, col = block * height * width, (indices[block] - base) * width
            for j in range(width):
                part = sums[col + j]
                for i in range(height):
                    part += values[start + i * down + j * across] * x[block_row * height + i]
                sums[col + j] = part


@kernel
def collect(first: int, last: int, shares: int, size: int, sums: Pointer, y: Pointer, scalars: Pointer) -> None:
    """Leaves the sums at zero for the next product."""
    alpha, beta, zero = scalars[0], scalars[1], scalars[2]
    for row in range(first, last):
        result = zero
        for at in range(row, shares * size, size):
            result += sums[at]
            sums[at] = zero
        finish(y, row, result, alpha, beta)
