"""Value types: bringing a file's own to the seven and bool, and casting without losing anything unasked."""

from functools import cache
from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import InputError, RequestError
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule

_WIDER = {
    "uint8": "int32",
    "int16": "int32",
    "uint16": "int32",
    "uint32": "int64",
    "uint64": "int64",
    "float16": "float32",
}


@cache
def supported_dtype(dtype: DType) -> DType:
    if dtype.kind not in "biufc" or dtype.itemsize > (16 if dtype.kind == "c" else 8):
        raise InputError(f"values of type {dtype} are not supported", rule=Rule.INVALID_HEADER)
    return np.dtype(_WIDER.get(dtype.name, dtype.name))


def supported(values: Array) -> Array:
    dtype = supported_dtype(values.dtype)
    if values.dtype == np.uint64 and len(values) and int(values.max()) >= 2**63:
        raise RequestError(f"the value {values.max()} does not fit int64")
    if dtype.kind == "b" and not (values.view(np.uint8) == 1).all():
        dtype = np.dtype(np.int8)  # a pattern has no way to hold a stored false
    with np.errstate(invalid="ignore"):  # on Arm, widening a signalling NaN of float16 raises that flag
        return np.ascontiguousarray(values, dtype)


def promoted(values: Array, dtype: DType, findings: Findings) -> Array:
    """Values in the type that another part of the same matrix calls for."""
    if values.dtype == dtype:
        return values
    if count := int(np.count_nonzero(losses(values, dtype).rounded)):
        findings.warn(Rule.INTEGER_ROUNDED, f"an integer is too long for {dtype}, and is rounded", count=count)
    return values.astype(dtype)


class Losses(NamedTuple):
    """Masks over the values."""

    rounded: Array  # comes out as a nearby number, or as a zero of the other sign
    broken: Array  # overflows, or loses a fraction or an imaginary part

    def refused(self, may_round: bool) -> Array:
        return self.broken if may_round else self.broken | self.rounded


def cast(values: Array, dtype: DType) -> Array:
    with np.errstate(all="ignore"):
        return np.ascontiguousarray(values if dtype.kind == "c" else values.real, dtype)


def is_widening(source: DType, target: DType) -> bool:
    """Whether every value of one type is a value of the other. NumPy thinks so of int64 and float64."""
    return np.can_cast(source, target) and not (source == np.int64 and target.kind != "i")


def losses(values: Array, dtype: DType) -> Losses:
    nothing = np.zeros(len(values), bool)
    if is_widening(values.dtype, dtype):
        return Losses(rounded=nothing, broken=nothing)
    if dtype.kind == "b":
        return Losses(rounded=nothing, broken=values != 1)
    if values.dtype.kind == "c":
        part = np.empty(0, dtype).real.dtype
        real = losses(values.real, part)
        imaginary = losses(values.imag, part) if dtype.kind == "c" else Losses(nothing, broken=values.imag != 0)
        return Losses(rounded=real.rounded | imaginary.rounded, broken=real.broken | imaginary.broken)
    result = cast(values, dtype).real
    with np.errstate(all="ignore"):
        if dtype.kind == "i":
            comes_back = result.astype(values.dtype) == values
            if values.dtype.kind == "f":
                least = np.iinfo(dtype).min
                comes_back &= (values >= least) & (values < -least)
            return Losses(rounded=np.signbit(values) & (values == 0), broken=~comes_back)
        if values.dtype.kind == "i":
            is_past_largest = result >= -float(np.iinfo(values.dtype).min)
            return Losses(rounded=is_past_largest | (result.astype(values.dtype) != values), broken=nothing)
        is_finite = np.isfinite(values)
        return Losses(rounded=is_finite & (result != values), broken=is_finite & ~np.isfinite(result))


def are_equal(left: Array, right: Array) -> Array:
    """As numbers, with any NaN equal to any other. The two parts of a complex number are compared apart."""
    if "c" in (left.dtype.kind, right.dtype.kind):
        return are_equal(left.real, right.real) & are_equal(left.imag, right.imag)
    return (left == right) | ((left != left) & (right != right))


def magnitudes(values: Array) -> Array:
    """A new array of float64, in which even the least integer has a magnitude."""
    return np.abs(values.astype(np.complex128 if values.dtype.kind == "c" else np.float64, copy=False))


def is_not_fill(values: Array) -> Array:
    """True where any bit is set. Fill is +0, so -0.0 is an entry like any other."""
    if values.itemsize < 16:
        return values.view(f"u{values.itemsize}") != 0
    halves = values.view(np.uint64)
    return (halves[0::2] | halves[1::2]) != 0
