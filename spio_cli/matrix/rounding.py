"""Testing a product: its type, operands that show every fault, and how far rounding may move the result."""

from typing import Any

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import RequestError, UsageError


def random_operand(random: "np.random.Generator", shape: tuple[int, ...], dtype: DType) -> Array:
    """Random signs, and sizes near 1 so that no entry of the matrix goes unnoticed."""

    def part() -> Array:
        values = random.uniform(-1, 1, shape)
        return values + np.copysign(0.5, values)

    return (part() + 1j * part() if dtype.kind == "c" else part()).astype(dtype)


def rounding_bound(magnitudes: Array, *, growth: Any, dtype: DType) -> Array:
    """(8 + 4·growth)·ε·Σ|terms|. For a sum of n terms, `growth` is √n if their signs are random, and else n."""
    limits = np.finfo(dtype)
    return (8 + 4 * growth) * (float(limits.eps) * magnitudes + float(limits.tiny))


def working_dtype(stored: DType, asked: str | None) -> DType:
    """The type to compute in: the one asked for, or the matrix's own, or float64 for integers and patterns."""
    default = stored if stored.kind in "fc" else np.float64
    working = np.dtype(asked or default)
    if working.kind not in "fc":
        raise UsageError(f"cannot compute in {working}", hint="use float32, float64, complex64 or complex128")
    if stored.kind == "c" and working.kind != "c":
        raise RequestError(f"the matrix is complex, and {working} is not", hint="use --dtype complex64 or complex128")
    return working
