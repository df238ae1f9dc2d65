"""Decimal text to numbers. Rounding follows Eisel and Lemire, and equals `float()` whenever it gives an answer."""

import numpy as np
from numba import int64, uint64

from spio_cli.codecs.lines.form import BARE_EXPONENT, FLOAT_INTEGER, ROUNDED, SPELLING
from spio_cli.native.jit import (
    Pointer,
    Word,
    inlined,
    inlined_as,
    kernel,
    leading_zeros,
    load_word,
    multiply_high,
    trailing_zeros,
)

FAILED = -1
INFINITY, NAN = 0x7FF0_0000_0000_0000, 0x7FF8_0000_0000_0000
# A mark of this module's own: digits past the nineteenth were dropped.
_TRUNCATED = 1 << 20
_LOWEST_POWER, _HIGHEST_POWER = -342, 308
_TENS = np.array([10**power for power in range(9)], np.uint64)


def _power_of_five(power: int) -> tuple[int, int]:
    """The leading 128 bits of 5**power, rounded as the method requires."""
    if power >= 0:
        scaled = 5**power << 128
    else:
        bits = (5**-power).bit_length()
        scaled = (1 << (bits + 127 if power >= -27 else 2 * bits + 128)) // 5**-power + 1
    return divmod(scaled >> (scaled.bit_length() - 128), 1 << 64)


_FIVES = np.array([half for q in range(_LOWEST_POWER, _HIGHEST_POWER + 1) for half in _power_of_five(q)], np.uint64)


@inlined_as("Tuple((int64, uint64))(CPointer(uint8), int64, uint64)")
def read_digits(text: Pointer, at: int, number: Word) -> tuple[int, Word]:
    """Append a run of digits to `number`, eight at a time. It wraps around past nineteen."""
    while True:
        word = load_word(text, at) ^ uint64(0x3030303030303030)
        count = trailing_zeros(((word + uint64(0x7676767676767676)) | word) & uint64(0x8080808080808080)) >> 3
        half = uint64(32 - 4 * count)
        word = (((word << half) << half) * uint64(2561) >> uint64(8)) & uint64(0x00FF00FF00FF00FF)
        word = (word * uint64(6553601) >> uint64(16)) & uint64(0x0000FFFF0000FFFF)
        number = number * _TENS[uint64(count)] + (word * uint64(42949672960001) >> uint64(32))
        if count < 8:
            return at + count, number
        at += 8


@kernel
def _leading_digits(text: Pointer, at: int, end: int) -> tuple[Word, int, int]:
    """The first nineteen significant digits, how many follow them, and whether any of those is not zero."""
    number, dropped, marks = uint64(0), 0, 0
    while at < end:
        digit = uint64(text[at] - 48)
        if digit < uint64(10):
            if number < uint64(10**18):
                number = number * uint64(10) + digit
            else:
                dropped += 1
                marks |= _TRUNCATED if digit else 0
        at += 1
    return number, dropped, marks


@inlined
def _read_decimal(text: Pointer, start: int, point: int) -> tuple[int, Word, int, int]:
    """An unsigned number as (end, digits, power of ten, marks)."""
    at, number = read_digits(text, start, uint64(0))
    count, power, marks = at - start, 0, 0
    if text[at] == point:
        end, number = read_digits(text, at + 1, number)
        power, marks = at + 1 - end, FLOAT_INTEGER
        count -= power
        at = end
    if count == 0:
        return FAILED, number, power, marks
    if count > 19:
        number, dropped, truncated = _leading_digits(text, start, at)
        power += dropped
        marks |= truncated
    letter = text[at]
    if letter > 32:
        if (letter | 33) == 101:  # e, E, d or D
            marks |= FLOAT_INTEGER if letter & 1 else FLOAT_INTEGER | SPELLING
            at += 1
        elif marks & FLOAT_INTEGER and (letter == 43 or letter == 45):
            marks |= BARE_EXPONENT
        else:
            return at, number, power, marks
        sign = text[at]
        at += (sign == 45) | (sign == 43)
        end, exponent = read_digits(text, at, uint64(0))
        # Fortran drops the letter only to make room for a third digit.
        if end == at or end - at > 8 or (marks & BARE_EXPONENT and end - at != 3):
            return FAILED, number, power, marks
        power += -int64(exponent) if sign == 45 else int64(exponent)
        at = end
    return at, number, power, marks


@inlined
def _nearest_double(number: Word, power: int) -> int:
    """The bits of the double nearest to number × 10**power."""
    if number == uint64(0) or power < _LOWEST_POWER:
        return 0
    if power > _HIGHEST_POWER:
        return INFINITY
    zeros, entry = leading_zeros(number), uint64(2 * (power - _LOWEST_POWER))
    number <<= uint64(zeros)
    high, low = multiply_high(number, _FIVES[entry]), number * _FIVES[entry]
    if high & uint64(0x1FF) == uint64(0x1FF):
        carry = multiply_high(number, _FIVES[entry + uint64(1)])
        low += carry
        high += uint64(low < carry)
    shift = (high >> uint64(63)) + uint64(9)
    mantissa = int64(high >> shift)
    exponent = (217706 * power >> 16) + int64(shift) - zeros + 1077
    if exponent <= 0:
        mantissa = mantissa >> (1 - exponent) if exponent > -63 else 0
        return (mantissa + 1) >> 1
    if low <= uint64(1) and -4 <= power <= 23 and mantissa & 3 == 1 and uint64(mantissa) << shift == high:
        mantissa -= 1  # exactly halfway, so round to even
    return INFINITY if exponent >= 2047 else ((exponent - 1) << 52) + ((mantissa + 1) >> 1)


@inlined
def read_real(text: Pointer, start: int, point: int) -> tuple[int, int, int]:
    """(end, the double's bits, marks), with FAILED for the end of anything that the lenient path must judge."""
    negative = text[start] == 45
    start += negative | (text[start] == 43)
    sign = int64(negative) << 63
    at, number, power, marks = _read_decimal(text, start, point)
    if at == FAILED:
        word = int64(load_word(text, start)) & 0xDFDFDF  # upper case
        if word == 0x464E49 or word == 0x4E414E:
            return start + 3, sign | (INFINITY if word == 0x464E49 else NAN), 0
        return FAILED, 0, 0
    bits = _nearest_double(number, power)
    if marks != FLOAT_INTEGER:
        if marks & _TRUNCATED and bits != _nearest_double(number + uint64(1), power):
            return FAILED, 0, 0
        if not marks & FLOAT_INTEGER and (power or leading_zeros(number) + trailing_zeros(number) < 11):
            marks |= ROUNDED
    return at, sign | bits, marks & (BARE_EXPONENT | SPELLING | ROUNDED)


@kernel
def read_whole(text: Pointer, start: int, point: int) -> tuple[int, int, int]:
    """(end, an int64 however it is spelt, marks)."""
    negative = text[start] == 45
    at, number, power, marks = _read_decimal(text, start + (negative | (text[start] == 43)), point)
    while number and power < 0 and number % uint64(10) == uint64(0):
        number //= uint64(10)
        power += 1
    while number and power > 0 and number < uint64(10**18):
        number *= uint64(10)
        power -= 1
    if marks & (_TRUNCATED | BARE_EXPONENT) or (number and power) or int64(number) < 0:
        return FAILED, 0, 0
    return at, -int64(number) if negative else int64(number), marks
