"""Write matrices and vectors as PETSc's binary viewer does."""

from collections.abc import Iterator

import numpy as np

from spio_cli.codecs.binary.placing import in_order, write_arrays
from spio_cli.codecs.contract import Output, Writing
from spio_cli.codecs.formats.petsc.classes import DENSE, INDEX_SET, MATRIX, VECTOR, IndexSet
from spio_cli.core import limits
from spio_cli.core.arrays import DType
from spio_cli.core.errors import RequestError
from spio_cli.files.sinks import Sink
from spio_cli.layouts.shared.plan import ArraySpec, Piece, Plan


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    if len({output.plan.dtype for output in outputs}) > 1:
        raise RequestError("a PETSc file has one scalar type", hint="pass --dtype, or pick one matrix with --object")
    is_large = any(max(output.plan.shape) > limits.INT32_MAX for output in outputs)
    if is_large and writing.index_type == "i32":
        raise RequestError("the shape does not fit PETSc's 32-bit sizes", hint="use --index-type i64")
    integer = np.dtype(">i8" if is_large or writing.index_type == "i64" else ">i4")
    waiting: list[IndexSet] = [extra.original for extra in writing.extras]
    for position, output in enumerate(outputs):
        while waiting and waiting[0].objects_before <= position:
            _write_index_set(sink, waiting.pop(0), integer)
        plan = output.plan
        if plan.layout == "dense":
            header = [VECTOR, plan.shape[0]] if output.is_vector else [MATRIX, *plan.shape, DENSE]
            write_arrays(sink, in_order(plan, "row"), [np.array(header, integer).tobytes(), "values"], byte_order=">")
        else:
            header = [MATRIX, *plan.shape, min(plan.nnz, np.iinfo(integer).max)]
            contents: list[bytes | str] = [np.array(header, integer).tobytes(), "lengths", "indices", "values"]
            write_arrays(sink, _with_lengths(plan, integer), contents, byte_order=">")
    for index_set in waiting:
        _write_index_set(sink, index_set, integer)


def _write_index_set(sink: Sink, index_set: IndexSet, integer: DType) -> None:
    indices = index_set.indices[:]
    stored = indices.astype(integer)
    if (stored != indices).any():
        raise RequestError("an index set does not fit PETSc's 32-bit indices", hint="use --index-type i64")
    sink.write(np.array([INDEX_SET, len(stored)], integer).tobytes() + stored.tobytes())


def _with_lengths(plan: Plan, integer: DType) -> Plan:
    def pieces() -> Iterator[Piece]:
        reached = 0
        for piece in plan.pieces():  # a CSR's pointers come in order, after a piece with the first alone
            if piece.array != "pointers":
                yield piece
            elif piece.start and len(piece.data):
                yield Piece("lengths", piece.start - 1, np.diff(piece.data, prepend=reached))
                reached = int(piece.data[-1])

    arrays = {"lengths": ArraySpec(integer, plan.shape[0]), "indices": ArraySpec(integer, plan.nnz)}
    return plan.with_pieces(pieces, arrays=plan.arrays | arrays)
