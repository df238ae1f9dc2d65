"""A matrix that lives on a device, with the products that it has needed so far."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from spio_cli.compute import sampling
from spio_cli.compute.candidates import candidates, matrix_of
from spio_cli.compute.contract import Multiplication, Product
from spio_cli.compute.homes import Home, Pick
from spio_cli.compute.traits import traits_of
from spio_cli.core.arrays import DType
from spio_cli.core.context import Context
from spio_cli.core.errors import CheckError, RequestError
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.registry import LAYOUT_PARAMETERS, LAYOUTS, LayoutOptions
from spio_cli.layouts.shared.base import Layout
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix

_TABLE_PRODUCTS_KEPT = 4  # each has threads or scratch arrays of its own


class Prepared(NamedTuple):
    pick: Pick
    product: Product
    seconds: float | None = None  # if it was timed


class Pin(NamedTuple):
    """What the user has fixed of the kernel."""

    options: LayoutOptions = LayoutOptions()
    algorithm: str | None = None

    def kernels_of(self, home: Home) -> list[tuple[str, str]]:
        layout = self.options.layout
        allowed = [each for each in home.kernels if layout in (None, each[0]) and self.algorithm in (None, each[1])]
        if not allowed:
            have = ", ".join(" ".join(each).removesuffix(" default") for each in home.kernels)
            asked = " ".join(filter(None, [layout, self.algorithm]))
            raise RequestError(f"the device {home.name} has no kernel {asked!r}", hint=f"there are: {have}")
        self.options.require_parameters_of([LAYOUTS[name] for name, _ in allowed])
        parameters = self.options.given.keys() & LAYOUT_PARAMETERS.keys()
        return [each for each in allowed if all(map(LAYOUTS[each[0]].takes, parameters))] or allowed


@dataclass(frozen=True, eq=False)
class Resident:
    """`csr` is its own copy, since kernels check no bounds and so may read nothing that a caller can still change."""

    csr: Csr
    home: Home
    context: Context
    pin: Pin = Pin()  # noqa: RUF009
    search: Callable[["Resident"], Prepared] | None = None  # in place of the prediction

    def __post_init__(self) -> None:
        # Kernels take a slot of zero bits for padding. A stored zero is an entry, and makes NaN of an infinity.
        values = self.csr.values
        if not values.all():
            negative_zero = self.home.xp.asarray(np.array([-0.0], values.dtype))  # CuPy would fill with +0 for a scalar
            self.home.xp.copyto(values, negative_zero, where=values == 0)

    @property
    def nnz(self) -> int:
        return len(self.csr.values)

    @cached_property
    def chosen(self) -> Prepared:
        """The kernel for vectors. There must be entries."""
        return self.search(self) if self.search else self._predicted()

    def adjoint(self) -> "Resident":
        """A pin is not passed on: what suits a matrix may not be able to hold its transpose."""
        if not self.nnz:
            pointers = self.home.xp.zeros(self.csr.shape[1] + 1, self.csr.pointers.dtype)
            return replace(self, csr=replace(self.csr, shape=self.csr.shape[::-1], pointers=pointers))
        csr = self.home.transposed(self.csr, self.context)
        if csr.dtype.kind == "c":
            self.home.xp.conjugate(csr.values, out=csr.values)
        return replace(self, csr=csr, pin=Pin())

    def widened(self, dtype: DType) -> "Resident":
        return replace(self, csr=replace(self.csr, values=self.csr.values.astype(dtype)))

    def on_host(self) -> Matrix:
        arrays: dict[str, Any] = {
            name: sampling.on_host(getattr(self.csr, name)) for name in ("pointers", "indices", "values")
        }
        return matrix_of(Csr(shape=self.csr.shape, **arrays), self.context)

    def laid_out(self, options: LayoutOptions, *, is_predicted: bool = False) -> Layout:
        if options.given.keys() <= {"layout", "dtype"} and options.layout == "csr":
            return self.csr
        is_named = bool(self.pin.options.layout)
        options = options.replace(dtype=None)
        return self.home.laid_out(self.csr, options, self.context, is_predicted=is_predicted, is_named=is_named)

    def product(self, layout: Layout, algorithm: str, columns: int | None = None, order: str = "row") -> Product:
        threads = self.context.threads.count
        return self.home.product(
            Multiplication(
                matrix=layout, nnz=self.nnz, algorithm=algorithm, columns=columns, order=order, threads=threads
            )
        )

    def table_product(self, columns: int, order: str) -> Product:
        kept = self._table_products
        product = kept.get((columns, order)) or self.product(self.csr, self.home.table_algorithm, columns, order)
        kept[columns, order] = product
        for oldest in list(kept)[:-_TABLE_PRODUCTS_KEPT]:
            kept.pop(oldest, None)
        return product

    @cached_property
    def _table_products(self) -> dict[tuple[int, str], Product]:
        return {}

    def _predicted(self) -> Prepared:
        sample = sampling.sample_of(self.csr)
        reasons = []
        for pick, is_predicted in self._picks(sample):
            try:
                product = self.product(self.laid_out(pick.options, is_predicted=is_predicted), pick.algorithm)
            except (RequestError, MemoryError) as refusal:
                reasons.append(f"{pick.label}: {str(refusal) or 'out of memory'}")
                continue
            self._check(pick, product, sample)
            return Prepared(pick, product)
        raise RequestError(f"no kernel can take this matrix: {'; '.join(reasons)}")

    def _picks(self, sample: list[Band]) -> Iterator[tuple[Pick, bool]]:
        """The predicted ones that the pin allows, and then all that it allows; each with whether it is predicted."""
        allowed = self.pin.kernels_of(self.home)
        given = self.pin.options.replace(layout=None, dtype=None).given
        for pick in self.home.predicted(traits_of(self.csr, sample)):
            if (pick.options.layout, pick.algorithm) in allowed and not given:
                yield pick, True
        for layout, algorithm in allowed:
            if layout == "csr":
                yield Pick(self.pin.options.replace(layout=layout), algorithm), False
            else:
                yield Pick(candidates(self.on_host(), layout, self.pin.options, tune=False)[0], algorithm), False

    def _check(self, pick: Pick, product: Product, sample: list[Band]) -> None:
        xp = self.home.xp
        period = sampling.trial_period(product.dtype)
        (cols,) = product.x_shape
        x = xp.empty((cols // len(period) + 1, len(period)), product.dtype)
        x[:] = xp.asarray(period)
        x = x.ravel()[:cols]
        y = xp.full(product.y_shape, np.nan, product.dtype)
        product(x, y)
        if mismatch := sampling.first_mismatch(sample, period, y):
            raise wrong_kernel(pick, found=mismatch.found, expected=mismatch.expected)


def wrong_kernel(pick: Pick, *, found: Any, expected: Any) -> CheckError:
    message = f"the kernel {pick.label} gave {found} where {expected} is right"
    return CheckError(message, hint="this is a fault in spio; pin another kernel with layout= and algorithm=")


@cache
def home_on(device: str) -> Home:
    """Each device's modules load its library of solvers."""
    if device == "cuda":
        from spio_cli.compute.cuda.home import Gpu

        return Gpu()
    from spio_cli.compute.cpu.home import Processor

    return Processor()
