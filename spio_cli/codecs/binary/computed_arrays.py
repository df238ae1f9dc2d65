"""Arrays that are worked out when they are sliced, for files that hold a layout's arrays in some other form."""

from collections.abc import Callable
from typing import Any

import numpy as np

from spio_cli.core.arrays import Array, DTypeLike


class _ComputedArray:
    def __init__(self, dtype: DTypeLike, size: int, read: Callable[[int, int], Array]) -> None:
        self.dtype = np.dtype(dtype)
        self.size = size
        self._read = read

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, part: slice) -> Array:
        start, stop, _ = part.indices(self.size)
        return np.ascontiguousarray(self._read(start, stop) if start < stop else [], self.dtype)


def computed_array(dtype: DTypeLike, size: int, read: Callable[[int, int], Array]) -> Any:
    """`read(start, stop)` gives the elements, in any type. It is typed Any so that it can fill a layout's field."""
    return _ComputedArray(dtype, size, read)


def constant(value: Any, dtype: DTypeLike, size: int) -> Any:
    return computed_array(dtype, size, lambda start, stop: np.full(stop - start, value, dtype))


def section(array: Any, first: int, size: int, dtype: DTypeLike | None = None) -> Any:
    """`size` elements from `first` on, cast to `dtype`."""
    if dtype is None:
        dtype = array.dtype
    return computed_array(dtype, size, lambda start, stop: array[first + start : first + stop])


def complex_from_parts(real: Any, imaginary: Any) -> Any:
    """The parts are put in place and not added up, which would spoil infinities and the sign of zero."""
    dtype = np.complex64 if real.dtype == np.float32 else np.complex128

    def read(start: int, stop: int) -> Array:
        values = np.empty(stop - start, dtype)
        values.real = real[start:stop]
        values.imag = imaginary[start:stop]
        return values

    return computed_array(dtype, len(real), read)
