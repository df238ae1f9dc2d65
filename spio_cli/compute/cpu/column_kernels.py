"""Products over layouts that store neighbouring rows side by side: ELL, HELL, sliced ELL and DIA."""

from spio_cli.compute.cpu.lane_kernels import (
    ALPHA,
    BETA,
    LANES,
    ZERO,
    add_entries,
    finish,
    gather_padded,
    is_entry,
    load,
    scratch,
    store,
    zeros,
)
from spio_cli.native.jit import Pointer, kernel, prefetch_for_read

# Rows go a tile at a time, and its slots a few at a time: the sums stay in cache, and the streams stay few and long.
_TILE = 1024
_STREAMS = 6
_AHEAD = 96
_HACK = 32
_COLUMNS_AHEAD = 8


@kernel
def ell(
    first: int, last: int, width: int, pitch: int, indices: Pointer, values: Pointer, base: int, x: Pointer, y: Pointer,
    scalars: Pointer,
) -> None:  # fmt: skip
    alpha = scalars[ALPHA]
    beta = scalars[BETA]
    zero = scalars[ZERO]
    sums = scratch(values, _TILE)
    for top in range(first, last, _TILE):
        height = min(_TILE, last - top)
        whole = height - height % LANES
        for i in range(height):
            sums[i] = zero
        for group in range(0, width, _STREAMS):
            for i in range(0, whole, LANES):
                part = load(sums, i)
                for k in range(group, min(group + _STREAMS, width)):
                    slot = k * pitch + top + i
                    prefetch_for_read(values, slot + _AHEAD)
                    prefetch_for_read(indices, slot + _AHEAD)
                    part = add_entries(part, load(values, slot), gather_padded(x, -base, indices, slot))
                store(sums, i, part)
        for i in range(whole, height):
            for slot in range(top + i, width * pitch, pitch):
                if indices[slot] >= 0:
                    sums[i] += values[slot] * x[indices[slot] - base]
        for i in range(height):
            finish(y, top + i, sums[i], alpha, beta)


@kernel
def hell(
    first: int, last: int, hack_size: int, offsets: Pointer, lengths: Pointer, is_reordered: int, order: Pointer,
    indices: Pointer, values: Pointer, base: int, x: Pointer, y: Pointer, scalars: Pointer,
) -> None:  # fmt: skip
    """`first` is a multiple of 32."""
    alpha = scalars[ALPHA]
    beta = scalars[BETA]
    sums = scratch(values, _HACK)
    for top in range(first, last, _HACK):
        height = min(_HACK, last - top)
        width = 0
        for i in range(height):
            width = max(width, lengths[top + i])
        for i in range(0, _HACK, LANES):
            store(sums, i, zeros(values))
        start = offsets[top // hack_size] + top % hack_size
        for column in range(start, start + width * hack_size, hack_size):
            for i in range(0, _HACK, LANES):
                prefetch_for_read(values, column + i + _COLUMNS_AHEAD * hack_size)
                prefetch_for_read(indices, column + i + _COLUMNS_AHEAD * hack_size)
                factors = gather_padded(x, -base, indices, column + i)
                store(sums, i, add_entries(load(sums, i), load(values, column + i), factors))
        for i in range(height):
            finish(y, order[top + i] if is_reordered else top + i, sums[i], alpha, beta)


@kernel
def sell(
    first: int, last: int, rows: int, height: int, offsets: Pointer, indices: Pointer, values: Pointer, base: int,
    x: Pointer, y: Pointer, scalars: Pointer,
) -> None:  # fmt: skip
    """A share is a range of slices. Each is walked up to 32 rows at a time, so that its slots are read in order."""
    alpha = scalars[ALPHA]
    beta = scalars[BETA]
    sums = scratch(values, _HACK)
    for own in range(first, last):
        stop = offsets[own + 1] - base
        for top in range(0, min(height, rows - own * height), _HACK):
            count = min(_HACK, height - top)
            whole = count - count % LANES
            for i in range(0, _HACK, LANES):
                store(sums, i, zeros(values))
            for column in range(offsets[own] - base + top, stop, height):
                for i in range(0, whole, LANES):
                    prefetch_for_read(values, column + i + _COLUMNS_AHEAD * height)
                    prefetch_for_read(indices, column + i + _COLUMNS_AHEAD * height)
                    factors = gather_padded(x, -base, indices, column + i)
                    store(sums, i, add_entries(load(sums, i), load(values, column + i), factors))
                for i in range(whole, count):
                    if indices[column + i] >= 0:
                        sums[i] += values[column + i] * x[indices[column + i] - base]
            first_row = own * height + top
            for i in range(min(count, rows - first_row)):
                finish(y, first_row + i, sums[i], alpha, beta)


@kernel
def dia(
    first: int, last: int, rows: int, cols: int, count: int, offsets: Pointer, transposed: int, values: Pointer,
    x: Pointer, y: Pointer, scalars: Pointer,
) -> None:  # fmt: skip
    """If `transposed`, then `rows`, `cols` and `offsets` are the transpose's, and values are found by column."""
    alpha = scalars[ALPHA]
    beta = scalars[BETA]
    zero = scalars[ZERO]
    sums = scratch(values, _TILE)
    pitch = cols if transposed else rows
    for top in range(first, last, _TILE):
        height = min(_TILE, last - top)
        for i in range(height):
            sums[i] = zero
        for group in range(0, count, _STREAMS):
            end = min(group + _STREAMS, count)
            low = min(offsets[group], offsets[end - 1])
            high = max(offsets[group], offsets[end - 1])
            is_inside = top + low >= 0 and top + height + high <= cols
            whole = height - height % LANES if is_inside else 0
            for i in range(0, whole, LANES):
                part = load(sums, i)
                for k in range(group, end):
                    slot = k * pitch + top + i + transposed * offsets[k]
                    prefetch_for_read(values, slot + _AHEAD)
                    part = add_entries(part, load(values, slot), load(x, top + i + offsets[k]))
                store(sums, i, part)
            for k in range(group, end):
                col = top + offsets[k]
                slot = k * pitch + top + transposed * offsets[k]
                for i in range(max(whole, -col), min(height, cols - col)):
                    if is_entry(values, slot + i):
                        sums[i] += values[slot + i] * x[col + i]
        for i in range(height):
            finish(y, top + i, sums[i], alpha, beta)
