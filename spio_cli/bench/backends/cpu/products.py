"""y = alpha A x + beta y, with a function for each layout; and the sampled product."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from spio_cli.bench.backends.cpu.sharing import (
    ROW_COST,
    Spans,
    Step,
    balanced,
    even,
    scalars,
    share_count,
    step,
    whole_hacks,
    whole_slices,
)
from spio_cli.bench.protocol import Problem, Skip
from spio_cli.core.arrays import Array
from spio_cli.native.kernels import Kernel, Kernels

row_kernels = Kernels("spio_cli.bench.backends.cpu.row_kernels")
column_kernels = Kernels("spio_cli.bench.backends.cpu.column_kernels")

_LARGEST_BLOCK = 4096


def product(problem: Problem) -> list[Step]:
    return _BY_LAYOUT[problem.matrix.name](problem)


def sampled_product(problem: Problem) -> list[Step]:
    csr = problem.matrix
    calls = step(
        row_kernels.sddmm,
        balanced(csr.pointers, problem),
        pointers=csr.pointers,
        indices=csr.indices,
        base=csr.base,
        columns=problem.x.shape[1],
        right=problem.second,
        **_vectors(problem),
    )
    return [calls]


def _csr(problem: Problem) -> list[Step]:
    """The cuts fall by work, inside a row if it is long."""
    csr = problem.matrix
    rows = csr.shape[0]
    work = csr.pointers - csr.base + ROW_COST * np.arange(rows + 1)
    marks = np.linspace(0, work[-1], share_count(problem) + 1).astype(np.int64)
    row_cuts = np.searchsorted(work, marks, "right") - 1
    row_ends = csr.pointers[np.minimum(row_cuts + 1, rows)] - csr.base
    entry_cuts = np.minimum(marks - ROW_COST * row_cuts, row_ends)
    row_cuts[0] = 0
    return _with_carries(
        row_kernels.csr,
        row_cuts,
        list(pairwise(entry_cuts)),
        pointers=csr.pointers,
        indices=csr.indices,
        values=csr.values,
        base=csr.base,
        **_vectors(problem),
    )


def _coo(problem: Problem) -> list[Step]:
    coo = problem.matrix
    return _triplets(problem, rows=coo.rows, cols=coo.cols, values=coo.values, adds_to_y=False)


def _ell(problem: Problem) -> list[Step]:
    ell = problem.matrix
    return [_padded_rows(problem, pitch=ell.pitch or ell.shape[0], indices=ell.indices, values=ell.values)]


def _hyb(problem: Problem) -> list[Step]:
    hyb = problem.matrix
    steps = [_padded_rows(problem, pitch=hyb.shape[0], indices=hyb.ell_indices, values=hyb.ell_values)]
    if len(hyb.coo_values):
        steps += _triplets(problem, rows=hyb.coo_rows, cols=hyb.coo_cols, values=hyb.coo_values, adds_to_y=True)
    return steps


def _hell(problem: Problem) -> list[Step]:
    hell = problem.matrix
    is_reordered = hell.row_order is not None
    calls = step(
        column_kernels.hell,
        whole_hacks(problem),
        hack_size=hell.hack_size,
        offsets=hell.hack_offsets,
        lengths=hell.row_lengths,
        is_reordered=is_reordered,
        order=hell.row_order if is_reordered else hell.row_lengths,  # unread, and of the same type
        indices=hell.indices,
        values=hell.values,
        base=hell.base,
        **_vectors(problem),
    )
    return [calls]


def _sell(problem: Problem) -> list[Step]:
    sell = problem.matrix
    calls = step(
        column_kernels.sell,
        whole_slices(problem),
        rows=sell.shape[0],
        height=sell.slice_size,
        offsets=sell.slice_offsets,
        indices=sell.indices,
        values=sell.values,
        base=sell.base,
        **_vectors(problem),
    )
    return [calls]


def dia(problem: Problem) -> list[Step]:
    """The transpose of a diagonal is a diagonal, so this serves both products."""
    matrix = problem.matrix
    rows, cols = matrix.shape
    offsets = matrix.offsets
    if problem.transpose:
        rows, cols = cols, rows
        offsets = -offsets
    calls = step(
        column_kernels.dia,
        even(rows, problem),
        rows=rows,
        cols=cols,
        count=len(offsets),
        offsets=offsets,
        transposed=problem.transpose,
        values=matrix.values,
        **_vectors(problem),
    )
    return [calls]


def _bsr(problem: Problem) -> list[Step]:
    bsr = problem.matrix
    if bsr.block_rows * bsr.block_cols > _LARGEST_BLOCK:
        raise Skip(f"the kernel takes blocks of up to {_LARGEST_BLOCK} values")
    calls = step(
        getattr(row_kernels, f"bsr_{bsr.block_rows}_{bsr.block_cols}_{bsr.order}"),
        balanced(bsr.pointers, problem, row_cost=1),
        pointers=bsr.pointers,
        indices=bsr.indices,
        values=bsr.values,
        base=bsr.base,
        **_vectors(problem),
    )
    return [calls]


def _padded_rows(problem: Problem, *, pitch: int, indices: Array, values: Array) -> Step:
    matrix = problem.matrix
    return step(
        column_kernels.ell,
        even(matrix.shape[0], problem),
        width=matrix.width,
        pitch=pitch,
        indices=indices,
        values=values,
        base=matrix.base,
        **_vectors(problem),
    )


def _triplets(problem: Problem, *, rows: Array, cols: Array, values: Array, adds_to_y: bool) -> list[Step]:
    base = problem.matrix.base
    entry_spans = even(len(values), problem)
    inner_cuts = [int(rows[start]) - base for start, _ in entry_spans[1:]]
    row_cuts = np.array([0, *inner_cuts, problem.matrix.shape[0]])
    return _with_carries(
        row_kernels.coo,
        row_cuts,
        entry_spans,
        rows=rows,
        cols=cols,
        values=values,
        base=base,
        **_vectors(problem, adds_to_y),
    )


def _with_carries(kernel: Kernel, row_cuts: Array, entry_spans: Spans, *, y: Array, **arguments: Any) -> list[Step]:
    """A share may end inside a row. It carries that part of the sum out, and a second step adds it."""
    carries = np.empty(len(entry_spans), y.dtype)
    calls = [
        kernel.bound(
            first=row_cuts[share],
            last=row_cuts[share + 1],
            start=start,
            stop=stop,
            carry=carries[share:],
            y=y,
            **arguments,
        )
        for share, (start, stop) in enumerate(entry_spans)
    ]
    if len(calls) == 1:
        return [calls]
    add_carries = row_kernels.add_carries.bound(count=len(calls) - 1, rows=row_cuts[1:], carries=carries, y=y)
    return [calls, [add_carries]]


def _vectors(problem: Problem, adds_to_y: bool = False) -> dict[str, Any]:
    return {"x": problem.x, "y": problem.y, "scalars": scalars(problem, adds_to_y)}


_BY_LAYOUT: dict[str, Callable[[Problem], list[Step]]] = {
    "csr": _csr,
    "coo": _coo,
    "ell": _ell,
    "hyb": _hyb,
    "hell": _hell,
    "sell": _sell,
    "dia": dia,
    "bsr": _bsr,
}
