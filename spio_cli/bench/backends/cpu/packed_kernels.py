"""The units of packing.py, a vector each. A unit's columns are coded in the shortest of three ways."""

from spio_cli.bench.backends.cpu.vector_kernels import (
    LANES,
    finish,
    gather,
    load,
    multiply_add,
    prefetch,
    scratch,
    store,
    total,
    zeros,
)
from spio_cli.native.jit import Pointer, kernel

# A kind is the unit's least column, from which 16-bit offsets count, or one of these:
_RUNS = -1  # at each step the lanes read neighbouring columns, so only the first is kept
_FAR = -2  # whole indices
_AHEAD = 256


@kernel
def classify(
    first: int, last: int, pieces: int, starts: Pointer, counts: Pointer, lowest: Pointer, highest: Pointer,
    indices: Pointer, base: int, kinds: Pointer,
) -> None:  # fmt: skip
    for unit in range(first, last):
        lead, step, has_runs = unit * LANES, LANES if unit < pieces else 1, True
        for lane in range(1, LANES):
            has_runs = has_runs and counts[lead + lane] == counts[lead]
            for k in range(counts[lead] if has_runs else 0):
                has_runs &= indices[starts[lead + lane] + k * step] == indices[starts[lead] + k * step] + lane
        kinds[unit] = _RUNS if has_runs else lowest[unit] - base if highest[unit] - lowest[unit] < 65536 else _FAR


@kernel
def pack(
    first: int, last: int, pieces: int, starts: Pointer, counts: Pointer, offsets: Pointer, kinds: Pointer,
    code_starts: Pointer, indices: Pointer, values: Pointer, base: int, is_renamed: int, names: Pointer, near: Pointer,
    far: Pointer, packed: Pointer,
) -> None:  # fmt: skip
    """The outputs start as zeros, which serve as padding."""
    for unit in range(first, last):
        kind, step, code = kinds[unit], LANES if unit < pieces else 1, code_starts[unit]
        for lane in range(LANES):
            for k in range(counts[unit * LANES + lane]):
                entry, slot = starts[unit * LANES + lane] + k * step, k * LANES + lane
                packed[offsets[unit] + slot] = values[entry]
                if kind >= 0:
                    near[code + slot] = indices[entry] - base - kind
                elif kind == _FAR:
                    far[code + slot] = names[indices[entry]] if is_renamed else indices[entry] - base
                elif lane == 0:
                    far[code + k] = indices[entry] - base


@kernel
def multiply(
    first: int, last: int, near_at: int, far_at: int, pieces: int, rows: int, offsets: Pointer, kinds: Pointer,
    near: Pointer, far: Pointer, values: Pointer, is_sorted: int, targets: Pointer, partial_sums: Pointer, x: Pointer,
    far_x: Pointer, y: Pointer, scalars: Pointer,
) -> None:  # fmt: skip
    alpha, beta, results = scalars[0], scalars[1], scratch(values, LANES)
    slot = offsets[first]
    for unit in range(first, last):
        kind, stop, sums = kinds[unit], offsets[unit + 1], zeros(values)
        if kind == _RUNS:
            while slot < stop:
                prefetch(values, slot + _AHEAD)
                sums = multiply_add(sums, load(values, slot), load(x, far[far_at]))
                slot, far_at = slot + LANES, far_at + 1
        elif kind == _FAR:
            while slot < stop:
                prefetch(values, slot + _AHEAD)
                prefetch(far, far_at + _AHEAD)
                sums = multiply_add(sums, load(values, slot), gather(far_x, 0, far, far_at))
                slot, far_at = slot + LANES, far_at + LANES
        else:
            while slot < stop:
                prefetch(values, slot + _AHEAD)
                prefetch(near, near_at + _AHEAD)
                sums = multiply_add(sums, load(values, slot), gather(x, kind, near, near_at))
                slot, near_at = slot + LANES, near_at + LANES
        top = (unit - pieces) * LANES
        if top < 0:
            partial_sums[unit] = total(sums)
            continue
        store(results, 0, sums)
        if is_sorted or top + LANES > rows:
            for lane in range(LANES):
                row = targets[top + lane] if is_sorted else top + lane
                if 0 <= row < rows:
                    finish(y, row, results[lane], alpha, beta)
        else:
            for lane in range(LANES):
                finish(y, top + lane, results[lane], alpha, beta)


@kernel
def gather_columns(first: int, last: int, columns: Pointer, x: Pointer, far_x: Pointer) -> None:
    for name in range(first, last):
        far_x[name] = x[columns[name]]


@kernel
def join_pieces(
    count: int, rows: Pointer, pointers: Pointer, partial_sums: Pointer, y: Pointer, scalars: Pointer
) -> None:
    for own in range(count):
        result = scalars[2]
        for piece in range(pointers[own], pointers[own + 1]):
            result += partial_sums[piece]
        finish(y, rows[own], result, scalars[0], scalars[1])
