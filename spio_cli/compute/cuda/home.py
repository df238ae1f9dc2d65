"""The GPU as the home of an operator, and which kernel is fastest there."""

from collections.abc import Iterator
from typing import Any

from spio_cli.compute.candidates import affordable_plan, matrix_of
from spio_cli.compute.contract import Multiplication, Product, Unsuited
from spio_cli.compute.cuda import converting, products, repacked
from spio_cli.compute.cuda.device import cupy, device_properties, downloaded, require_gpu, uploaded
from spio_cli.compute.cuda.tables import LOAD_BYTES
from spio_cli.compute.cuda.vectors import CudaSpace
from spio_cli.compute.homes import Home, Pick
from spio_cli.compute.traits import MOST_DIAGONAL_SLOTS, Traits
from spio_cli.compute.vectors import Space
from spio_cli.core.arrays import DType
from spio_cli.core.context import Context
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.layouts.shared.base import Layout

_FEW_ENTRIES = 1 << 18  # a launch then takes longer than its work
_CACHED_ENTRIES = 1 << 21  # the matrix then stays in the cache, and shorter indices gain nothing
_CACHED_X_BYTES = 1 << 18
_STREAMED_ROW = 32  # entries, or so many times the mean, beyond which a row holds up the others
_STREAMED_MEANS = 4
_LONGEST_STREAMED_ROW = 256
_READS_OF_A_WINDOW = 4  # of each element, which repay copying it to shared memory


class Gpu(Home):
    name = "cuda"
    kernels = products.VECTOR_KERNELS
    table_algorithm = "adaptive"

    def __init__(self) -> None:
        require_gpu()
        from cupyx.scipy.sparse.linalg import LinearOperator

        self.xp = cupy()
        self.linear_operator = LinearOperator

    def copy_of(self, csr: Csr) -> Csr:
        return uploaded(csr)

    def transposed(self, csr: Csr, context: Context) -> Csr:
        return converting.transposed(csr)

    def predicted(self, traits: Traits) -> Iterator[Pick]:
        if traits.nnz > _FEW_ENTRIES and traits.has_full_diagonals and not traits.narrows:
            yield Pick.of("dia")
        if traits.nnz > _CACHED_ENTRIES:
            if traits.is_scattered and traits.x_bytes > _CACHED_X_BYTES:
                yield Pick.of("csr", "swept")
            if traits.block_side > 1 and not traits.narrows:
                yield Pick.of("bsr", block=(traits.block_side,) * 2)
            if _repays_a_window(traits):
                yield Pick.of("csr", "staged")
        if traits.nnz > (_FEW_ENTRIES if traits.narrows else _CACHED_ENTRIES):
            yield Pick.of("csr", "packed")
        yield Pick.of("csr", "stream" if _has_even_rows(traits) else "adaptive")

    def laid_out(
        self, csr: Csr, options: LayoutOptions, context: Context, *, is_predicted: bool, is_named: bool
    ) -> Layout:
        """A predicted layout is built on the device or not at all. Any other may be built on the host."""
        try:
            if options.given == {"layout": "dia"}:
                return converting.as_dia(csr, most_slots=MOST_DIAGONAL_SLOTS * len(csr.values))
            side = options.given.get("block", (0, 0))[0]
            if options.given == {"layout": "bsr", "block": (side, side)}:
                return converting.as_dense_blocks(csr, side)
        except Unsuited:
            if is_predicted:
                raise
        plan = affordable_plan(matrix_of(downloaded(csr), context), options, is_named=is_named)
        return uploaded(plan.build())

    def product(self, task: Multiplication) -> Product:
        return products.product(task)

    def space(self, size: int, dtype: DType, threads: int) -> Space:
        return CudaSpace(size, dtype)

    def table(self, x: Any, dtype: Any, order: str) -> Any:
        x = self.xp.asarray(x, dtype, order)
        return x.copy(order) if x.ndim == 2 and x.data.ptr % LOAD_BYTES else x

    def wait(self) -> None:
        self.xp.cuda.get_current_stream().synchronize()


def _has_even_rows(traits: Traits) -> bool:
    return traits.longest_row <= min(max(_STREAMED_ROW, _STREAMED_MEANS * traits.mean_row), _LONGEST_STREAMED_ROW)


def _repays_a_window(traits: Traits) -> bool:
    """Whether "staged" would keep a window of x for each block of rows, on every multiprocessor."""
    window = traits.reach + repacked.WINDOW_ROWS * traits.cols / traits.rows
    return (
        _has_even_rows(traits)
        and traits.rows >= repacked.WINDOW_ROWS * device_properties()["multiProcessorCount"]
        and window <= repacked.table_capacity(traits.value_bytes, repacked.WINDOW_SHARE)
        and repacked.WINDOW_ROWS * traits.mean_row >= _READS_OF_A_WINDOW * window
    )
