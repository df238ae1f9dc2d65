"""What a device is asked for, and the product that it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from spio_cli.core.arrays import DType
from spio_cli.core.errors import RequestError

Call: TypeAlias = Callable[[], object]


class Unsuited(RequestError):
    """This kernel cannot take this matrix, though another may."""


@dataclass(frozen=True, kw_only=True)
class Multiplication:
    """y = alpha A x + beta y. The layout's arrays are on the device, are valid, and do not change."""

    matrix: Any
    nnz: int
    algorithm: str
    alpha: Any = 1
    beta: Any = 0
    transpose: bool = False
    columns: int | None = None  # of x and y, if they are tables
    order: str = "row"  # in which both tables are stored
    threads: int = 1

    @property
    def dtype(self) -> DType:
        return self.matrix.dtype

    @property
    def shapes(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Of x and of y."""
        rows, cols = self.matrix.shape[::-1] if self.transpose else self.matrix.shape
        width = () if self.columns is None else (self.columns,)
        return (cols, *width), (rows, *width)


class Repacking(NamedTuple):
    """The copy of the matrix that an algorithm made for itself."""

    matrix_bytes: int
    padding: int
    narrowed: str | None


class Product(ABC):
    """Set up once, and then run on any x into any y. With beta = 0, y may hold anything beforehand.

    Without `transpose`, a slot of zero bits in a padded layout is no entry: it adds nothing, whatever x holds.
    """

    def __init__(self, task: Multiplication, repacking: Repacking | None) -> None:
        self.dtype = task.dtype
        self.x_shape, self.y_shape = task.shapes
        self.repacking = repacking
        self._order = task.order

    def __call__(self, x: Any, y: Any) -> None:
        self.bound(x, y)()

    def bound(self, x: Any, y: Any) -> Call:
        """For a loop that uses the same two arrays again and again. Kernels check no bounds, so this does."""
        for name, array, shape in (("x", x, self.x_shape), ("y", y, self.y_shape)):
            is_in_order = array.flags.c_contiguous if self._order == "row" else array.flags.f_contiguous
            if not (is_in_order and array.shape == shape and array.dtype == self.dtype):
                raise ValueError(f"{name} must be {np.dtype(self.dtype)} of shape {shape}, stored by {self._order}s")
        x_start = self._address(x)
        y_start = self._address(y)
        if x_start < y_start + y.nbytes and y_start < x_start + x.nbytes:
            raise ValueError("x and y must not overlap")
        return self._bound(x, y)

    @abstractmethod
    def _address(self, array: Any) -> int: ...

    @abstractmethod
    def _bound(self, x: Any, y: Any) -> Call: ...
