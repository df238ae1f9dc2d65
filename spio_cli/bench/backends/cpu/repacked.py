"""The algorithm "packed": CSR repacked into vectors of eight rows, with short codes for the columns."""

from typing import Any

import numpy as np

from spio_cli.bench.backends.cpu.products import Steps, balanced, scalars, share_count
from spio_cli.bench.backends.packing import plan_units
from spio_cli.bench.protocol import Problem
from spio_cli.bench.team import bound
from spio_cli.core.arrays import Array
from spio_cli.matrix.band import index_dtype, prefix_sums
from spio_cli.native import threads
from spio_cli.native.kernels import Kernels

_MODULE = f"{__package__}.packed_kernels"
_LANES, _RUNS, _FAR = 8, -1, -2  # as in the kernels
_LONGEST, _WINDOW_ROWS = 256, 1024

kernels = Kernels(_MODULE)


def repack(problem: Problem) -> tuple[Steps, int, int]:
    """The steps, the bytes of the packed matrix, and its padding."""
    matrix, base, index = problem.matrix, problem.matrix.base, index_dtype(*problem.matrix.shape)
    units = plan_units(np, matrix, _LANES, _LONGEST, _WINDOW_ROWS)
    spans, lanes = balanced(units.offsets, share_count(problem), 3 * _LANES), (units.pieces, units.starts, units.counts)
    kinds, slots = np.empty(len(units.lowest), index), np.diff(units.offsets)
    bounds = (units.lowest, units.highest)
    threads.run(lambda *span: kernels.classify(*span, *lanes, *bounds, matrix.indices, base, kinds), spans)

    near_starts = prefix_sums(slots * (kinds >= 0))
    far_starts = prefix_sums(slots * (kinds == _FAR) + slots // _LANES * (kinds == _RUNS))
    near, far = np.zeros(near_starts[-1], np.uint16), np.zeros(far_starts[-1], index)
    values = np.zeros(units.offsets[-1], matrix.values.dtype)
    places = (units.offsets, kinds, np.where(kinds >= 0, near_starts[:-1], far_starts[:-1]))
    columns = _by_popularity(matrix) if 2 * slots[kinds == _FAR].sum() > problem.nnz else None
    steps: Steps = []
    names, far_x = kinds[:0], problem.x
    if columns is not None:
        names, far_x = np.zeros(matrix.shape[1] + base, index), np.empty(len(columns), values.dtype)
        names[columns + base] = np.arange(len(columns))
        parts = threads.ranges(len(columns), len(spans))
        steps.append(
            [bound(_MODULE, "gather_columns", *part, columns.astype(index), problem.x, far_x) for part in parts]
        )
    source = (matrix.indices, matrix.values, base, columns is not None, names)
    threads.run(lambda *span: kernels.pack(*span, *lanes, *places, *source, near, far, values), spans)

    is_sorted, partial_sums = units.targets is not None, np.empty(units.pieces, values.dtype)
    arrays, targets = (units.offsets, kinds, near, far, values), units.targets if is_sorted else kinds[:0]
    outputs = (problem.y, scalars(problem))
    arguments = (units.pieces, matrix.shape[0], *arrays, is_sorted, targets, partial_sums, problem.x, far_x, *outputs)
    steps.append([bound(_MODULE, "multiply", a, b, near_starts[a], far_starts[a], *arguments) for a, b in spans])
    if count := len(units.long_rows):
        steps.append(
            [bound(_MODULE, "join_pieces", count, units.long_rows, units.long_pointers, partial_sums, *outputs)]
        )
    return steps, sum(array.nbytes for array in (*arrays, targets)), len(values) - problem.nnz


def _by_popularity(csr: Any) -> Array | None:
    """The columns in use, busiest first, if a few take most entries: then a copy of x in that order caches better."""
    uses = np.bincount(csr.indices)[csr.base :]
    used = np.flatnonzero(uses)
    # Only by powers of two, so that making the copy reads x in a few ascending sweeps.
    columns = used[np.argsort(-np.log2(uses[used]).astype(np.int8), kind="stable")]
    return columns if 2 * uses[columns[: csr.shape[1] // 8]].sum() > len(csr.indices) else None
