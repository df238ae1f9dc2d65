"""Floating-point numbers of 16 bits, widened to float32, which holds each of them exactly."""

from collections.abc import Callable
from typing import Any

import numpy as np

from spio_cli.codecs.binary.computed_arrays import computed_array
from spio_cli.core.arrays import Array
from spio_cli.matrix.values import supported

BITS = np.dtype(np.uint16)


def from_float16(bits: Array) -> Array:
    return supported(bits.view(np.float16))


def from_bfloat16(bits: Array) -> Array:
    """A bfloat16 is the upper half of a float32."""
    return (bits.astype(np.uint32) << 16).view(np.float32)


def widened(bits: Any, widen: Callable[[Array], Array]) -> Any:
    """An array that is read and widened when it is sliced."""
    return computed_array(np.float32, len(bits), lambda start, stop: widen(bits[start:stop]))
