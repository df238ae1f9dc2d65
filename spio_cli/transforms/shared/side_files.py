"""The files of --save-permutation and --save-scaling."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

from spio_cli.core.arrays import Array
from spio_cli.files.sinks import open_sink
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.steps import Divisors, Reordered, Scaled

_LINES_AT_ONCE = 1 << 16


@contextmanager
def side_files(matrix: Matrix, *, scaling: bool, order: bool, paths: list[str]) -> Iterator[None]:
    """They take their names only if the body succeeds."""
    with ExitStack() as stack:
        for path, numbers in zip(paths, _columns(matrix, scaling=scaling, order=order), strict=True):
            sink = stack.enter_context(open_sink(path, matrix.context))
            for start in range(0, len(numbers), _LINES_AT_ONCE):
                lines = map(repr, numbers[start : start + _LINES_AT_ONCE].tolist())
                sink.write("\n".join([*lines, ""]).encode())
        yield


def _columns(matrix: Matrix, *, scaling: bool, order: bool) -> Iterator[Array]:
    """In the order of `Changes.side_paths`, which is that of the steps."""
    for step in matrix.notes.steps:
        if isinstance(step, Scaled) and scaling:
            matrix.context.budget.require(16 * max(step.shape), "--save-scaling")
            yield step.factor * _factors(step.rows, step.shape[0])
            yield _factors(step.cols, step.shape[1])
        if isinstance(step, Reordered) and order:
            yield step.order


def _factors(divisors: Divisors | None, size: int) -> Array:
    return np.ones(size) if divisors is None else 1 / divisors.at(np.arange(size))
