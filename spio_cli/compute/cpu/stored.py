"""y = alpha A x + beta y, with a function for each layout as it is stored."""

from bisect import bisect_right
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from spio_cli.compute.contract import Unsuited
from spio_cli.compute.cpu.sharing import (
    ROW_COST,
    Binding,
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
from spio_cli.core.arrays import Array
from spio_cli.native.kernels import Kernel, Kernels, Operand

row_kernels = Kernels("spio_cli.compute.cpu.row_kernels")
column_kernels = Kernels("spio_cli.compute.cpu.column_kernels")

_LARGEST_BLOCK = 4096


def product(task: Binding) -> list[Step]:
    return _BY_LAYOUT[task.matrix.name](task)


def _csr(task: Binding) -> list[Step]:
    """The cuts fall by work, inside a row if it is long."""
    csr = task.matrix
    rows = csr.shape[0]

    def work_before(row: int) -> int:
        return int(csr.pointers[row]) - csr.base + ROW_COST * row

    marks = np.linspace(0, work_before(rows), share_count(task) + 1).astype(np.int64)
    row_cuts = np.array([bisect_right(range(rows + 1), mark, key=work_before) - 1 for mark in marks])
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
        **_vectors(task),
    )


def _coo(task: Binding) -> list[Step]:
    coo = task.matrix
    return _triplets(task, rows=coo.rows, cols=coo.cols, values=coo.values, adds_to_y=False)


def _ell(task: Binding) -> list[Step]:
    ell = task.matrix
    return [_padded_rows(task, pitch=ell.pitch or ell.shape[0], indices=ell.indices, values=ell.values)]


def _hyb(task: Binding) -> list[Step]:
    hyb = task.matrix
    steps = [_padded_rows(task, pitch=hyb.shape[0], indices=hyb.ell_indices, values=hyb.ell_values)]
    if len(hyb.coo_values):
        steps += _triplets(task, rows=hyb.coo_rows, cols=hyb.coo_cols, values=hyb.coo_values, adds_to_y=True)
    return steps


def _hell(task: Binding) -> list[Step]:
    hell = task.matrix
    return [step(column_kernels.hell, whole_hacks(task), **hell_arrays(hell), base=hell.base, **_vectors(task))]


def hell_arrays(hell: Any) -> dict[str, Any]:
    """As the kernels of both products take them."""
    is_reordered = hell.row_order is not None
    return {
        "hack_size": hell.hack_size,
        "offsets": hell.hack_offsets,
        "lengths": hell.row_lengths,
        "is_reordered": is_reordered,
        "order": hell.row_order if is_reordered else hell.row_lengths,  # unread, and of the same type
        "indices": hell.indices,
        "values": hell.values,
    }


def _sell(task: Binding) -> list[Step]:
    sell = task.matrix
    calls = step(
        column_kernels.sell,
        whole_slices(task),
        rows=sell.shape[0],
        height=sell.slice_size,
        offsets=sell.slice_offsets,
        indices=sell.indices,
        values=sell.values,
        base=sell.base,
        **_vectors(task),
    )
    return [calls]


def dia(task: Binding) -> list[Step]:
    """The transpose of a diagonal is a diagonal, so this serves both products."""
    matrix = task.matrix
    rows, cols = matrix.shape
    offsets = matrix.offsets
    if task.transpose:
        rows, cols = cols, rows
        offsets = -offsets
    calls = step(
        column_kernels.dia,
        even(rows, task),
        rows=rows,
        cols=cols,
        count=len(offsets),
        offsets=offsets,
        transposed=task.transpose,
        values=matrix.values,
        **_vectors(task),
    )
    return [calls]


def _bsr(task: Binding) -> list[Step]:
    bsr = task.matrix
    if bsr.block_rows * bsr.block_cols > _LARGEST_BLOCK:
        raise Unsuited(f"the kernel takes blocks of up to {_LARGEST_BLOCK} values")
    calls = step(
        getattr(row_kernels, f"bsr_{bsr.block_rows}_{bsr.block_cols}_{bsr.order}"),
        balanced(bsr.pointers, task, row_cost=1),
        pointers=bsr.pointers,
        indices=bsr.indices,
        values=bsr.values,
        base=bsr.base,
        **_vectors(task),
    )
    return [calls]


def _padded_rows(task: Binding, *, pitch: int, indices: Array, values: Array) -> Step:
    matrix = task.matrix
    return step(
        column_kernels.ell,
        even(matrix.shape[0], task),
        width=matrix.width,
        pitch=pitch,
        indices=indices,
        values=values,
        base=matrix.base,
        **_vectors(task),
    )


def _triplets(task: Binding, *, rows: Array, cols: Array, values: Array, adds_to_y: bool) -> list[Step]:
    base = task.matrix.base
    entry_spans = even(len(values), task)
    inner_cuts = [int(rows[start]) - base for start, _ in entry_spans[1:]]
    row_cuts = np.array([0, *inner_cuts, task.matrix.shape[0]])
    return _with_carries(
        row_kernels.coo,
        row_cuts,
        entry_spans,
        rows=rows,
        cols=cols,
        values=values,
        base=base,
        **_vectors(task, adds_to_y),
    )


def _with_carries(kernel: Kernel, row_cuts: Array, entry_spans: Spans, *, y: Operand, **arguments: Any) -> list[Step]:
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


def _vectors(task: Binding, adds_to_y: bool = False) -> dict[str, Any]:
    return {"x": task.x, "y": task.y, "scalars": scalars(task, adds_to_y)}


_BY_LAYOUT: dict[str, Callable[[Binding], list[Step]]] = {
    "csr": _csr,
    "coo": _coo,
    "ell": _ell,
    "hyb": _hyb,
    "hell": _hell,
    "sell": _sell,
    "dia": dia,
    "bsr": _bsr,
}
