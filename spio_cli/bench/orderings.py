"""The orders of rows and columns that `--tune-orderings` tries."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

from spio_cli.bench.trial import timed
from spio_cli.core.errors import RequestError
from spio_cli.matrix.matrix import Matrix
from spio_cli.transforms.registry import Changes
from spio_cli.transforms.reorder import reordered

_ROWS_A_PART = 4096  # so that a part's share of x stays in the first cache
_MOST_PARTS = 1024  # METIS takes longer with each


class Ordered(NamedTuple):
    matrix: Matrix
    reorder: str | None = None  # as --reorder takes it
    seconds: float | None = None


def other_orders(matrix: Matrix) -> Iterator[Ordered]:
    """One at a time, since each is a copy of the matrix. An order that cannot be had is reported."""
    findings = matrix.context.findings
    rows, cols = matrix.shape
    if rows != cols:
        findings.note("not_reordered", "--tune-orderings needs a square matrix, and is ignored")
        return
    names = ["rcm"]
    if find_spec("pymetis"):
        parts = min(max(rows // _ROWS_A_PART, 2), _MOST_PARTS)
        names.append(f"partition:{parts}")
    else:
        message = "--tune-orderings leaves out partition, because pymetis is not installed"
        findings.note("not_reordered", message, hint="the extra `metis` has it")
    for name in names:
        try:
            result, seconds = timed(partial(_in_order, matrix, name))
        except RequestError as refusal:
            findings.note(f"not_reordered:{name}", f"--tune-orderings leaves out {name}: {refusal.message}")
        else:
            yield Ordered(result, reorder=name, seconds=seconds)


def _in_order(matrix: Matrix, name: str) -> Matrix:
    """The rows are computed here, or their time would count towards each layout."""
    result = reordered(matrix, reorder=Changes.declared["reorder"].checked(name), seed=0).matrix
    bands = [result.whole()]
    return Matrix.of(bands, shape=result.shape, dtype=result.dtype, context=result.context, in_memory=True)
