"""The algorithm "packed": CSR repacked into vectors of eight rows, with short codes for the columns."""

from typing import Any, NamedTuple

import numpy as np

from spio_cli.compute.contract import Repacking
from spio_cli.compute.cpu import caches
from spio_cli.compute.cpu.fetching import early_fetches
from spio_cli.compute.cpu.packed_codes import FAR, LANES, RUNS, WINDOW_ROWS
from spio_cli.compute.cpu.sharing import Binding, Schedule, Spans, Step, balanced, even, scalars, step
from spio_cli.compute.narrowing import MOST_CODES, Narrowed, narrowed
from spio_cli.compute.packing import Units, plan_units
from spio_cli.core.arrays import Array
from spio_cli.matrix.band import index_dtype, prefix_sums
from spio_cli.native.kernels import Kernels, Operand, as_bits
from spio_cli.native.threads import Threads

kernels = Kernels("spio_cli.compute.cpu.packed_kernels")

_LONGEST_SHORT_ROW = 256
_TOLERATED_PADDING = 0.04
_UNIT_COST = 3 * LANES  # in entries


class _Vectors(NamedTuple):
    kinds: Array
    near: Array
    near_starts: Array  # for each unit
    far: Array  # of the kinds FAR and RUNS
    far_starts: Array
    values: Array  # as `load_narrow` takes them
    table: Array


def repack(task: Binding) -> Schedule:
    csr = task.matrix
    values = worthwhile_form(csr.values)
    units = plan_units(
        np, csr, lanes=LANES, longest=_LONGEST_SHORT_ROW, windows=(WINDOW_ROWS,), tolerance=_TOLERATED_PADDING
    )
    spans = balanced(units.offsets, task, row_cost=_UNIT_COST)
    kinds = _classify(csr, units, spans)
    far_slots = np.diff(units.offsets)[kinds == FAR].sum()
    popular = _by_popularity(csr) if 2 * far_slots > task.nnz else None
    packed = _pack(csr, units, spans, kinds, popular, values)

    steps = []
    far_x: Array | Operand = task.x
    if popular is not None:
        far_x = np.empty(len(popular), csr.values.dtype)
        columns = popular.astype(kinds.dtype)
        parts = even(len(columns), task)
        steps.append(step(kernels.gather_columns, parts, columns=columns, x=task.x, far_x=far_x))
    fetches = np.empty(0, kinds.dtype)
    if units.sorted_within > 1 and popular is None:
        fetches = early_fetches(csr, units)
    steps += _multiply(task, units, spans, packed, far_x, fetches)

    arrays = [units.offsets, packed.kinds, packed.near, packed.far, packed.values, packed.table, fetches]
    if units.targets is not None:
        arrays.append(units.targets)
    matrix_bytes = sum(array.nbytes for array in arrays)
    return Schedule(steps, Repacking(matrix_bytes, padding=int(units.offsets[-1]) - task.nnz, narrowed=values.form))


def worthwhile_form(values: Array) -> Narrowed:
    """Looking a code up takes longer than reading a value from the cache, so a matrix that fits there gets no codes."""
    stays_in_cache = 2 * values.nbytes < (caches.largest() or 0)
    return narrowed(np, values, most_codes=0 if stays_in_cache else MOST_CODES)


def _classify(csr: Any, units: Units, spans: Spans) -> Array:
    kinds = np.empty(len(units.lowest), index_dtype(*csr.shape))

    def classify(first: int, last: int) -> None:
        kernels.classify(
            first=first,
            last=last,
            pieces=units.pieces,
            starts=units.starts,
            counts=units.counts,
            lowest=units.lowest,
            highest=units.highest,
            indices=csr.indices,
            base=csr.base,
            kinds=kinds,
        )

    Threads(len(spans)).run(classify, spans)
    return kinds


def _pack(csr: Any, units: Units, spans: Spans, kinds: Array, popular: Array | None, values: Narrowed) -> _Vectors:
    """With `popular`, a far column is named by its place in that list."""
    slots = np.diff(units.offsets)
    is_near = kinds >= 0
    near_starts = prefix_sums(slots * is_near)
    far_starts = prefix_sums(slots * (kinds == FAR) + slots // LANES * (kinds == RUNS))
    code_starts = np.where(is_near, near_starts[:-1], far_starts[:-1])
    stored = np.ones(len(csr.values), np.uint8) if values.is_constant else values.stored
    packed = _Vectors(
        kinds=kinds,
        near=np.zeros(near_starts[-1], np.uint16),
        near_starts=near_starts,
        far=np.zeros(far_starts[-1], kinds.dtype),
        far_starts=far_starts,
        values=np.zeros(units.offsets[-1], stored.dtype),
        table=values.table,
    )
    names = np.empty(0, kinds.dtype)
    if popular is not None:
        names = np.zeros(csr.shape[1] + csr.base, kinds.dtype)
        names[popular + csr.base] = np.arange(len(popular))

    def pack(first: int, last: int) -> None:
        kernels.pack(
            first=first,
            last=last,
            pieces=units.pieces,
            starts=units.starts,
            counts=units.counts,
            offsets=units.offsets,
            kinds=kinds,
            code_starts=code_starts,
            indices=csr.indices,
            values=as_bits(stored),
            base=csr.base,
            is_renamed=popular is not None,
            names=names,
            near=packed.near,
            far=packed.far,
            packed=as_bits(packed.values),
        )

    Threads(len(spans)).run(pack, spans)
    if values.is_constant:
        return packed._replace(values=np.packbits(packed.values, bitorder="little").view(np.int8))
    return packed


def _multiply(
    task: Binding, units: Units, spans: Spans, packed: _Vectors, far_x: Array | Operand, fetches: Array
) -> list[Step]:
    is_sorted = units.targets is not None
    targets = units.targets if is_sorted else np.empty(0, packed.kinds.dtype)
    partial_sums = np.empty(units.pieces, packed.table.dtype)
    outputs = {"partial_sums": partial_sums, "y": task.y, "scalars": scalars(task)}
    calls = [
        kernels.multiply.bound(
            first=first,
            last=last,
            near_at=packed.near_starts[first],
            far_at=packed.far_starts[first],
            pieces=units.pieces,
            rows=task.matrix.shape[0],
            offsets=units.offsets,
            kinds=packed.kinds,
            near=packed.near,
            far=packed.far,
            values=packed.values,
            table=packed.table,
            is_sorted=is_sorted,
            targets=targets,
            has_fetches=len(fetches) > 0,
            fetches=fetches,
            x=task.x,
            far_x=far_x,
            **outputs,
        )
        for first, last in spans
    ]
    if not len(units.long_rows):
        return [calls]
    join_pieces = kernels.join_pieces.bound(
        count=len(units.long_rows), rows=units.long_rows, pointers=units.long_pointers, **outputs
    )
    return [calls, [join_pieces]]


def _by_popularity(csr: Any) -> Array | None:
    """The columns in use, busiest first, if a few take most entries: then a copy of x in that order caches better."""
    uses = np.bincount(csr.indices)[csr.base :]
    used = np.flatnonzero(uses)
    # Only by powers of two, so that making the copy reads x in a few ascending sweeps.
    popularity = np.log2(uses[used]).astype(np.int8)
    columns = used[np.argsort(-popularity, kind="stable")]
    busiest_eighth = columns[: csr.shape[1] // 8]
    takes_most = 2 * uses[busiest_eighth].sum() > len(csr.indices)
    return columns if takes_most else None
