"""Numbers to text. Reals get the shortest digits that read back to the same bits (Giulietti's Schubfach).

Every writer may scribble on up to 32 bytes past what it returns.
"""

import numpy as np
from numba import int64, uint64

from spio_cli.codecs.text.numbers.characters import MINUS, NEWLINE, POINT, ZERO, as_word
from spio_cli.core.integers import ceil_div
from spio_cli.native.jit import (
    Pointer,
    Word,
    inlined,
    inlined_as,
    kernel,
    leading_zeros,
    multiply_high,
    store_word,
    trailing_zeros,
)

_LOWEST_POWER = -292
_HIGHEST_POWER = 324
_LOG2_OF_TEN = 1741647  # times 2**19
_LOG10_OF_TWO = 1262611  # times 2**22
_LOG10_OF_FOUR_THIRDS = 524031  # times 2**22
_MOST_DIGITS = 17
# The bits of the fraction, the exponent of infinity, and the bias for a mantissa that is an integer.
_SINGLE = (23, 0xFF, 150)
_DOUBLE = (52, 0x7FF, 1075)

_ZEROS = as_word(b"00000000")
_ZERO_POINT_ZEROS = as_word(b"0.000000")
_ZERO_POINT_ZERO = as_word(b"0.0")
_NAN = as_word(b"nan")
_INF = as_word(b"inf")
_POSITIVE_EXPONENT = as_word(b"e+0")
_NEGATIVE_EXPONENT = as_word(b"e-0")

_TENS = np.array([10**power for power in range(20)], np.uint64)
# The one float32 whose shortest digits come back as its neighbour when a reader goes through float64.
_DOUBLY_ROUNDED = 0x15AE43FD
_DOUBLY_ROUNDED_DIGITS = 70385307
_DOUBLY_ROUNDED_POWER = -33


def _power_of_ten(power: int) -> tuple[int, int]:
    """The leading 128 bits of 10**power, rounded up."""
    shift = 127 - (power * _LOG2_OF_TEN >> 19)
    numerator = 10 ** max(power, 0) << max(shift, 0)
    denominator = 10 ** max(-power, 0) << max(-shift, 0)
    return divmod(ceil_div(numerator, denominator), 1 << 64)


_POWERS = np.array(
    [half for power in range(_LOWEST_POWER, _HIGHEST_POWER + 1) for half in _power_of_ten(power)], np.uint64
)


@inlined
def _eight_digits(number: Word) -> Word:
    """The digits of a number below 10**8, one a byte, the first in the lowest.

    Each multiplication and shift divides all lanes of the word at once: by 10,000, then by 100, then by 10.
    """
    high = number * uint64(109951163) >> uint64(40)
    word = high | (number - high * uint64(10000)) << uint64(32)
    high = (word * uint64(10486) >> uint64(20)) & uint64(0x0000007F0000007F)
    word = high | (word - high * uint64(100)) << uint64(16)
    high = (word * uint64(103) >> uint64(10)) & uint64(0x000F000F000F000F)
    return high | (word - high * uint64(10)) << uint64(8)


@inlined_as("int64(CPointer(uint8), int64, int64)")
def write_integer(out: Pointer, at: int, number: int) -> int:
    out[at] = MINUS
    at += number < 0
    rest = uint64(0) - uint64(number) if number < 0 else uint64(number)
    full_words = 0
    head = rest
    while head >= uint64(10**8):
        head //= uint64(10**8)
        full_words += 1
    word = _eight_digits(head)
    zeros = trailing_zeros(word | uint64(1 << 56)) >> 3
    store_word(out, at, (word | uint64(_ZEROS)) >> uint64(8 * zeros))
    at += 8 - zeros
    while full_words:
        full_words -= 1
        store_word(out, at, _eight_digits(rest // _TENS[8 * full_words] % uint64(10**8)) | uint64(_ZEROS))
        at += 8
    return at


@inlined
def _scaled(entry: Word, number: int) -> int:
    """The top word of a table entry times `number`, made odd if anything below it is lost."""
    low = multiply_high(_POWERS[entry + uint64(1)], uint64(number))
    middle = _POWERS[entry] * uint64(number) + low
    return int64(multiply_high(_POWERS[entry], uint64(number)) + uint64(middle < low)) | int64(middle > uint64(1))


@inlined
def _shortest(mantissa: int, exponent: int, is_boundary: bool) -> tuple[Word, int]:
    """Digits and a power of ten for mantissa × 2**exponent. At a boundary, the lower neighbour is twice as near."""
    power = (exponent * _LOG10_OF_TWO - (_LOG10_OF_FOUR_THIRDS if is_boundary else 0)) >> 22
    shift = exponent + (-power * _LOG2_OF_TEN >> 19) + 1
    entry = uint64(2 * (-power - _LOWEST_POWER))
    lower = _scaled(entry, (4 * mantissa - 2 + is_boundary) << shift) + (mantissa & 1)
    exact = _scaled(entry, 4 * mantissa << shift)
    upper = _scaled(entry, (4 * mantissa + 2) << shift) - (mantissa & 1)
    digits = exact >> 2
    fewer = int64(uint64(digits) // uint64(10)) * 10
    down_fits = lower <= 4 * digits
    up_fits = 4 * digits + 4 <= upper
    is_nearer_up = exact + (digits & 1) > 4 * digits + 2
    nearest = digits + (up_fits & (is_nearer_up | (not down_fits)))
    down_fits = lower <= 4 * fewer
    up_fits = 4 * fewer + 40 <= upper
    return uint64(fewer + 10 * up_fits if (digits >= 10) & (down_fits != up_fits) else nearest), power


@inlined
def write_real(out: Pointer, at: int, bits: int, is_single: int, is_bare: int) -> int:
    """As `repr` writes it; with `is_bare`, without the ".0" of a whole number. `bits` are sign-extended."""
    out[at] = MINUS
    at += bits < 0
    width, top, bias = _SINGLE if is_single else _DOUBLE
    fraction = bits & ((1 << width) - 1)
    exponent = bits >> width & top
    if exponent == top:
        store_word(out, at, uint64(_NAN if fraction else _INF))
        return at + 3
    if exponent == 0 and fraction == 0:
        store_word(out, at, uint64(_ZERO_POINT_ZERO))
        return at + (1 if is_bare else 3)
    mantissa = fraction | (1 << width) if exponent else fraction
    digits, power = _shortest(mantissa, max(exponent, 1) - bias, fraction == 0 and exponent > 1)
    if is_single and bits & 0x7FFFFFFF == _DOUBLY_ROUNDED:
        digits = uint64(_DOUBLY_ROUNDED_DIGITS)
        power = _DOUBLY_ROUNDED_POWER

    # Pad to seventeen digits, and cut them into one, eight and eight.
    length = (64 - leading_zeros(digits)) * 1233 >> 12  # 1233 / 2**12 is log10(2)
    length += digits >= _TENS[uint64(length)]
    point = length + power
    digits *= _TENS[uint64(_MOST_DIGITS - length)]
    nine = digits // uint64(10**8)
    first = nine // uint64(10**8)
    middle = _eight_digits(nine - first * uint64(10**8))
    last = _eight_digits(digits - nine * uint64(10**8))
    length = _MOST_DIGITS - (leading_zeros(last) >> 3) if last else 9 - (leading_zeros(middle) >> 3)

    is_fixed = -4 < point <= 16
    store_word(out, at, uint64(_ZERO_POINT_ZEROS))
    start = at + 2 - point if is_fixed and point <= 0 else at + 1
    out[start] = first + uint64(ZERO)
    store_word(out, start + 1, middle | uint64(_ZEROS))
    store_word(out, start + 9, last | uint64(_ZEROS))
    if is_fixed and point <= 0:
        return start + length
    before = point if is_fixed else 1
    for k in range(before):
        out[at + k] = out[at + k + 1]
    out[at + before] = POINT
    if is_fixed:
        if length > point:
            return at + length + 1
        return at + (point if is_bare else point + 2)
    at += length + (length > 1)
    store_word(out, at, uint64(_POSITIVE_EXPONENT if point > 0 else _NEGATIVE_EXPONENT))
    magnitude = abs(point - 1)
    keeps_zero = magnitude < 10
    return write_integer(out, at + 2 + keeps_zero, magnitude)


@kernel
def write_lines(
    rows: Pointer, cols: Pointer, values: Pointer, count: int, index_fields: int, value_fields: int, is_real: int,
    is_single: int, base: int, separator: int, out: Pointer,
) -> int:  # fmt: skip
    """One line an entry. `values` are integers, or the bits of reals. Returns the length of the text."""
    at = 0
    for entry in range(count):
        for field in range(index_fields):
            at = write_integer(out, at, (cols[entry] if field else rows[entry]) + base)
            out[at] = separator
            at += 1
        for field in range(entry * value_fields, (entry + 1) * value_fields):
            if is_real:
                at = write_real(out, at, int64(values[field]), is_single, int64(0))
            else:
                at = write_integer(out, at, values[field])
            out[at] = separator
            at += 1
        out[at - 1] = NEWLINE
    return at
