"""From CuPy's matrices to CSR, and from CSR to its transpose and other layouts, all on the device."""

from dataclasses import replace
from typing import Any

from spio_cli.compute.contract import Multiplication, Unsuited
from spio_cli.compute.cuda.device import cupy
from spio_cli.compute.cuda.program import Program
from spio_cli.core.arrays import DType
from spio_cli.core.errors import InputError, RequestError
from spio_cli.core.rules import Rule
from spio_cli.layouts.bsr import Bsr
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.dia import Dia
from spio_cli.matrix.band import index_dtype

_LANES = 8


def copy_as_csr(matrix: Any, dtype: DType) -> Csr:
    """Of a sparse matrix or an array of CuPy. Repeats are summed."""
    from cupyx.scipy import sparse

    xp = cupy()
    if not sparse.issparse(matrix):
        table = matrix[:, None] if matrix.ndim == 1 else matrix
        matrix = sparse.csr_matrix(table.astype(xp.result_type(table.dtype, dtype), copy=False))
    theirs = matrix.tocsr()
    rows, cols = map(int, theirs.shape)
    nnz = int(theirs.indptr[-1])
    is_whole = len(theirs.indptr) == rows + 1 and 0 <= nnz <= min(len(theirs.indices), len(theirs.data))
    values = theirs.data[:nnz].astype(dtype)
    if not xp.can_cast(theirs.dtype, dtype) and (xp.isinf(values) & xp.isfinite(theirs.data[:nnz])).any():
        raise RequestError(f"a value is too large for {dtype}", hint="leave out dtype=, or scale the matrix")
    csr = Csr(shape=(rows, cols), pointers=theirs.indptr.copy(), indices=theirs.indices[:nnz].copy(), values=values)
    faults = xp.zeros(2, bool)
    if is_whole:
        _run("inspect", csr, (cols, nnz), (faults,))
    is_broken, is_unsorted = faults.get()
    if is_broken or not is_whole:
        message = "the CuPy matrix has a pointer or an index out of range"
        raise InputError(message, rule=Rule.INVALID_INDEX, hint="check the arrays that it was made from")
    if not is_unsorted:
        return csr
    own = sparse.csr_matrix((csr.values, csr.indices, csr.pointers), csr.shape)
    own.sum_duplicates()
    return replace(csr, pointers=own.indptr, indices=own.indices, values=own.data)


def transposed(csr: Csr) -> Csr:
    xp = cupy()
    rows, cols = csr.shape
    order = xp.argsort(csr.indices)  # CuPy's sort is stable
    pointers = xp.searchsorted(csr.indices[order], xp.arange(cols + 1)).astype(csr.pointers.dtype)
    indices = (xp.searchsorted(csr.pointers, order, "right") - 1).astype(csr.indices.dtype)
    return Csr(shape=(cols, rows), pointers=pointers, indices=indices, values=csr.values[order])


def diagonal_and_largest(csr: Csr) -> tuple[Any, Any]:
    """Of each row: its diagonal entry, and its largest magnitude."""
    xp = cupy()
    diagonal = xp.zeros(csr.shape[0], csr.dtype)
    largest = xp.empty(csr.shape[0], xp.finfo(csr.dtype).dtype)
    _run("survey", csr, (), (diagonal, largest))
    return diagonal, largest


def as_dia(csr: Csr, most_slots: float) -> Dia:
    xp = cupy()
    rows, cols = csr.shape
    marks = xp.zeros(rows + cols, bool)
    _run("mark_diagonals", csr, (), (marks,))
    offsets = (xp.flatnonzero(marks) - rows).astype(index_dtype(rows, cols))
    if len(offsets) * rows > most_slots:
        raise Unsuited(f"it has {len(offsets):,} diagonals")
    slots = xp.zeros(len(offsets) * rows, csr.dtype)
    _run("fill_diagonals", csr, (), (xp.cumsum(marks, dtype=xp.int64), slots))
    return Dia(shape=csr.shape, offsets=offsets, values=slots)


def as_dense_blocks(csr: Csr, side: int) -> Bsr:
    xp = cupy()
    refusal = Unsuited(f"it is not made of dense blocks of {side} × {side}")
    if csr.shape[0] % side or csr.shape[1] % side:
        raise refusal
    indices = xp.empty(len(csr.values) // side**2, csr.indices.dtype)
    slots = xp.empty_like(csr.values)
    has_failed = xp.zeros(1, bool)
    _run("fill_blocks", csr, (), (indices, slots, has_failed), side=side)
    if has_failed.get()[0]:
        raise refusal
    pointers = csr.pointers[::side] // side**2
    return Bsr(shape=csr.shape, block_rows=side, block_cols=side, pointers=pointers, indices=indices, values=slots)


def _run(kernel: str, csr: Csr, sizes: tuple[int, ...], outputs: tuple[Any, ...], side: int = 1) -> None:
    task = Multiplication(matrix=csr, nnz=len(csr.values), algorithm="default")
    rows = csr.shape[0]
    program = Program("converting", task, LANES=_LANES, SIDE=side)
    program.run(kernel, _LANES * rows, rows, *sizes, csr.pointers, csr.indices, csr.values, *outputs)
