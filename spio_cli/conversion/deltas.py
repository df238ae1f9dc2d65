"""`spio diff -o`: the file that gets A − B."""

import os
import time
from collections.abc import Callable, Sequence

from spio_cli.codecs.objects import Header
from spio_cli.codecs.opening import Input
from spio_cli.conversion.request import Request
from spio_cli.conversion.run import convert_matrix
from spio_cli.core.errors import UsageError
from spio_cli.matrix.matrix import Matrix


def delta_writer(request: Request, *, inputs: Sequence[Input]) -> Callable[[Matrix, Header], None]:
    """The function takes the difference, and the header of A."""
    for path in inputs:
        if isinstance(path, str) and path != "-" and os.path.realpath(path) == os.path.realpath(request.path):
            raise UsageError("the difference would replace one of the two", file=path, hint="give -o another name")

    def write(delta: Matrix, left: Header) -> None:
        header = Header("csr", delta.shape, delta.dtype, stored=delta.nnz, is_vector=left.is_vector)
        convert_matrix(delta, header, request, started=time.perf_counter())

    return write
