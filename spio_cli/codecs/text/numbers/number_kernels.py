"""Numbers in every spelling that can run through a whole file."""

from numba import int64, uint64

from spio_cli.codecs.text.lines.word_kinds import BARE_EXPONENT, COARSE, FLOAT_INTEGER, OVERFLOW, ROUNDED, SPELLING
from spio_cli.codecs.text.numbers.characters import (
    BLANK,
    CLOSING_BRACKET,
    EXPONENT_LETTER_BITS,
    HASH,
    LOWER_CASE_BIT,
    LOWER_E,
    MINUS,
    PLUS,
    POINT,
    ZERO,
    as_word,
)
from spio_cli.codecs.text.numbers.digit_kernels import (
    INFINITY,
    SHORT_DIGITS,
    TENS,
    WORD_DIGITS,
    nearest_double,
    non_digits,
    short_number,
)
from spio_cli.codecs.text.numbers.rounding_kernels import round_exactly
from spio_cli.codecs.text.numbers.spelling_kernels import FAILED, is_hexadecimal, read_hexadecimal, read_special
from spio_cli.native.jit import Pointer, Word, inlined, kernel, leading_zeros, load_word, trailing_zeros

# A mark of this module's own: digits past the nineteenth were dropped.
_TRUNCATED = 1 << 20
_LOWER_Q = ord("q")
_LOWER_I = ord("i")
_LOWER_J = ord("j")
_OPENING_BRACKET = ord("(")
_TYPESET_MINUS = as_word("\u2212".encode())
_LAST_ASCII = 127
_THREE_BYTES = 0xFFFFFF
_SPARE_BITS = 11  # those of a word that a double's mantissa lacks


@inlined
def read_digits(text: Pointer, at: int, number: Word) -> tuple[int, Word]:
    """Append a run of digits to `number`, which wraps around past nineteen."""
    while True:
        count = trailing_zeros(non_digits(text, at) | 1 << SHORT_DIGITS)
        number = number * TENS[uint64(count)] + short_number(text, at + count, count)
        if count < SHORT_DIGITS:
            return at + count, number
        at += SHORT_DIGITS


@kernel
def leading_digits(text: Pointer, at: int, end: int) -> tuple[Word, int, int]:
    """The first nineteen significant digits, how many follow them, and whether any of those is not zero."""
    number = uint64(0)
    dropped = 0
    marks = 0
    while at < end:
        digit = uint64(text[at] - ZERO)
        if digit < uint64(10):
            if number < uint64(10**18):
                number = number * uint64(10) + digit
            else:
                dropped += 1
                marks |= _TRUNCATED if digit else 0
        at += 1
    return number, dropped, marks


@inlined
def _read_sign(text: Pointer, at: int) -> tuple[int, bool]:
    """(end, whether it is a minus). There may be none."""
    if text[at] > _LAST_ASCII and int64(load_word(text, at)) & _THREE_BYTES == _TYPESET_MINUS:
        return at + 3, True
    return at + ((text[at] == MINUS) | (text[at] == PLUS)), text[at] == MINUS


@inlined
def nearest_to_cut(text: Pointer, start: int, end: int, number: Word, power: int, dropped: int) -> int:
    """The bits for the digits from `start` to `end`, which are a little more than number × 10**power."""
    below = nearest_double(number, power)
    if below == nearest_double(number + uint64(1), power):
        return below
    return round_exactly(text, start, end, power - dropped, below)


@inlined
def _read_decimal(text: Pointer, start: int, point: int) -> tuple[int, Word, int, int, int, int]:
    """An unsigned number as (end, leading digits, power of ten, marks, end of all digits, how many were dropped)."""
    at, number = read_digits(text, start, uint64(0))
    count = at - start
    power = 0
    marks = 0
    if text[at] == point:
        end, number = read_digits(text, at + 1, number)
        power = at + 1 - end
        marks = FLOAT_INTEGER
        count -= power
        at = end
    digits_end = at
    dropped = 0
    if count == 0:
        return FAILED, number, power, marks, digits_end, dropped
    if count > WORD_DIGITS:
        number, dropped, truncated = leading_digits(text, start, at)
        power += dropped
        marks |= truncated
    letter = text[at]
    if letter > BLANK:
        if (letter | EXPONENT_LETTER_BITS) == LOWER_E or (letter | LOWER_CASE_BIT) == _LOWER_Q:
            is_e = (letter | LOWER_CASE_BIT) == LOWER_E  # and not Fortran's d or q
            marks |= FLOAT_INTEGER if is_e else FLOAT_INTEGER | SPELLING
            at += 1
        elif marks & FLOAT_INTEGER and (letter == PLUS or letter == MINUS):  # noqa: SIM109 (a tuple is more to compile)
            marks |= BARE_EXPONENT
        else:
            return at, number, power, marks, digits_end, dropped
        at, is_small = _read_sign(text, at)
        end, exponent = read_digits(text, at, uint64(0))
        # Fortran drops the letter only to make room for a third digit.
        if end == at or end - at > 8 or (marks & BARE_EXPONENT and end - at != 3):
            return FAILED, number, power, marks, digits_end, dropped
        power += -int64(exponent) if is_small else int64(exponent)
        at = end
    return at, number, power, marks, digits_end, dropped


@inlined
def read_real(text: Pointer, start: int, point: int) -> tuple[int, int, int]:
    """(end, the double's bits, marks), with FAILED for the end of anything that is no number."""
    start, negative = _read_sign(text, start)
    sign = int64(negative) << 63
    at, number, power, marks, digits_end, dropped = _read_decimal(text, start, point)
    if at == FAILED or (text[at] == HASH and point == POINT):
        at, bits, marks = read_special(text, start)
        return at, sign | bits, marks
    if at == start + 1 and is_hexadecimal(text, start) and point == POINT:
        at, bits, marks = read_hexadecimal(text, start)
        return at, sign | bits, marks
    if marks & _TRUNCATED:
        bits = nearest_to_cut(text, start, digits_end, number, power, dropped)
    else:
        bits = nearest_double(number, power)
    if not marks & FLOAT_INTEGER and (power or leading_zeros(number) + trailing_zeros(number) < _SPARE_BITS):
        marks |= ROUNDED
    return at, sign | bits, marks & (BARE_EXPONENT | SPELLING | ROUNDED) | (OVERFLOW if bits == INFINITY else 0)


@kernel
def read_whole(text: Pointer, start: int, point: int) -> tuple[int, int, int]:
    """(end, an int64 however it is spelt, marks)."""
    start, negative = _read_sign(text, start)
    at, number, power, marks, _, _ = _read_decimal(text, start, point)
    if power > 0 and number >= uint64(10):
        marks |= COARSE
    while number and power < 0 and number % uint64(10) == uint64(0):
        number //= uint64(10)
        power += 1
    while number and power > 0 and number < uint64(10**18):
        number *= uint64(10)
        power -= 1
    if at == FAILED or text[at] == HASH or is_hexadecimal(text, start):
        return FAILED, 0, 0
    if marks & (_TRUNCATED | BARE_EXPONENT) or (number and power) or int64(number) < 0:
        return FAILED, 0, 0
    return at, -int64(number) if negative else int64(number), marks


@kernel
def _read_part(text: Pointer, start: int, end: int, point: int) -> tuple[bool, int]:
    """The next part's sign is hidden meanwhile, or it would pass for that of an exponent."""
    following = text[end]
    text[end] = BLANK
    stop, bits, marks = read_real(text, start, point)
    text[end] = following
    return stop == end and not marks & (OVERFLOW | BARE_EXPONENT), bits


@kernel
def read_complex(text: Pointer, start: int, end: int, point: int) -> tuple[int, int, int]:
    """(how many parts are written, the bits of each) for 1+2i, (1+2j) and 2j. Anything else has no parts."""
    if text[start] == _OPENING_BRACKET and text[end - 1] == CLOSING_BRACKET:
        start += 1
        end -= 1
    end -= 1
    if end <= start or (text[end] != _LOWER_I and text[end] != _LOWER_J):
        return 0, 0, 0
    middle = end - 1
    while middle > start:
        if (text[middle] == PLUS or text[middle] == MINUS) and text[middle - 1] | LOWER_CASE_BIT != LOWER_E:
            break
        middle -= 1
    has_imaginary, imaginary = _read_part(text, middle, end, point)
    if middle == start or not has_imaginary:
        return int64(has_imaginary), 0, imaginary
    has_real, real = _read_part(text, start, middle, point)
    return 2 * int64(has_real), real, imaginary
