"""y = alpha Aᵀ x + beta y, with a function for each layout. Each thread adds into its own row of `sums`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from spio_cli.bench.backends.cpu import products
from spio_cli.bench.backends.cpu.sharing import Spans, Step, balanced, even, scalars, share_count, step, whole_hacks
from spio_cli.bench.protocol import Problem
from spio_cli.core.arrays import Array
from spio_cli.native.kernels import Kernel, Kernels

kernels = Kernels("spio_cli.bench.backends.cpu.scatter_kernels")


def transposed_product(problem: Problem) -> list[Step]:
    if problem.matrix.name == "dia":
        return products.dia(problem)
    shares = share_count(problem)
    size = len(problem.y)
    sums = np.zeros((shares, size), problem.y.dtype)
    scattering = _BY_LAYOUT[problem.matrix.name](problem, sums)
    collecting = step(
        kernels.collect,
        even(size, problem),
        shares=shares,
        size=size,
        sums=sums,
        y=problem.y,
        scalars=scalars(problem),
    )
    return [*scattering, collecting]


def _csr(problem: Problem, sums: Array) -> list[Step]:
    csr = problem.matrix
    spans = balanced(csr.pointers, problem)
    return [_scatter(kernels.csr, spans, problem, sums, pointers=csr.pointers, indices=csr.indices, values=csr.values)]


def _coo(problem: Problem, sums: Array) -> list[Step]:
    coo = problem.matrix
    return [_triplets(problem, sums, rows=coo.rows, cols=coo.cols, values=coo.values)]


def _ell(problem: Problem, sums: Array) -> list[Step]:
    ell = problem.matrix
    return [_padded_rows(problem, sums, pitch=ell.pitch or ell.shape[0], indices=ell.indices, values=ell.values)]


def _hyb(problem: Problem, sums: Array) -> list[Step]:
    hyb = problem.matrix
    steps = [_padded_rows(problem, sums, pitch=hyb.shape[0], indices=hyb.ell_indices, values=hyb.ell_values)]
    if len(hyb.coo_values):
        steps.append(_triplets(problem, sums, rows=hyb.coo_rows, cols=hyb.coo_cols, values=hyb.coo_values))
    return steps


def _hell(problem: Problem, sums: Array) -> list[Step]:
    hell = problem.matrix
    is_reordered = hell.row_order is not None
    calls = _scatter(
        kernels.hell,
        whole_hacks(problem),
        problem,
        sums,
        hack_size=hell.hack_size,
        offsets=hell.hack_offsets,
        lengths=hell.row_lengths,
        is_reordered=is_reordered,
        order=hell.row_order if is_reordered else hell.row_lengths,  # unread, and of the same type
        indices=hell.indices,
        values=hell.values,
    )
    return [calls]


def _bsr(problem: Problem, sums: Array) -> list[Step]:
    bsr = problem.matrix
    calls = _scatter(
        kernels.bsr,
        balanced(bsr.pointers, problem, row_cost=1),
        problem,
        sums,
        height=bsr.block_rows,
        width=bsr.block_cols,
        by_rows=bsr.order == "row",
        pointers=bsr.pointers,
        indices=bsr.indices,
        values=bsr.values,
    )
    return [calls]


def _padded_rows(problem: Problem, sums: Array, *, pitch: int, indices: Array, values: Array) -> Step:
    matrix = problem.matrix
    spans = even(matrix.shape[0], problem)
    return _scatter(kernels.ell, spans, problem, sums, width=matrix.width, pitch=pitch, indices=indices, values=values)


def _triplets(problem: Problem, sums: Array, *, rows: Array, cols: Array, values: Array) -> Step:
    return _scatter(kernels.coo, even(len(values), problem), problem, sums, rows=rows, cols=cols, values=values)


def _scatter(kernel: Kernel, spans: Spans, problem: Problem, sums: Array, **arguments: Any) -> Step:
    return [
        kernel.bound(first=first, last=last, base=problem.matrix.base, x=problem.x, sums=own_sums, **arguments)
        for (first, last), own_sums in zip(spans, sums, strict=True)
    ]


_BY_LAYOUT: dict[str, Callable[[Problem, Array], list[Step]]] = {
    "csr": _csr,
    "coo": _coo,
    "ell": _ell,
    "hyb": _hyb,
    "hell": _hell,
    "bsr": _bsr,
}
