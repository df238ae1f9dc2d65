"""y = alpha Aᵀ x + beta y, with a function for each layout. Each thread adds into its own row of `sums`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from spio_cli.compute.cpu import stored
from spio_cli.compute.cpu.sharing import Binding, Spans, Step, balanced, even, scalars, share_count, step, whole_hacks
from spio_cli.core.arrays import Array
from spio_cli.native.kernels import Kernel, Kernels

kernels = Kernels("spio_cli.compute.cpu.scatter_kernels")


def transposed_product(task: Binding) -> list[Step]:
    if task.matrix.name == "dia":
        return stored.dia(task)
    shares = share_count(task)
    size = task.matrix.shape[1]
    sums = np.zeros((shares, size), task.dtype)
    scattering = _BY_LAYOUT[task.matrix.name](task, sums)
    collecting = step(
        kernels.collect,
        even(size, task),
        shares=shares,
        size=size,
        sums=sums,
        y=task.y,
        scalars=scalars(task),
    )
    return [*scattering, collecting]


def _csr(task: Binding, sums: Array) -> list[Step]:
    csr = task.matrix
    spans = balanced(csr.pointers, task)
    return [_scatter(kernels.csr, spans, task, sums, pointers=csr.pointers, indices=csr.indices, values=csr.values)]


def _coo(task: Binding, sums: Array) -> list[Step]:
    coo = task.matrix
    return [_triplets(task, sums, rows=coo.rows, cols=coo.cols, values=coo.values)]


def _ell(task: Binding, sums: Array) -> list[Step]:
    ell = task.matrix
    return [_padded_rows(task, sums, pitch=ell.pitch or ell.shape[0], indices=ell.indices, values=ell.values)]


def _hyb(task: Binding, sums: Array) -> list[Step]:
    hyb = task.matrix
    steps = [_padded_rows(task, sums, pitch=hyb.shape[0], indices=hyb.ell_indices, values=hyb.ell_values)]
    if len(hyb.coo_values):
        steps.append(_triplets(task, sums, rows=hyb.coo_rows, cols=hyb.coo_cols, values=hyb.coo_values))
    return steps


def _hell(task: Binding, sums: Array) -> list[Step]:
    return [_scatter(kernels.hell, whole_hacks(task), task, sums, **stored.hell_arrays(task.matrix))]


def _bsr(task: Binding, sums: Array) -> list[Step]:
    bsr = task.matrix
    calls = _scatter(
        kernels.bsr,
        balanced(bsr.pointers, task, row_cost=1),
        task,
        sums,
        height=bsr.block_rows,
        width=bsr.block_cols,
        by_rows=bsr.order == "row",
        pointers=bsr.pointers,
        indices=bsr.indices,
        values=bsr.values,
    )
    return [calls]


def _padded_rows(task: Binding, sums: Array, *, pitch: int, indices: Array, values: Array) -> Step:
    matrix = task.matrix
    spans = even(matrix.shape[0], task)
    return _scatter(kernels.ell, spans, task, sums, width=matrix.width, pitch=pitch, indices=indices, values=values)


def _triplets(task: Binding, sums: Array, *, rows: Array, cols: Array, values: Array) -> Step:
    return _scatter(kernels.coo, even(len(values), task), task, sums, rows=rows, cols=cols, values=values)


def _scatter(kernel: Kernel, spans: Spans, task: Binding, sums: Array, **arguments: Any) -> Step:
    return [
        kernel.bound(first=first, last=last, base=task.matrix.base, x=task.x, sums=own_sums, **arguments)
        for (first, last), own_sums in zip(spans, sums, strict=True)
    ]


_BY_LAYOUT: dict[str, Callable[[Binding, Array], list[Step]]] = {
    "csr": _csr,
    "coo": _coo,
    "ell": _ell,
    "hyb": _hyb,
    "hell": _hell,
    "bsr": _bsr,
}
