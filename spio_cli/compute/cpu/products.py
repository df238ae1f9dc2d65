"""Make a product on the processor."""

import os
import threading
import weakref
from functools import partial

from spio_cli.compute.contract import Call, Multiplication, Product
from spio_cli.compute.cpu import stored
from spio_cli.compute.cpu.repacked import repack
from spio_cli.compute.cpu.sharing import Binding, Schedule, balanced, scalars, step
from spio_cli.compute.cpu.swept import sweep
from spio_cli.compute.cpu.tables import table_product
from spio_cli.compute.cpu.team import Team
from spio_cli.compute.cpu.transposed import transposed_product
from spio_cli.core.arrays import Array

REPACKING = {"packed": repack, "swept": sweep}
VECTOR_KERNELS = (
    *((layout, "default") for layout in ("csr", "coo", "ell", "hell", "hyb", "sell", "dia", "bsr")),
    *(("csr", algorithm) for algorithm in REPACKING),
)
"""Each is a layout and an algorithm."""


class CpuProduct(Product):
    """Threads may share it, and then take turns, because the steps share their scratch arrays."""

    _team: Team

    def __init__(self, task: Binding, schedule: Schedule) -> None:
        super().__init__(task, schedule.repacking)
        self._steps = schedule.steps
        self._x = task.x
        self._y = task.y
        self._start_threads()

    def close(self) -> None:
        """End its threads now, and not when it is collected."""
        self._team.close()

    def _address(self, array: Array) -> int:
        return array.ctypes.data

    def _bound(self, x: Array, y: Array) -> Call:
        if not y.flags.writeable:
            raise ValueError("y must be writable")
        return partial(self._run, x.ctypes.data, y.ctypes.data, (x, y))

    def _run(self, x_address: int, y_address: int, _alive: object) -> None:
        if self._process != os.getpid():  # threads do not survive a fork
            self._start_threads()
        with self._turn:
            if self._team.is_closed:
                self._team = self._new_team()
            self._x.address.value = x_address
            self._y.address.value = y_address
            for calls in self._steps:
                self._team.run(calls)

    def _start_threads(self) -> None:
        self._process = os.getpid()
        self._turn = threading.Lock()
        self._team = self._new_team()

    def _new_team(self) -> Team:
        team = Team(max(map(len, self._steps)))
        weakref.finalize(self, team.close)
        return team


def product(asked: Multiplication) -> CpuProduct:
    task = Binding(**vars(asked))
    if task.algorithm in REPACKING:
        return CpuProduct(task, REPACKING[task.algorithm](task))
    if task.columns:
        return CpuProduct(task, Schedule(table_product(task)))
    return CpuProduct(task, Schedule(transposed_product(task) if task.transpose else stored.product(task)))


def sampled_product(asked: Multiplication, right: Array) -> CpuProduct:
    """alpha X rightᵀ on the pattern of a CSR matrix, plus beta y. Its y has an element for each entry."""
    task = Binding(**vars(asked))
    csr = task.matrix
    calls = step(
        stored.row_kernels.sddmm,
        balanced(csr.pointers, task),
        pointers=csr.pointers,
        indices=csr.indices,
        base=csr.base,
        columns=right.shape[1],
        right=right,
        x=task.x,
        y=task.y,
        scalars=scalars(task),
    )
    sampled = CpuProduct(task, Schedule([calls]))
    sampled.x_shape = (csr.shape[0], right.shape[1])
    sampled.y_shape = (task.nnz,)
    return sampled
