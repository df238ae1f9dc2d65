"""Y = alpha A X + beta Y for CSR, with X and Y both by rows or both by columns.

"stream" gives each row a group of lanes. "adaptive" first cuts long rows into equal pieces, and sorts the others so
that the groups of a warp have about equal work.
"""

import math
from typing import Any, NamedTuple

from spio_cli.compute.contract import Multiplication
from spio_cli.compute.cuda.device import cupy
from spio_cli.compute.cuda.forms import wide_type
from spio_cli.compute.cuda.program import C_TYPES, Launch, Program, Vectors
from spio_cli.compute.packing import prefix_sums
from spio_cli.core.integers import ceil_div

LOAD_BYTES = 16
"""The most that one lane loads at a time. X and Y must start at a multiple of it."""

_THREADS = 128
_CHUNKS_IN_FLIGHT = 4  # for each lane; more would cost registers, and so resident threads
# Lanes, and the chunks that each takes, by the chunks in a row of X. Fewer lanes shuffle less for each entry.
_TILINGS = {1: (1, 1), 2: (2, 1), 4: (4, 1), 8: (8, 1), 16: (8, 2), 32: (8, 4), 64: (16, 4)}
_PIECE_ENTRIES = 128
_WINDOW_ROWS = 256


class _Segments(NamedTuple):
    total: int
    pieces: int = 0
    starts: Any = None
    counts: Any = None
    targets: Any = None
    long_rows: Any = None
    long_pointers: Any = None  # the pieces of each long row


def table_product(task: Multiplication) -> list[Launch]:
    assert task.columns
    xp = cupy()
    csr = task.matrix
    rows, cols = csr.shape
    wide = math.gcd(LOAD_BYTES // task.dtype.itemsize, task.columns)
    chunks = 1 << (task.columns // wide - 1).bit_length()
    lanes, repeat = _TILINGS[min(chunks, max(_TILINGS))]
    segment_type = wide_type(task.nnz + rows)
    segments = _segments(csr, segment_type) if task.algorithm == "adaptive" else _Segments(total=rows)
    program = Program(
        "tables",
        task,
        LANES=lanes,
        WIDE=wide,
        REPEAT=repeat,
        UNROLL=_CHUNKS_IN_FLIGHT // repeat,
        THREADS=_THREADS,
        SEGMENT=C_TYPES[segment_type],
        BY_COLUMNS=int(task.order == "column"),
    )
    blocks = ceil_div(segments.total * lanes, _THREADS)
    panels = ceil_div(task.columns, lanes * wide * repeat)
    partial_sums = xp.empty((segments.pieces, task.columns), task.dtype)
    sizes = (segments.total, segments.pieces, blocks, rows, task.columns)
    arrays = (segments.starts, segments.counts, segments.targets, csr.pointers, csr.indices, csr.values, partial_sums)
    launches = [program.product("multiply", panels * blocks * _THREADS, *sizes, *arrays)]
    if task.order == "column":
        turned = xp.empty((cols, task.columns), task.dtype)
        tiles = ceil_div(cols, 32) * ceil_div(task.columns, 32)
        turn = program.product("to_rows", tiles * _THREADS, cols, task.columns, turned)
        launches = [turn, _reading(turned, launches[0])]
    if segments.pieces:
        count = len(segments.long_rows)
        arguments = (count, rows, task.columns, segments.long_rows, segments.long_pointers, partial_sums)
        launches.append(program.product("join_pieces", 32 * count * ceil_div(task.columns, 8), *arguments))
    return launches


def _reading(x: Any, launch: Launch) -> Launch:
    def launch_with_x(vectors: Vectors) -> object:
        return launch(vectors._replace(x=x))

    return launch_with_x


def _segments(csr: Any, segment_type: str) -> _Segments:
    xp = cupy()
    pointers = csr.pointers.astype(xp.int64) - csr.base
    lengths = xp.diff(pointers)
    short_rows = xp.flatnonzero(lengths <= _PIECE_ENTRIES)
    # Rows near each other read the same rows of X, so they are sorted only within a window.
    short_rows = short_rows[xp.argsort(short_rows // _WINDOW_ROWS * (_PIECE_ENTRIES + 1) - lengths[short_rows])]

    long_rows = xp.flatnonzero(lengths > _PIECE_ENTRIES)
    shares = (lengths[long_rows] + _PIECE_ENTRIES - 1) // _PIECE_ENTRIES
    long_pointers = prefix_sums(xp, shares)
    pieces = xp.arange(int(long_pointers[-1]))
    owners = xp.searchsorted(long_pointers, pieces, "right") - 1
    rows = long_rows[owners]
    ranks = pieces - long_pointers[owners]
    starts = pointers[rows] + lengths[rows] * ranks // shares[owners]
    stops = pointers[rows] + lengths[rows] * (ranks + 1) // shares[owners]
    # In the order of their columns, pieces that run at the same time find each other's rows of X in the cache.
    order = xp.argsort(csr.indices[(starts + stops) // 2])
    return _Segments(
        total=len(pieces) + len(short_rows),
        pieces=len(pieces),
        starts=xp.concatenate([starts[order], pointers[short_rows]]).astype(segment_type),
        counts=xp.concatenate([(stops - starts)[order], lengths[short_rows]]).astype(segment_type),
        targets=xp.concatenate([order, short_rows]).astype(segment_type),
        long_rows=long_rows,
        long_pointers=long_pointers,
    )
