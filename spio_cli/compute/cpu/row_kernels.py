"""Products that go row by row: CSR, COO and BSR. `scalars` holds alpha, beta and zero in the values' type.

A share of CSR or COO is a range of entries. It writes the rows that end in it, and carries out the start of the next.
"""

from typing import Any

from spio_cli.compute.cpu.lane_kernels import (
    ALPHA,
    BETA,
    LANES,
    ZERO,
    finish,
    gather,
    is_entry,
    load,
    multiply_add,
    scaled,
    scratch,
    total,
    zeros,
)
from spio_cli.native.jit import Pointer, Scalar, inlined, kernel, prefetch_for_read, rarely, reordering_kernel

_AHEAD = 256


@inlined
def _row_sum(indices: Pointer, values: Pointer, start: int, stop: int, base: int, x: Pointer, result: Scalar) -> Scalar:
    if stop - start >= LANES:
        sums = zeros(values)
        while stop - start >= LANES:
            prefetch_for_read(values, start + _AHEAD)
            prefetch_for_read(indices, start + _AHEAD)
            sums = multiply_add(sums, load(values, start), gather(x, -base, indices, start))
            start += LANES
        result = total(sums)
    while start < stop:
        result += values[start] * x[indices[start] - base]
        start += 1
    return result


@kernel
def csr(
    first: int, last: int, start: int, stop: int, carry: Pointer, pointers: Pointer, indices: Pointer, values: Pointer,
    base: int, x: Pointer, y: Pointer, scalars: Pointer,
) -> None:  # fmt: skip
    alpha = scalars[ALPHA]
    beta = scalars[BETA]
    zero = scalars[ZERO]
    for row in range(first, last):
        end = pointers[row + 1] - base
        prefetch_for_read(values, end + _AHEAD)
        finish(y, row, _row_sum(indices, values, start, end, base, x, zero), alpha, beta)
        start = end
    carry[0] = scaled(alpha, _row_sum(indices, values, start, stop, base, x, zero))


@kernel
def coo(
    first: int, last: int, start: int, stop: int, carry: Pointer, rows: Pointer, cols: Pointer, values: Pointer,
    base: int, x: Pointer, y: Pointer, scalars: Pointer,
) -> None:  # fmt: skip
    alpha = scalars[ALPHA]
    beta = scalars[BETA]
    zero = scalars[ZERO]
    row = first
    carry[0] = zero
    while start < stop:
        own = rows[start]
        result = zero
        while start < stop and rows[start] == own:
            result += values[start] * x[cols[start] - base]
            start += 1
        while row < own - base and beta != 1:
            finish(y, row, zero, zero, beta)
            row += 1
        row = own - base
        if row == last:
            carry[0] = scaled(alpha, result)
        else:
            finish(y, row, result, alpha, beta)
            row += 1
    while row < last and beta != 1:
        finish(y, row, zero, zero, beta)
        row += 1


@kernel
def add_carries(count: int, rows: Pointer, carries: Pointer, y: Pointer) -> None:
    for share in range(count):
        y[rows[share]] += carries[share]


def __getattr__(name: str) -> Any:
    """`bsr_3_2_row` is the kernel for blocks of 3 × 2 stored by rows: with constant sizes its loops unroll."""
    if not name.startswith("bsr_"):
        raise AttributeError(name)
    _, block_rows, block_cols, order = name.split("_")
    height = int(block_rows)
    width = int(block_cols)
    down, across = (width, 1) if order == "row" else (1, height)

    def bsr(
        first: int, last: int, pointers: Pointer, indices: Pointer, values: Pointer, base: int, x: Pointer, y: Pointer,
        scalars: Pointer,
    ) -> None:  # fmt: skip
        alpha = scalars[ALPHA]
        beta = scalars[BETA]
        zero = scalars[ZERO]
        sums = scratch(values, height)
        for block_row in range(first, last):
            for i in range(height):
                sums[i] = zero
            block = pointers[block_row] - base
            stop = pointers[block_row + 1] - base
            while block < stop:
                start = block * height * width
                col = (indices[block] - base) * width
                for line in range(0, height * width, LANES):
                    prefetch_for_read(values, start + line + _AHEAD)
                for i in range(height):
                    part = values[start + i * down] * x[col]
                    for j in range(1, width):
                        part += values[start + i * down + j * across] * x[col + j]
                    sums[i] += part
                block += 1
            for i in range(height):
                result = sums[i]
                if rarely(result != result):  # the zeros that fill a block may have met an infinity
                    result = zero
                    for block in range(pointers[block_row] - base, stop):
                        for j in range(width):
                            slot = block * height * width + i * down + j * across
                            if is_entry(values, slot):
                                result += values[slot] * x[(indices[block] - base) * width + j]
                finish(y, block_row * height + i, result, alpha, beta)

    bsr.__qualname__ = name
    return reordering_kernel(bsr)


@reordering_kernel
def sddmm(
    first: int, last: int, pointers: Pointer, indices: Pointer, base: int, columns: int, right: Pointer, x: Pointer,
    y: Pointer, scalars: Pointer,
) -> None:  # fmt: skip
    for row in range(first, last):
        for entry in range(pointers[row] - base, pointers[row + 1] - base):
            result = scalars[ZERO]
            other = (indices[entry] - base) * columns
            for k in range(columns):
                result += x[row * columns + k] * right[other + k]
            finish(y, entry, result, scalars[ALPHA], scalars[BETA])


@kernel
def read_all(data: Pointer, start: int, stop: int, result: Pointer) -> None:
    """Four streams at once, as a product has, since one alone does not keep the memory busy."""
    quarter = (stop - start) // (4 * LANES) * LANES
    sums = zeros(data)
    for at in range(start, start + quarter, LANES):
        for stream in range(4):
            prefetch_for_read(data, at + stream * quarter + _AHEAD)
        sums = multiply_add(sums, load(data, at), load(data, at + quarter))
        sums = multiply_add(sums, load(data, at + 2 * quarter), load(data, at + 3 * quarter))
    result[0] = total(sums)
