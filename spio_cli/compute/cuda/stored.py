"""The launches that multiply each layout as it is stored."""

from typing import Any

from spio_cli.compute.contract import Multiplication
from spio_cli.compute.cuda.device import cupy, device_properties
from spio_cli.compute.cuda.program import Launch, Program, resident_threads, unroll_for
from spio_cli.core.integers import ceil_div

_TILE_STEPS = 8
_COO_RUN = 4  # the entries of one thread: RUN in coo.cu
_LARGEST_BLOCK = 1024
_SHARED_SHARE = 0.84  # the rest is the cache, which loads in flight need
_FEWEST_SLOTS = 32  # that are worth a thread of their own


def csr(task: Multiplication) -> list[Launch]:
    if task.algorithm == "adaptive":
        return _adaptive(task)
    return _compressed(task, task.matrix.shape, scatters=task.transpose)


def csc(task: Multiplication) -> list[Launch]:
    """Its arrays are those of the transpose's CSR."""
    return _compressed(task, task.matrix.shape[::-1], scatters=not task.transpose)


def _compressed(task: Multiplication, shape: tuple[int, int], *, scatters: bool) -> list[Launch]:
    matrix = task.matrix
    rows, cols = shape
    arrays = (matrix.pointers, matrix.indices, matrix.values)
    mean = task.nnz / rows
    lanes = _lanes(mean / 4)
    constants = {"LANES": lanes, "UNROLL": unroll_for(mean / lanes + 0.49)}
    y_bytes = cols * matrix.values.itemsize
    if scatters and y_bytes <= _SHARED_SHARE * device_properties()["sharedMemPerBlockOptin"]:
        program = Program("scatter", task, THREADS=_LARGEST_BLOCK, **constants)
        threads = min(rows * lanes, _LARGEST_BLOCK * device_properties()["multiProcessorCount"])
        return [program.scale(), program.product("scatter_shared", threads, rows, cols, *arrays, shared_bytes=y_bytes)]
    program = Program("csr", task, **constants)
    if scatters:
        return [program.scale(), program.product("scatter", rows * lanes, rows, *arrays)]
    return [program.product("stream", rows * lanes, rows, *arrays)]


def _adaptive(task: Multiplication) -> list[Launch]:
    matrix = task.matrix
    rows = matrix.shape[0]
    arrays = (matrix.pointers, matrix.indices, matrix.values)
    xp = cupy()
    size = 32 * _TILE_STEPS
    tiles = ceil_div(rows + task.nnz, size)
    # Entries and row ends form one sequence. A tile's first row is the number of ends before the tile.
    ends = matrix.pointers[1:] + xp.arange(-matrix.base, rows - matrix.base)
    tile_rows = xp.searchsorted(ends, xp.arange(tiles + 1) * size)
    carries = xp.empty(tiles, matrix.values.dtype)
    program = Program("csr", task, LANES=1, UNROLL=_TILE_STEPS, THREADS=128)
    return [
        program.product("adaptive", 32 * tiles, tiles, rows, tile_rows, *arrays, carries),
        program.product("add_carries", tiles, tiles, rows, tile_rows, carries),
    ]


def coo(task: Multiplication) -> list[Launch]:
    matrix = task.matrix
    return [Program("coo", task).scale(), _add_coo(task, matrix.rows, matrix.cols, matrix.values)]


def ell(task: Multiplication) -> list[Launch]:
    matrix = task.matrix
    return _ell(task, matrix.pitch or matrix.shape[0], matrix.indices, matrix.values)


def hyb(task: Multiplication) -> list[Launch]:
    matrix = task.matrix
    launches = _ell(task, matrix.shape[0], matrix.ell_indices, matrix.ell_values)
    if len(matrix.coo_values):
        launches.append(_add_coo(task, matrix.coo_rows, matrix.coo_cols, matrix.coo_values))
    return launches


def hell(task: Multiplication) -> list[Launch]:
    xp = cupy()
    matrix = task.matrix
    rows = matrix.shape[0]
    arrays = (matrix.hack_offsets, matrix.row_lengths, matrix.row_order, matrix.indices, matrix.values)
    program = Program("ell", task, HACK=matrix.hack_size, UNROLL=unroll_for(len(matrix.values) / rows))
    if task.transpose:
        return [program.scale(), program.product("hell_scatter", rows, rows, *arrays)]
    span = max(min(task.nnz // resident_threads(), 256), _FEWEST_SLOTS)
    launches = [program.product("hell", rows, rows, span, *arrays)]
    if int(matrix.row_lengths.max()) > span:
        widths = xp.pad(matrix.row_lengths, (0, -rows % 32)).reshape(-1, 32).max(1).astype(xp.int64)
        counts = xp.maximum(widths - 1, 0) // span
        ends = xp.cumsum(counts)
        pieces = xp.arange(int(ends[-1]))
        owners = xp.searchsorted(ends, pieces, "right")
        places = (32 * owners, span * (ends[owners] - pieces))
        launches.append(program.product("hell_rest", 32 * len(pieces), len(pieces), *places, rows, span, *arrays))
    return launches


def dia(task: Multiplication) -> list[Launch]:
    matrix = task.matrix
    kernel, (rows, cols) = ("dia_transposed", matrix.shape[::-1]) if task.transpose else ("dia", matrix.shape)
    return _by_rows(task, kernel, rows, len(matrix.offsets), cols, matrix.offsets, matrix.values)


def bsr(task: Multiplication) -> list[Launch]:
    matrix = task.matrix
    block_rows = len(matrix.pointers) - 1
    height = matrix.block_rows
    width = matrix.block_cols
    mean = len(matrix.indices) / block_rows
    area = height * width
    unroll = 4
    if task.transpose:
        kernel = "scatter"
        lanes = _lanes(mean * width / 2)
        groups = block_rows
    elif area > 256:
        kernel = "large_blocks"
        lanes = _lanes(mean * width / 4)
        groups = block_rows * height
    elif area > 32:
        kernel = "medium_blocks"
        lanes = 32
        groups = block_rows
        unroll = max(192 // area, 1)
    else:
        kernel = "small_blocks"
        lanes = max(_lanes(mean * area / 4), _lanes(2 * area - 1))
        groups = block_rows
        unroll = unroll_for(mean / (lanes // area) + 0.49)
    shape = {"HEIGHT": height, "WIDTH": width, "BY_ROWS": int(matrix.order == "row")}
    program = Program("bsr", task, LANES=lanes, UNROLL=unroll, **shape)
    launch = program.product(kernel, groups * lanes, block_rows, matrix.pointers, matrix.indices, matrix.values)
    return [program.scale(), launch] if task.transpose else [launch]


def _lanes(most: float) -> int:
    """The largest power of two up to `most`, within a warp."""
    return min(1 << max(int(most).bit_length() - 1, 0), 32)


def _add_coo(task: Multiplication, rows: Any, cols: Any, values: Any) -> Launch:
    kernel, threads = ("scatter", len(values)) if task.transpose else ("coo", ceil_div(len(values), _COO_RUN))
    return Program("coo", task).product(kernel, threads, len(values), rows, cols, values)


def _ell(task: Multiplication, pitch: int, indices: Any, values: Any) -> list[Launch]:
    kernel = "ell_scatter" if task.transpose else "ell"
    return _by_rows(task, kernel, task.matrix.shape[0], task.matrix.width, pitch, indices, values)


def _by_rows(task: Multiplication, kernel: str, rows: int, width: int, *arguments: Any) -> list[Launch]:
    shares = max(min(resident_threads() // rows, width // _FEWEST_SLOTS, 65535), 1)
    span = ceil_div(width, shares)
    program = Program("ell", task, HACK=32, UNROLL=unroll_for(span))
    launch = program.product(kernel, rows, rows, width, span, *arguments, shares=shares)
    return [program.scale(), launch] if shares > 1 or kernel == "ell_scatter" else [launch]
