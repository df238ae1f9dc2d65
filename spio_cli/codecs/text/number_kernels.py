"""Numbers in every spelling that can run through a whole file."""

from numba import int64, uint64

from spio_cli.codecs.text.digit_kernels import INFINITY, TENS, nearest_double, non_digits, short_number
from spio_cli.codecs.text.form import BARE_EXPONENT, FLOAT_INTEGER, ROUNDED, SPELLING
from spio_cli.native.jit import Pointer, Word, inlined, kernel, leading_zeros, load_word, trailing_zeros

FAILED = -1
NAN = 0x7FF8_0000_0000_0000
# A mark of this module's own: digits past the nineteenth were dropped.
_TRUNCATED = 1 << 20


@inlined
def read_digits(text: Pointer, at: int, number: Word) -> tuple[int, Word]:
    """Append a run of digits to `number`, which wraps around past nineteen."""
    while True:
        count = trailing_zeros(non_digits(text, at) | 1 << 16)
        number = number * TENS[uint64(count)] + short_number(text, at + count, count)
        if count < 16:
            return at + count, number
        at += 16


@kernel
def leading_digits(text: Pointer, at: int, end: int) -> tuple[Word, int, int]:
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
        number, dropped, truncated = leading_digits(text, start, at)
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
    bits = nearest_double(number, power)
    if marks != FLOAT_INTEGER:
        if marks & _TRUNCATED and bits != nearest_double(number + uint64(1), power):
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
