"""What an operator needs of the device that it lives on."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

from spio_cli.compute.contract import Multiplication, Product
from spio_cli.compute.labels import kernel_label
from spio_cli.compute.traits import Traits
from spio_cli.compute.vectors import Space
from spio_cli.core.arrays import DType
from spio_cli.core.context import Context
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.layouts.shared.base import Layout


class Pick(NamedTuple):
    """A kernel: a layout with its parameters, and an algorithm."""

    options: LayoutOptions
    algorithm: str = "default"

    @classmethod
    def of(cls, layout: str, algorithm: str = "default", **parameters: Any) -> "Pick":
        return cls(LayoutOptions(layout=layout, **parameters), algorithm)

    @property
    def label(self) -> str:
        return kernel_label(self.options.layout or "csr", self.options.given, self.algorithm)

    @property
    def keywords(self) -> dict[str, Any]:
        """Those that pin it."""
        return {**self.options.given, "algorithm": self.algorithm}


class Home(ABC):
    """Its CSR matrices count from 0, have sorted rows without repeats, and lie in its own memory."""

    name: str
    xp: Any  # NumPy or CuPy
    linear_operator: type
    kernels: tuple[tuple[str, str], ...]  # for a vector: each a layout and an algorithm
    table_algorithm: str

    @abstractmethod
    def copy_of(self, csr: Csr) -> Csr:
        """Of a matrix in the host's memory."""

    @abstractmethod
    def transposed(self, csr: Csr, context: Context) -> Csr:
        """In new arrays."""

    @abstractmethod
    def predicted(self, traits: Traits) -> Iterator[Pick]:
        """The likely fastest first. The last takes any matrix."""

    @abstractmethod
    def laid_out(
        self, csr: Csr, options: LayoutOptions, context: Context, *, is_predicted: bool, is_named: bool
    ) -> Layout:
        """Raises RequestError if it is not worth building; a layout that the user named is given more room."""

    @abstractmethod
    def product(self, task: Multiplication) -> Product: ...

    @abstractmethod
    def space(self, size: int, dtype: DType, threads: int) -> Space: ...

    @abstractmethod
    def table(self, x: Any, dtype: Any, order: str) -> Any:
        """x as a product takes it, copied only if need be."""

    def wait(self) -> None:  # noqa: B027
        """For the end of the work that was started."""
