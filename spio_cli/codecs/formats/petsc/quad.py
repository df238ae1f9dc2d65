"""IEEE binary128, which NumPy has no type for."""

import numpy as np

from spio_cli.core.arrays import Array

_HIGH_FRACTION_BITS = 48
_HIDDEN_BIT = 1 << _HIGH_FRACTION_BITS
_TOP_EXPONENT = 0x7FFF
_BIAS = 16383
_LOW_BITS_KEPT = 14
_POINT = _HIGH_FRACTION_BITS + _LOW_BITS_KEPT


def rounded_to_doubles(words: Array) -> Array:
    """Each value is two uint64 words, the high one first."""
    high = words[0::2].astype(np.int64)
    low = words[1::2]
    exponent = (high >> _HIGH_FRACTION_BITS) & _TOP_EXPONENT
    fraction = high & (_HIDDEN_BIT - 1)
    # The leading 63 bits, with the last one set if anything is lost, round as the whole would.
    low_kept = (low >> (64 - _LOW_BITS_KEPT)).astype(np.int64)
    is_inexact = (low << _LOW_BITS_KEPT) != 0
    leading = ((fraction | _HIDDEN_BIT) << _LOW_BITS_KEPT) | low_kept | is_inexact
    with np.errstate(all="ignore"):
        values = np.ldexp(leading.astype(np.float64), (exponent - _BIAS - _POINT).astype(np.int32))
    is_nan = (exponent == _TOP_EXPONENT) & (leading != 1 << _POINT)
    values[is_nan] = np.nan
    return np.copysign(values, high)
