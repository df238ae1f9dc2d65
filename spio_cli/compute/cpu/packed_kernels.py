"""The units of packing.py, a vector each. A unit's columns are coded in the shortest of three ways."""

from spio_cli.compute.cpu.lane_kernels import (
    ALPHA,
    BETA,
    ZERO,
    add_entries,
    finish,
    gather,
    load,
    load_narrow,
    scaled,
    scratch,
    slots_an_element,
    store,
    total,
    zeros,
)
from spio_cli.compute.cpu.packed_codes import FAR, FETCHES, LANES, RUNS, WINDOW_ROWS
from spio_cli.native.jit import Pointer, Scalar, inlined, kernel, prefetch_for_read, prefetch_for_write

_NEAR_SPAN = 1 << 16
_AHEAD = 256


@kernel
def classify(
    first: int, last: int, pieces: int, starts: Pointer, counts: Pointer, lowest: Pointer, highest: Pointer,
    indices: Pointer, base: int, kinds: Pointer,
) -> None:  # fmt: skip
    for unit in range(first, last):
        lead = unit * LANES
        step = LANES if unit < pieces else 1
        has_runs = True
        for lane in range(1, LANES):
            has_runs &= counts[lead + lane] == counts[lead]
            if not has_runs:
                break
            for k in range(counts[lead]):
                has_runs &= indices[starts[lead + lane] + k * step] == indices[starts[lead] + k * step] + lane
        if has_runs:
            kinds[unit] = RUNS
        elif highest[unit] - lowest[unit] < _NEAR_SPAN:
            kinds[unit] = lowest[unit] - base
        else:
            kinds[unit] = FAR


@kernel
def pack(
    first: int, last: int, pieces: int, starts: Pointer, counts: Pointer, offsets: Pointer, kinds: Pointer,
    code_starts: Pointer, indices: Pointer, values: Pointer, base: int, is_renamed: int, names: Pointer, near: Pointer,
    far: Pointer, packed: Pointer,
) -> None:  # fmt: skip
    """The outputs start as zeros, which serve as padding."""
    for unit in range(first, last):
        kind = kinds[unit]
        step = LANES if unit < pieces else 1
        code = code_starts[unit]
        for lane in range(LANES):
            for k in range(counts[unit * LANES + lane]):
                entry = starts[unit * LANES + lane] + k * step
                slot = k * LANES + lane
                packed[offsets[unit] + slot] = values[entry]
                if kind >= 0:
                    near[code + slot] = indices[entry] - base - kind
                elif kind == FAR:
                    far[code + slot] = names[indices[entry]] if is_renamed else indices[entry] - base
                elif lane == 0:
                    far[code + k] = indices[entry] - base


@kernel
def find_cold_lines(
    units: int, pieces: int, starts: Pointer, counts: Pointer, offsets: Pointer, indices: Pointer, base: int,
    line_shift: int, memory: int, last_uses: Pointer, room: int, lines: Pointer, users: Pointer,
) -> int:  # fmt: skip
    """Lists each line of x that a unit reads and the `memory` slots before it did not. Stops when there is no room."""
    found = 0
    for unit in range(units):
        step = LANES if unit < pieces else 1
        for lane in range(unit * LANES, (unit + 1) * LANES):
            for k in range(counts[lane]):
                line = (indices[starts[lane] + k * step] - base) >> line_shift
                if offsets[unit] - last_uses[line] >= memory:
                    if found == room:
                        return found
                    lines[found] = line
                    users[found] = unit
                    found += 1
                last_uses[line] = offsets[unit]
    return found


@inlined
def _values(values: Pointer, slot: int, table: Pointer) -> Scalar:
    prefetch_for_read(values, slot // slots_an_element(values) + _AHEAD)
    return load_narrow(values, slot, table)


@inlined
def _finish_sorted(y: Pointer, targets: Pointer, top: int, results: Pointer, alpha: Scalar, beta: Scalar) -> None:
    """A lane with no row has the target -1. Usually one test serves all lanes, which matters for short rows."""
    signs = 0
    for lane in range(LANES):
        signs |= targets[top + lane]
    if signs >= 0 and beta == 0:
        for lane in range(LANES):
            y[targets[top + lane]] = scaled(alpha, results[lane])
    else:
        for lane in range(LANES):
            if targets[top + lane] >= 0:
                finish(y, targets[top + lane], results[lane], alpha, beta)


@kernel
def multiply(
    first: int, last: int, near_at: int, far_at: int, pieces: int, rows: int, offsets: Pointer, kinds: Pointer,
    near: Pointer, far: Pointer, values: Pointer, table: Pointer, is_sorted: int, targets: Pointer, has_fetches: int,
    fetches: Pointer, partial_sums: Pointer, x: Pointer, far_x: Pointer, y: Pointer, scalars: Pointer,
) -> None:  # fmt: skip
    alpha = scalars[ALPHA]
    beta = scalars[BETA]
    results = scratch(y, LANES)
    slot = offsets[first]
    for unit in range(first, last):
        kind = kinds[unit]
        stop = offsets[unit + 1]
        sums = zeros(y)
        if has_fetches:
            for k in range(FETCHES):
                prefetch_for_read(x, fetches[FETCHES * unit + k])
        if kind == RUNS:
            while slot < stop:
                sums = add_entries(sums, _values(values, slot, table), load(x, far[far_at]))
                slot += LANES
                far_at += 1
        elif kind == FAR:
            while slot < stop:
                prefetch_for_read(far, far_at + _AHEAD)
                sums = add_entries(sums, _values(values, slot, table), gather(far_x, 0, far, far_at))
                slot += LANES
                far_at += LANES
        else:
            while slot < stop:
                prefetch_for_read(near, near_at + _AHEAD)
                sums = add_entries(sums, _values(values, slot, table), gather(x, kind, near, near_at))
                slot += LANES
                near_at += LANES
        top = (unit - pieces) * LANES
        if top < 0:
            partial_sums[unit] = total(sums)
            continue
        store(results, 0, sums)
        if is_sorted:
            prefetch_for_write(y, top + 2 * WINDOW_ROWS)
            prefetch_for_read(targets, top + _AHEAD)
            _finish_sorted(y, targets, top, results, alpha, beta)
        elif top + LANES > rows:
            for lane in range(rows - top):
                finish(y, top + lane, results[lane], alpha, beta)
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
        result = scalars[ZERO]
        for piece in range(pointers[own], pointers[own + 1]):
            result += partial_sums[piece]
        finish(y, rows[own], result, scalars[ALPHA], scalars[BETA])
