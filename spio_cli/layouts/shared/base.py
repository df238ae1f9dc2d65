"""What all layouts share: a shape, an index base, and fields that are either arrays or parameters."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np

from spio_cli.core.arrays import Array, DType, type_name
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, SpioError
from spio_cli.core.rules import Rule
from spio_cli.core.units import entries
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.layouts.shared.scanning import Entries, Reading
from spio_cli.layouts.shared.validation import require_shape
from spio_cli.matrix.band import Triplets

COMMON_FIELDS = ("shape", "base", "row_labels", "col_labels", "symmetry", "comments", "keeps_bool")
_INDEX_ARRAYS = ("indices", "cols", "ell_indices", "offsets")
_POINTER_ARRAYS = ("pointers", "hack_offsets", "slice_offsets")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Layout:
    """A sparse matrix as flat arrays. Stored indices and pointers count from `base`."""

    name: ClassVar[str]
    shape: tuple[int, int]
    base: int = 0
    row_labels: Sequence[str] | None = None
    col_labels: Sequence[str] | None = None
    symmetry: str = "general"  # the arrays hold both triangles all the same; `write` checks that it still holds
    comments: Sequence[str] = ()
    keeps_bool: bool = False  # the caller asked for a pattern, or gave one

    @property
    def dtype(self) -> DType:
        """The type of the values; bool for a pattern."""
        return value_dtype(self)

    @property
    def nnz(self) -> int:
        """The entries, without padding. A layout that has padding counts them each time."""
        if self.name != "dense" and not LAYOUTS[self.name].padded:
            return slots_of(self)
        return sum(part.data.nnz for part in scan_layout(self, Reading(Context())))

    def __repr__(self) -> str:
        try:
            count = entries(self.nnz)
            dtype = self.dtype.name
        except (SpioError, AttributeError, TypeError, ValueError):  # a caller's own arrays may be anything
            count = "invalid arrays"
            dtype = ""
        parameters = [f"{name}={value!r}" for name, value in (parameters_of(self) | {"base": self.base}).items()]
        parts = [" × ".join(f"{side:,}" for side in self.shape), count, dtype, *parameters]
        return f"<{type(self).__name__} {', '.join(filter(None, parts))}>"

    def to_scipy(self, dtype: Any = None) -> Any:
        """The matrix as a SciPy sparse array. CSR, CSC, COO and BSR at base 0 share their arrays with it.

        A pattern becomes float64 ones, since sums of bool stop at True; unless it was asked for, or `dtype` is given.
        """
        import scipy.sparse

        matrix = self._in_scipy(scipy.sparse)
        if dtype is None and matrix.dtype == bool and not self.keeps_bool:
            dtype = np.float64
        if dtype is not None:  # SciPy's own astype would sort the arrays that it shares, and sum repeats
            matrix.data = matrix.data.astype(dtype, copy=False)
        return matrix

    def _in_scipy(self, sparse: Any) -> Any:
        """As COO, for a layout that SciPy lacks."""
        parts = [part.data.triplets() for part in scan_layout(self, Reading(Context()))]
        if not parts:
            return sparse.coo_array(self.shape, dtype=value_dtype(self))
        entries = Triplets.joined(parts)
        return sparse.coo_array((entries.values, (entries.rows, entries.cols)), self.shape)

    def _from_zero(self, indices: Array) -> Array:
        """Indices or pointers as SciPy takes them."""
        signed = indices if indices.dtype.kind == "i" else indices.astype(np.int64)
        return signed - self.base if self.base else signed


def scan_layout(layout: Layout, reading: Reading) -> Iterator[Entries]:
    """Validate a layout whose arrays came from outside, and yield its entries."""
    if layout.base not in (0, 1):
        raise InputError(f"the index base is {layout.base}, not 0 or 1", rule=Rule.INVALID_HEADER)
    require_shape(layout.shape)
    for name, array in arrays_of(layout).items():
        if not holds_values(name) and array.dtype.kind not in "iu":
            raise InputError(f"{name} holds {array.dtype}, not integers", rule=Rule.INVALID_HEADER)
    return LAYOUTS[layout.name].module.scan(layout, reading)


def holds_values(array_name: str) -> bool:
    return array_name.endswith("values")


def array_names(layout_class: type[Layout]) -> tuple[str, ...]:
    return tuple(field.name for field in fields(layout_class) if field.type in (Array, Array | None))


def parameter_names(layout_class: type[Layout]) -> tuple[str, ...]:
    others = (*COMMON_FIELDS, *array_names(layout_class))
    return tuple(field.name for field in fields(layout_class) if field.name not in others)


def arrays_of(layout: Layout) -> dict[str, Array]:
    return {name: value for name, value in _own_fields(layout).items() if hasattr(value, "dtype")}


def parameters_of(layout: Layout) -> dict[str, int | str]:
    return {name: value for name, value in _own_fields(layout).items() if isinstance(value, int | str)}


def slots_of(layout: Layout) -> int:
    return sum(len(array) for name, array in arrays_of(layout).items() if holds_values(name))


def value_dtype(layout: Layout) -> DType:
    return np.result_type(*(array.dtype for name, array in arrays_of(layout).items() if holds_values(name)))


def index_types(arrays: Mapping[str, Any]) -> tuple[str | None, str | None]:
    """NumPy's names for the types of a layout's indices and of its pointers, as far as it has them."""

    def of_first(names: tuple[str, ...]) -> str | None:
        return next((type_name(arrays[name].dtype) for name in names if name in arrays), None)

    return of_first(_INDEX_ARRAYS), of_first(_POINTER_ARRAYS)


def _own_fields(layout: Layout) -> dict[str, Any]:
    names = [field.name for field in fields(layout) if field.name not in COMMON_FIELDS]
    return {name: getattr(layout, name) for name in names}
