"""Y = alpha A X + beta Y for CSR, with X and Y both by rows or both by columns."""

from typing import Any

import numpy as np

from spio_cli.compute.cpu.sharing import Binding, Step, balanced, even, scalars, step
from spio_cli.native import processor
from spio_cli.native.kernels import Kernel, Kernels

kernels = Kernels("spio_cli.compute.cpu.table_kernels")

_LINE_BYTES = 64
_TURNED_BYTES = 128  # of each row of X at a time, which bounds the copy of an X that is stored by columns


def table_product(task: Binding) -> list[Step]:
    return _by_rows(task) if task.order == "row" else _by_columns(task)


def _by_rows(task: Binding) -> list[Step]:
    assert task.columns
    register_bytes = 64 if processor.instruction_set() == "x86-64-v4" else 32
    kernel = _kernel("rows", task, task.columns, most_bytes=8 * register_bytes)
    return [step(kernel, balanced(task.matrix.pointers, task), columns=task.columns, x=task.x, **_operands(task))]


def _by_columns(task: Binding) -> list[Step]:
    """X is turned a panel at a time, so that an entry reads one run of memory and not a place in each column."""
    assert task.columns
    rows, cols = task.matrix.shape
    most = min(_TURNED_BYTES // task.dtype.itemsize, task.columns)
    panel = np.empty(cols * most, task.dtype)
    spans = balanced(task.matrix.pointers, task)
    steps = []
    for left in range(0, task.columns, most):
        width = min(most, task.columns - left)
        kernel = _kernel("columns", task, width, most_bytes=_TURNED_BYTES)
        steps += [
            step(kernels.to_rows, even(cols, task), height=cols, left=left, width=width, x=task.x, panel=panel),
            step(kernel, spans, height=rows, left=left, columns=width, x=panel, **_operands(task)),
        ]
    return steps


def _kernel(order: str, task: Binding, columns: int, *, most_bytes: int) -> Kernel:
    """Panels are powers of two, so that few kernels are compiled."""
    panel = min(1 << (columns - 1).bit_length(), most_bytes // task.dtype.itemsize)
    fullness = "part" if columns % panel else "whole"
    return getattr(kernels, f"by_{order}_{panel}_{_LINE_BYTES // task.dtype.itemsize}_{fullness}")


def _operands(task: Binding) -> dict[str, Any]:
    csr = task.matrix
    matrix = {"pointers": csr.pointers, "indices": csr.indices, "values": csr.values, "base": csr.base}
    return {**matrix, "y": task.y, "scalars": scalars(task)}
