"""Share each layout's product among the threads, by entries. A product is steps in turn; a step, calls side by side."""

from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from spio_cli.bench.protocol import Problem, Skip
from spio_cli.bench.team import Call, bound
from spio_cli.core.arrays import Array
from spio_cli.native import threads

Steps: TypeAlias = list[list[Call]]
Spans: TypeAlias = list[tuple[int, int]]

_ROWS, _COLUMNS, _SCATTER = (f"{__package__}.{name}_kernels" for name in ("row", "column", "scatter"))
_LARGEST_BLOCK = 4096


def share_count(problem: Problem) -> int:
    return max(min(problem.threads, (problem.nnz + problem.matrix.shape[0]) // (threads.GRAIN // 2)), 1)


def scalars(problem: Problem, beta: Any = None) -> Array:
    return np.array([problem.alpha, problem.beta if beta is None else beta, 0], problem.alpha.dtype)


def balanced(pointers: Array, shares: int, weight: int = 2) -> Spans:
    """Ranges of rows with equal work, where a row costs `weight` entries besides its own."""
    work = pointers + weight * np.arange(len(pointers))
    cuts = np.searchsorted(work, np.linspace(work[0], work[-1], shares + 1)[1:-1])
    return list(pairwise([0, *cuts.tolist(), len(pointers) - 1]))


def product(problem: Problem) -> Steps:
    matrix, shares = problem.matrix, share_count(problem)
    if matrix.name == "dia":
        shape, offsets = (matrix.shape[::-1], -matrix.offsets) if problem.transpose else (matrix.shape, matrix.offsets)
        arguments = (*shape, len(offsets), offsets, problem.transpose, matrix.values)
        return [_step(_COLUMNS, "dia", threads.ranges(shape[0], shares), *arguments, *_vectors(problem))]
    return _transposed(problem, shares) if problem.transpose else _forward(problem, shares)


def sampled_product(problem: Problem) -> Steps:
    matrix = problem.matrix
    arguments = (matrix.pointers, matrix.indices, matrix.base, problem.x.shape[1], problem.second, *_vectors(problem))
    return [_step(_ROWS, "sddmm", balanced(matrix.pointers, share_count(problem)), *arguments)]


def _forward(problem: Problem, shares: int) -> Steps:
    matrix, base, rows = problem.matrix, problem.matrix.base, problem.matrix.shape[0]
    steps: Steps = []
    for kernel, spans, arguments in _parts(matrix, shares):
        vectors = _vectors(problem, 1 if steps else None)  # HYB's second half adds to its first
        if kernel == "csr":
            # The cuts fall by work, inside a row if it is long.
            work = matrix.pointers - base + 2 * np.arange(rows + 1)
            marks = np.linspace(0, work[-1], shares + 1).astype(np.int64)
            cuts = np.searchsorted(work, marks, "right") - 1
            entries = np.minimum(marks - 2 * cuts, matrix.pointers[np.minimum(cuts + 1, rows)] - base)
            cuts[0] = 0
            steps += _carrying(kernel, cuts, list(pairwise(entries)), *arguments, base, *vectors)
        elif kernel == "coo":
            cuts = np.array([0, *(int(arguments[0][start]) - base for start, _ in spans[1:]), rows])
            steps += _carrying(kernel, cuts, spans, *arguments, base, *vectors)
        elif kernel == "bsr":
            if matrix.block_rows * matrix.block_cols > _LARGEST_BLOCK:
                raise Skip(f"the kernel takes blocks of up to {_LARGEST_BLOCK} values")
            name = f"bsr_{matrix.block_rows}_{matrix.block_cols}_{matrix.order}"
            steps.append(_step(_ROWS, name, spans, *arguments[3:], base, *vectors))
        else:
            steps.append(_step(_COLUMNS, kernel, spans, *arguments, base, *vectors))
    return steps


def _transposed(problem: Problem, shares: int) -> Steps:
    size = len(problem.y)
    sums, operands = np.zeros((shares, size), problem.y.dtype), (problem.matrix.base, problem.x)
    steps = [
        [bound(_SCATTER, kernel, *span, *arguments, *operands, own) for span, own in zip(spans, sums, strict=True)]
        for kernel, spans, arguments in _parts(problem.matrix, shares)
    ]
    return [
        *steps,
        _step(_SCATTER, "collect", threads.ranges(size, shares), shares, size, sums, *_vectors(problem)[1:]),
    ]


def _parts(matrix: Any, shares: int) -> list[tuple[str, Spans, tuple[Any, ...]]]:
    """For each kernel that a layout needs: its name, its shares, and the arguments that describe the matrix."""
    rows, even = matrix.shape[0], threads.ranges(matrix.shape[0], shares)
    match matrix.name:
        case "csr":
            return [("csr", balanced(matrix.pointers, shares), (matrix.pointers, matrix.indices, matrix.values))]
        case "coo":
            return [("coo", threads.ranges(len(matrix.values), shares), (matrix.rows, matrix.cols, matrix.values))]
        case "ell":
            return [("ell", even, (matrix.width, matrix.pitch or rows, matrix.indices, matrix.values))]
        case "hyb":
            count, overflow = len(matrix.coo_values), (matrix.coo_rows, matrix.coo_cols, matrix.coo_values)
            first = ("ell", even, (matrix.width, rows, matrix.ell_indices, matrix.ell_values))
            return [first, ("coo", threads.ranges(count, shares), overflow)] if count else [first]
        case "hell":
            size, order = matrix.hack_size, matrix.row_order
            hacks = balanced(np.append(matrix.hack_offsets, len(matrix.values)), shares, 2 * size)
            spans = [(min(first * size, rows), min(last * size, rows)) for first, last in hacks]
            ordering = (False, matrix.row_lengths) if order is None else (True, order)
            return [
                (
                    "hell",
                    spans,
                    (size, matrix.hack_offsets, matrix.row_lengths, *ordering, matrix.indices, matrix.values),
                )
            ]
    block = (matrix.block_rows, matrix.block_cols, matrix.order == "row")
    return [("bsr", balanced(matrix.pointers, shares, 1), (*block, matrix.pointers, matrix.indices, matrix.values))]


def _carrying(kernel: str, cuts: Array, entries: Spans, *arguments: Any) -> Steps:
    y = arguments[-2]
    carries, count = np.empty(len(entries), y.dtype), len(entries) - 1
    shares = [bound(_ROWS, kernel, *cuts[k : k + 2], *span, carries[k:], *arguments) for k, span in enumerate(entries)]
    return [shares, [bound(_ROWS, "add_carries", count, cuts[1:], carries, y)]] if count else [shares]


def _vectors(problem: Problem, beta: Any = None) -> tuple[Array, Array, Array]:
    return problem.x, problem.y, scalars(problem, beta)


def _step(module: str, kernel: str, spans: Spans, *arguments: Any) -> list[Call]:
    return [bound(module, kernel, *span, *arguments) for span in spans]
