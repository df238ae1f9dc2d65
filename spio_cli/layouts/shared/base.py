"""What all layouts share: a shape, an index base, and fields that are either arrays or parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np

from spio_cli.core.arrays import Array, DType


@dataclass(frozen=True, kw_only=True, eq=False)
class Layout:
    """A sparse matrix as flat arrays. Stored indices and pointers count from `base`."""

    name: ClassVar[str]
    shape: tuple[int, int]
    base: int = 0

    def to_scipy(self) -> Any:
        """The matrix as a SciPy sparse array. CSR, CSC, COO and BSR at base 0 share their arrays with it."""
        from spio_cli.layouts import scipy_bridge

        return scipy_bridge.to_scipy(self)


def arrays_of(layout: Layout) -> dict[str, Array]:
    return {name: value for name, value in _own_fields(layout).items() if hasattr(value, "dtype")}


def parameters_of(layout: Layout) -> dict[str, int | str]:
    return {name: value for name, value in _own_fields(layout).items() if isinstance(value, int | str)}


def value_dtype(layout: Layout) -> DType:
    return np.result_type(*(array.dtype for name, array in arrays_of(layout).items() if name.endswith("values")))


def index_types(arrays: Mapping[str, Any]) -> tuple[str | None, str | None]:
    """NumPy's names for the types of a layout's indices and of its pointers, as far as it has them."""

    def first(*names: str) -> str | None:
        return next((arrays[name].dtype.name for name in names if name in arrays), None)

    return first("indices", "cols", "ell_indices", "offsets"), first("pointers", "hack_offsets", "slice_offsets")


def _own_fields(layout: Layout) -> dict[str, Any]:
    return {field.name: getattr(layout, field.name) for field in fields(layout) if field.name not in ("shape", "base")}
