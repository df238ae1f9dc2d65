"""How far the values of a matrix have been rounded, by their type or by the digits that were printed."""

from typing import NamedTuple

import numpy as np

from spio_cli.core.arrays import Array

_SAMPLE = 1000
_EXACT_DIGITS = 3  # a value as short as 4, -1 or 0.25 was meant so
_PRINTED_DIGITS = range(5, 15)
_SINGLE_DIGITS = 9  # that tell all float32 values apart
_SINGLE = float(np.finfo(np.float32).eps) / 2
_DOUBLE = float(np.finfo(np.float64).eps)


class Precision(NamedTuple):
    digits: int | None = None  # significant ones, if the values were printed with few
    is_single: bool = False

    @classmethod
    def of(cls, values: Array) -> "Precision":
        """Judged by a sample of the values, which are finite and in double precision."""
        sample = (
            values[np.random.default_rng(0).integers(len(values), size=_SAMPLE)] if len(values) > _SAMPLE else values
        )
        parts = np.unique(np.abs([sample.real, sample.imag]))
        digits = next((count for count in range(1, _PRINTED_DIGITS.stop) if _fit(parts, count).all()), None)
        if digits is not None and digits < _PRINTED_DIGITS.start:
            return cls()
        if (digits is None or digits >= _SINGLE_DIGITS - 1) and _were_single(parts):
            return cls(is_single=True)
        return cls(digits)

    @property
    def is_rounded(self) -> bool:
        return self.is_single or self.digits is not None

    @property
    def relative(self) -> float:
        """The most by which a value may be off."""
        return 5 * 10.0**-self.digits if self.digits else _SINGLE if self.is_single else _DOUBLE

    @property
    def words(self) -> str:
        return f"only {self.digits} digits" if self.digits else "only the precision of float32"

    def errors(self, values: Array) -> Array:
        """The most by which each may be off, beyond the rounding of double precision."""
        if values.dtype.kind == "c":
            return np.hypot(self.errors(values.real), self.errors(values.imag))
        sizes = np.abs(values)
        if not self.is_rounded:
            return np.zeros(len(sizes))
        if self.digits is None:
            return np.where(_fit(sizes, _EXACT_DIGITS), 0, sizes * _SINGLE)
        is_exact = _fit(sizes, _EXACT_DIGITS) | ~_fit(sizes, self.digits)
        return np.where(is_exact, 0, _last_place(sizes, self.digits) / 2)


def _last_place(sizes: Array, digits: int) -> Array:
    return 10.0 ** (np.floor(np.log10(np.maximum(sizes, 1e-280))) + 1 - digits)


def _fit(sizes: Array, digits: int) -> Array:
    units = sizes / _last_place(sizes, digits)
    return np.abs(units - np.rint(units)) <= 4 * _DOUBLE * units


def _were_single(parts: Array) -> bool:
    """As they are, or printed with the fewest digits or with nine."""
    with np.errstate(over="ignore"):
        singles = parts.astype(np.float32)
    return all(
        part in (float(single), float(str(single)), float(f"{float(single):.9g}"))
        for part, single in zip(parts.tolist(), singles, strict=True)
    )
