"""The algorithms that repack CSR. "packed" reads x where it lies; "staged" keeps part of it in shared memory."""

from dataclasses import replace
from typing import Any, NamedTuple

from spio_cli.compute.contract import Multiplication, Repacking, Unsuited
from spio_cli.compute.cuda.device import cupy, device_properties
from spio_cli.compute.cuda.forms import MOST_SHARED_CODES, form_constants, total_bytes, wide_type
from spio_cli.compute.cuda.program import C_TYPES, Launches, Program, resident_threads, unroll_for
from spio_cli.compute.narrowing import MOST_CODES, Narrowed, narrowed
from spio_cli.compute.packing import Units, plan_units, prefix_sums
from spio_cli.core.integers import ceil_div

WINDOW_ROWS = 2048
_SORT_WINDOWS = (128, 512, WINDOW_ROWS, 16384)
# The padding that is better than sorting further, as a share of the entries. Narrow values make it cheap.
_DEAR_PADDING = 0.04
_CHEAP_PADDING = 0.15
_THREADS = {"NO_TABLE": 256, "WINDOW": 512, "POPULAR": 1024}
# Of a multiprocessor's shared memory. The rest is its cache, which loads in flight need.
WINDOW_SHARE = 0.48
_POPULAR_SHARE = 0.84
_POPULAR_UNROLL = 8
_WORTHWHILE_HITS = 0.1
_NEAR_CODES = (1 << 16) - 1  # the last is taken by padding


class _Coding(NamedTuple):
    """What packed.cu makes its codes from. The indices count from the matrix's base, and the origins from 0."""

    table: str
    origins: Any
    indices: Any
    table_size: int = 0
    popular_columns: Any = None


class _Packed(NamedTuple):
    code_starts: Any
    near: Any
    far: Any
    values: Any


def repack(task: Multiplication) -> Launches:
    xp = cupy()
    matrix = task.matrix
    dtype = task.dtype
    is_staged = task.algorithm == "staged"
    values = narrowed(xp, matrix.values, MOST_SHARED_CODES if is_staged else MOST_CODES)
    tolerance = _CHEAP_PADDING if values.has_table and not is_staged else _DEAR_PADDING
    windows = (WINDOW_ROWS,) if is_staged else _SORT_WINDOWS
    units = plan_units(xp, matrix, lanes=32, longest=_longest(task), windows=windows, tolerance=tolerance)
    if not is_staged:
        coding = _Coding("NO_TABLE", units.lowest - matrix.base, matrix.indices)
    else:
        coding = _window(matrix, units) or _popular(matrix, units)
    far_type = wide_type(matrix.shape[1] + coding.table_size + matrix.base)
    program = Program(
        "forms packed",
        replace(task, matrix=replace(matrix, indices=coding.indices)),
        THREADS=_THREADS[coding.table],
        UNROLL=_unroll(units, coding),
        TABLE=coding.table,
        FAR=C_TYPES[far_type],
        ROW=C_TYPES[wide_type(matrix.shape[0])],
        **form_constants(values, is_shared=is_staged),
    )
    packed = _pack(program, units, coding, values, far_type)

    launches = []
    popular = None
    if coding.popular_columns is not None:
        size = coding.table_size
        popular = xp.empty(size, dtype)
        launches.append(program.product("gather_popular", size, size, coding.popular_columns, popular))
    count = len(units.lowest)
    units_a_block = WINDOW_ROWS // 32 if coding.table == "WINDOW" else _THREADS[coding.table] // 32
    blocks = device_properties()["multiProcessorCount"] if popular is not None else ceil_div(count, units_a_block)
    sizes = (count, units.pieces, *matrix.shape, units_a_block, coding.table_size)
    columns = (units.offsets, packed.code_starts, coding.origins, units.targets, packed.near, packed.far)
    partial_sums = xp.empty(units.pieces, dtype)
    piece_rows, joined = _whole_pieces(units)
    arguments = (*sizes, *columns, packed.values, values.table, len(values.table), popular, piece_rows, partial_sums)
    threads = _THREADS[coding.table] * blocks
    launches.append(program.product("packed", threads, *arguments, shared_bytes=coding.table_size * dtype.itemsize))
    if len(joined):
        ends = (units.long_pointers[joined], units.long_pointers[joined + 1])
        arguments = (len(joined), units.long_rows[joined], *ends, partial_sums)
        launches.append(program.product("join_pieces", 8 * len(joined), *arguments))
    repacking = Repacking(
        matrix_bytes=total_bytes(*columns, packed.values, values.table),
        padding=int(units.offsets[-1]) - task.nnz,
        narrowed=values.form,
    )
    return Launches(launches, repacking)


def _longest(task: Multiplication) -> int:
    """The longest row that one lane takes. A longer one would still be running when the others are done."""
    fair_share = task.nnz // resident_threads()
    usual = 3 * task.nnz // task.matrix.shape[0]  # such rows are too many to be cut into pieces
    return min(max(fair_share, min(usual, 2 * fair_share), 32), 256)


def _unroll(units: Units, coding: _Coding) -> int:
    if coding.table == "POPULAR":
        return _POPULAR_UNROLL
    unroll = unroll_for(int(units.offsets[-1]) / 32 / len(units.lowest))
    return max(unroll, 4) if units.pieces else unroll


def _whole_pieces(units: Units) -> tuple[Any, Any]:
    """For each piece its row if it is the only one, or else -1; and which long rows have pieces to join."""
    xp = cupy()
    is_whole = units.long_pointers[1:] - units.long_pointers[:-1] == 1
    piece_rows = xp.full(units.pieces, -1, xp.int64)
    piece_rows[units.long_pointers[:-1][is_whole]] = units.long_rows[is_whole]
    return piece_rows, xp.flatnonzero(~is_whole)


def _pack(program: Program, units: Units, coding: _Coding, values: Narrowed, far_type: str) -> _Packed:
    xp = cupy()
    count = len(units.lowest)
    lanes = (count, units.pieces, units.starts, units.counts, coding.origins, coding.indices)
    is_far = xp.full(count, coding.table == "POPULAR")
    if coding.table == "NO_TABLE":
        program.run("find_far", 32 * count, *lanes, is_far)
    far_starts = prefix_sums(xp, xp.diff(units.offsets) * is_far)
    near_starts = units.offsets - far_starts
    packed = _Packed(
        code_starts=xp.where(is_far, ~far_starts[:-1], near_starts[:-1]),
        near=xp.empty(int(near_starts[-1]), xp.uint16),
        far=xp.empty(int(far_starts[-1]), far_type),
        values=xp.empty(0 if values.is_constant else int(units.offsets[-1]), values.stored.dtype),
    )
    outputs = (packed.near, packed.far, packed.values)
    program.run("pack", 32 * count, *lanes, units.offsets, packed.code_starts, values.stored, *outputs)
    return packed


def _window(matrix: Any, units: Units) -> _Coding | None:
    if units.pieces or units.sorted_within > WINDOW_ROWS:
        return None
    xp = cupy()
    count = len(units.lowest)
    group = WINDOW_ROWS // 32
    filled_lowest = xp.where(xp.diff(units.offsets) > 0, units.lowest, matrix.shape[1] - 1 + matrix.base)
    lowest, highest = (
        xp.pad(bounds, (0, -count % group), "edge").reshape(-1, group) for bounds in (filled_lowest, units.highest)
    )
    origins = lowest.min(1)
    size = max(int((highest.max(1) - origins).max()) + 1, 1)
    if size > table_capacity(matrix.values.itemsize, WINDOW_SHARE):
        return None
    return _Coding("WINDOW", origins[xp.arange(count) // group] - matrix.base, matrix.indices, size)


def _popular(matrix: Any, units: Units) -> _Coding:
    xp = cupy()
    cols = matrix.shape[1]
    uses = xp.bincount(matrix.indices, minlength=cols + matrix.base)[matrix.base :]
    size = min(table_capacity(matrix.values.itemsize, _POPULAR_SHARE), cols)
    popular = xp.sort(xp.argsort(-uses.astype(xp.int64))[:size])
    if int(uses[popular].sum()) < _WORTHWHILE_HITS * len(matrix.indices):
        raise Unsuited("no part of x that fits in shared memory is used enough")
    code_type = wide_type(cols + size + matrix.base)
    codes = xp.arange(size, size + cols + matrix.base, dtype=code_type)
    codes[popular + matrix.base] = xp.arange(size) + matrix.base
    return _Coding("POPULAR", xp.zeros_like(units.lowest), codes[matrix.indices], size, popular)


def table_capacity(value_bytes: int, share: float) -> int:
    return min(int(share * device_properties()["sharedMemPerBlockOptin"]) // value_bytes, _NEAR_CODES)
