"""Y = alpha A X + beta Y for CSR, with X and Y both by rows or both by columns."""

from functools import partial

import numpy as np

from spio_cli.compute.cpu.sharing import Binding, Step, balanced, even, scalars, share_count, step
from spio_cli.core.arrays import Array
from spio_cli.native import processor
from spio_cli.native.kernels import Kernels, Operand

kernels = Kernels("spio_cli.compute.cpu.table_kernels")

_LINE_BYTES = 64
_SUM_REGISTERS = 8
_TURNED_BYTES = 128  # of each row of X at a time, which bounds the copy of an X that is stored by columns
_CHUNKS_A_THREAD = 16  # so that one which wakes late, or meets rows that miss the cache, holds up no other


def table_product(task: Binding) -> list[Step]:
    assert task.columns
    chunks = _RowChunks(task)
    if task.order == "row":
        register_bytes = 64 if processor.instruction_set() == "x86-64-v4" else 32
        return chunks.steps("rows", task.x, task.columns, most_bytes=_SUM_REGISTERS * register_bytes)
    # X is turned a panel at a time, so that an entry reads one run of memory and not a place in each column.
    cols = task.matrix.shape[1]
    most = min(_TURNED_BYTES // task.dtype.itemsize, task.columns)
    turned = np.empty(cols * most, task.dtype)
    steps = []
    for left in range(0, task.columns, most):
        width = min(most, task.columns - left)
        steps.append(
            step(kernels.to_rows, even(cols, task), height=cols, left=left, width=width, x=task.x, panel=turned)
        )
        steps += chunks.steps("columns", turned, width, most_bytes=_TURNED_BYTES, left=left)
    return steps


class _RowChunks:
    """The rows, cut once for the steps over all panels."""

    def __init__(self, task: Binding) -> None:
        self._task = task
        self._threads = share_count(task)
        spans = balanced(task.matrix.pointers, task, parts=_CHUNKS_A_THREAD * self._threads if self._threads > 1 else 1)
        self._cuts = np.array([0, *(last for _, last in spans)], np.int64)

    def steps(self, order: str, x: Array | Operand, columns: int, *, most_bytes: int, **arguments: int) -> list[Step]:
        task = self._task
        csr = task.matrix
        size = task.dtype.itemsize
        panel = min(1 << (columns - 1).bit_length(), most_bytes // size)  # a power of two, so that few are compiled
        fullness = "part" if columns % panel else "whole"
        counter = np.zeros(1, np.int64)
        call = getattr(kernels, f"by_{order}_{panel}_{_LINE_BYTES // size}_{fullness}").bound(
            counter=counter,
            chunks=len(self._cuts) - 1,
            cuts=self._cuts,
            pointers=csr.pointers,
            indices=csr.indices,
            values=csr.values,
            base=csr.base,
            columns=columns,
            x=x,
            y=task.y,
            scalars=scalars(task),
            **arguments,
        )
        return [[partial(counter.fill, 0)], [call] * self._threads]
