"""Value types: bringing a file's own to the seven and bool, and casting without losing anything unasked."""

from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import InputError, RequestError
from spio_cli.core.findings import Findings

_WIDER = {
    "uint8": "int32",
    "int16": "int32",
    "uint16": "int32",
    "uint32": "int64",
    "uint64": "int64",
    "float16": "float32",
}


def supported_dtype(dtype: DType) -> DType:
    if dtype.kind not in "biufc" or dtype.itemsize > (16 if dtype.kind == "c" else 8):
        raise InputError(f"values of type {dtype} are not supported", rule="invalid_header")
    return np.dtype(_WIDER.get(dtype.name, dtype.name))


def supported(values: Array) -> Array:
    dtype = supported_dtype(values.dtype)
    if values.dtype == np.uint64 and len(values) and int(values.max()) >= 2**63:
        raise RequestError(f"the value {values.max()} does not fit int64")
    if dtype.kind == "b" and not (values.view(np.uint8) == 1).all():
        dtype = np.dtype(np.int8)  # a pattern has no way to hold a stored false
    return np.ascontiguousarray(values, dtype)


def promoted(values: Array, dtype: DType, findings: Findings) -> Array:
    """Values in the type that another part of the same matrix calls for."""
    if values.dtype == dtype:
        return values
    if count := int(np.count_nonzero(losses(values, dtype).rounded)):
        findings.warn("integer_rounded", f"an integer is too long for {dtype}, and is rounded", count=count)
    return values.astype(dtype)


class Losses(NamedTuple):
    """Masks over the values."""

    rounded: Array  # comes out as a nearby number, or as a zero of the other sign
    broken: Array  # overflows, or loses a fraction or an imaginary part


def cast(values: Array, dtype: DType) -> Array:
    with np.errstate(all="ignore"):
        return (values if dtype.kind == "c" else values.real).astype(dtype, copy=False)


def is_widening(source: DType, target: DType) -> bool:
    """Whether every value of one type is a value of the other. NumPy thinks so of int64 and float64."""
    return np.can_cast(source, target) and not (source == np.int64 and target.kind != "i")


def losses(values: Array, dtype: DType) -> Losses:
    nothing = np.zeros(len(values), bool)
    if is_widening(values.dtype, dtype):
        return Losses(nothing, nothing)
    if dtype.kind == "b":
        return Losses(nothing, values != 1)
    if values.dtype.kind == "c":
        part = np.empty(0, dtype).real.dtype
        real = losses(values.real, part)
        imaginary = losses(values.imag, part) if dtype.kind == "c" else Losses(nothing, values.imag != 0)
        return Losses(real.rounded | imaginary.rounded, real.broken | imaginary.broken)
    result = cast(values, dtype).real
    with np.errstate(all="ignore"):
        if dtype.kind == "i":
            inside = (
                (values >= np.iinfo(dtype).min) & (values < -np.iinfo(dtype).min) if values.dtype.kind == "f" else True
            )
            return Losses(np.signbit(values) & (values == 0), ~(inside & (result.astype(values.dtype) == values)))
        if values.dtype.kind == "i":
            return Losses(
                (result >= -float(np.iinfo(values.dtype).min)) | (result.astype(values.dtype) != values), nothing
            )
        finite = np.isfinite(values)
        return Losses(finite & (result != values), finite & ~np.isfinite(result))
