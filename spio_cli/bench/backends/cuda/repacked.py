"""The algorithms that repack CSR. "packed" reads x where it lies; "staged" keeps part of it in shared memory."""

from dataclasses import replace
from typing import Any, NamedTuple

from spio_cli.bench.backends.cuda.program import C_TYPES, Launch, Program, resident_threads, unroll_for
from spio_cli.bench.backends.gpu import cupy, device_properties
from spio_cli.bench.backends.packing import Units, plan_units
from spio_cli.bench.protocol import Problem, Skip

_WINDOW_ROWS = 2048
_WINDOW_THREADS, _POPULAR_THREADS = 512, 1024
# Of a multiprocessor's shared memory. The rest is its cache, which loads in flight need.
_WINDOW_SHARE, _POPULAR_SHARE = 0.48, 0.84
_POPULAR_UNROLL = 8
_WORTHWHILE_HITS = 0.1


class Repacked(NamedTuple):
    launches: list[Launch]
    nbytes: int
    padding: int


class _Coding(NamedTuple):
    """How columns become codes: `indices - origins`, where the indices count from the matrix's base."""

    table: str
    origins: Any
    indices: Any
    code_type: str
    table_size: int = 0
    popular_columns: Any = None


def repack(problem: Problem) -> Repacked:
    xp, matrix, dtype = cupy(), problem.matrix, problem.alpha.dtype
    longest = max(min(problem.nnz // resident_threads(), 256), 32)
    units = plan_units(xp, matrix, 32, longest, _WINDOW_ROWS)
    count, slots = len(units.offsets) - 1, int(units.offsets[-1])
    coding = _direct(matrix, units) if problem.algorithm == "packed" else _window(matrix, units) or _popular(matrix)
    coding = coding._replace(origins=xp.zeros(count, xp.int64)) if coding.origins is None else coding

    units_a_block, unroll = _WINDOW_ROWS // 32, unroll_for(slots / 32 / count)
    block, blocks, unroll = {
        "NO_TABLE": (256, -(-count // 8), max(unroll, 4) if units.pieces else unroll),
        "WINDOW": (_WINDOW_THREADS, -(-count // units_a_block), unroll),
        "POPULAR": (_POPULAR_THREADS, device_properties()["multiProcessorCount"], _POPULAR_UNROLL),
    }[coding.table]
    program = Program(
        "packed", replace(problem, matrix=replace(matrix, indices=coding.indices)), THREADS=block, UNROLL=unroll,
        TABLE=coding.table, CODE=C_TYPES[coding.code_type], ROW="int" if matrix.shape[0] < 2**31 else "long long",
    )  # fmt: skip
    codes, values = xp.empty(slots, coding.code_type), xp.empty(slots, dtype)
    lanes, source = (units.offsets, units.starts, units.counts), (coding.origins, coding.indices, matrix.values)
    program.kernel("pack", 32 * count, count, units.pieces, *lanes, *source, codes, values)()

    launches, popular, partial_sums = [], None, xp.empty(units.pieces, dtype)
    if coding.popular_columns is not None:
        size, popular = coding.table_size, xp.empty(coding.table_size, dtype)
        launches.append(program.product("gather_popular", size, size, coding.popular_columns, popular))
    sizes = (count, units.pieces, *matrix.shape, units_a_block, coding.table_size)
    arrays = (units.offsets, coding.origins, units.targets, codes, values)
    shared = coding.table_size * dtype.itemsize
    launches.append(
        program.product("packed", block * blocks, *sizes, *arrays, popular, partial_sums, shared_bytes=shared)
    )
    if long := len(units.long_rows):
        launches.append(
            program.product("join_pieces", 8 * long, long, units.long_rows, units.long_pointers, partial_sums)
        )
    return Repacked(launches, sum(array.nbytes for array in arrays if array is not None), slots - problem.nnz)


def _direct(matrix: Any, units: Units) -> _Coding:
    is_near = int((units.highest - units.lowest).max()) < 1 << 16
    code_type = "uint16" if is_near else _wide_type(matrix.shape[1])
    return _Coding("NO_TABLE", units.lowest - matrix.base, matrix.indices, code_type)


def _window(matrix: Any, units: Units) -> _Coding | None:
    if units.pieces or units.sorted_within > _WINDOW_ROWS:
        return None
    xp, count, group = cupy(), len(units.lowest), _WINDOW_ROWS // 32
    filled_lowest = xp.where(xp.diff(units.offsets) > 0, units.lowest, matrix.shape[1] - 1 + matrix.base)
    lowest, highest = (
        xp.pad(bounds, (0, -count % group), "edge").reshape(-1, group) for bounds in (filled_lowest, units.highest)
    )
    origins = lowest.min(1)
    size = max(int((highest.max(1) - origins).max()) + 1, 1)
    if size > _table_capacity(matrix, _WINDOW_SHARE):
        return None
    return _Coding("WINDOW", origins[xp.arange(count) // group] - matrix.base, matrix.indices, "uint16", size)


def _popular(matrix: Any) -> _Coding:
    xp, cols = cupy(), matrix.shape[1]
    uses = xp.bincount(matrix.indices, minlength=cols + matrix.base)[matrix.base :]
    size = min(_table_capacity(matrix, _POPULAR_SHARE), cols)
    popular = xp.sort(xp.argsort(-uses.astype(xp.int64))[:size])
    if int(uses[popular].sum()) < _WORTHWHILE_HITS * len(matrix.indices):
        raise Skip("no part of x that fits in shared memory is used enough")
    code_type = _wide_type(cols + size + matrix.base)
    codes = xp.arange(size, size + cols + matrix.base, dtype=code_type)
    codes[popular + matrix.base] = xp.arange(size) + matrix.base
    return _Coding("POPULAR", None, codes[matrix.indices], code_type, size, popular)


def _table_capacity(matrix: Any, share: float) -> int:
    return min(int(share * device_properties()["sharedMemPerBlockOptin"]) // matrix.values.itemsize, 1 << 16)


def _wide_type(extent: int) -> str:
    return "int32" if extent < 2**31 else "int64"
