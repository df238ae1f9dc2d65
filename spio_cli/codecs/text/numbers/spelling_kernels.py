"""Numbers that are no decimals: infinities and NaNs as each C library prints them, and hexadecimal floats."""

from numba import int64, uint64

from spio_cli.codecs.text.lines.word_kinds import SPELLING
from spio_cli.codecs.text.numbers.characters import (
    CLOSING_BRACKET,
    LOWER_CASE_BIT,
    MINUS,
    NINE,
    PLUS,
    POINT,
    ZERO,
    as_word,
)
from spio_cli.codecs.text.numbers.digit_kernels import INFINITY
from spio_cli.native.jit import Pointer, Word, inlined, kernel, leading_zeros, load_word

FAILED = -1
NAN = 0x7FF8_0000_0000_0000

_ANY_CASE = as_word(bytes([LOWER_CASE_BIT] * 8))
_INF = as_word(b"inf")
_INFINITY = as_word(b"infinity")
_NAN = as_word(b"nan")
_QUIET_NAN = as_word(b"qnan")
_SIGNALLING_NAN = as_word(b"snan")
_INDEFINITE = as_word(b"ind")
_MICROSOFT = as_word(b"1.#")
_ZERO_EXPONENT = as_word(b"e+0")
_OPENING_BRACKET = ord("(")
_UNDERSCORE = ord("_")
_LOWER_A = ord("a")
_LOWER_F = ord("f")
_LOWER_P = ord("p")
_LOWER_X = ord("x")
_LOWER_Z = ord("z")

_FRACTION_BITS = 52
_LEAST_POWER = -1074  # of two, in the smallest double
_EXPONENT_DIGITS = 5


@inlined
def _first(word: int, letters: int) -> int:
    return word & ((1 << 8 * letters) - 1)


@inlined
def _in_lower_case(text: Pointer, at: int) -> int:
    return int64(load_word(text, at)) | _ANY_CASE


@inlined
def _is_in_name(code: int) -> bool:
    return ZERO <= code <= NINE or _LOWER_A <= code | LOWER_CASE_BIT <= _LOWER_Z or code == _UNDERSCORE


@kernel
def read_special(text: Pointer, at: int) -> tuple[int, int, int]:
    """(end, the bits, marks) of an unsigned `inf`, `Infinity`, `nan`, `qnan`, `nan(ind)`, `1.#INF00` and their kin."""
    is_microsoft = _first(int64(load_word(text, at)), 3) == _MICROSOFT
    at += 3 * is_microsoft
    word = _in_lower_case(text, at)
    marks = SPELLING if is_microsoft else 0
    bits = NAN
    if word == _INFINITY and not is_microsoft:
        return at + 8, INFINITY, marks
    if _first(word, 3) == _INF:
        bits = INFINITY
        at += 3
    elif _first(word, 3) == (_INDEFINITE if is_microsoft else _NAN):
        at += 3
    elif _first(word, 4) == _QUIET_NAN or _first(word, 4) == _SIGNALLING_NAN:
        marks = SPELLING
        at += 4
    else:
        return FAILED, 0, 0
    if is_microsoft:
        while text[at] == ZERO:
            at += 1
        if _first(int64(load_word(text, at)) | LOWER_CASE_BIT, 3) == _ZERO_EXPONENT:
            at += 2
            while text[at] == ZERO:
                at += 1
    elif bits == NAN and text[at] == _OPENING_BRACKET:
        at += 1
        while _is_in_name(int64(text[at])):
            at += 1
        return at + 1 if text[at] == CLOSING_BRACKET else FAILED, bits, SPELLING
    return at, bits, marks


@inlined
def is_hexadecimal(text: Pointer, at: int) -> bool:
    return text[at] == ZERO and text[at + 1] | LOWER_CASE_BIT == _LOWER_X


@inlined
def _hexadecimal_digit(code: int) -> int:
    if ZERO <= code <= NINE:
        return code - ZERO
    letter = code | LOWER_CASE_BIT
    return letter - _LOWER_A + 10 if _LOWER_A <= letter <= _LOWER_F else FAILED


@kernel
def read_hexadecimal(text: Pointer, start: int) -> tuple[int, int, int]:
    """(end, the bits, marks) of an unsigned `0x1.8p+3`, as `%a` prints it. One that needs rounding is left alone."""
    at = start + 2
    number = uint64(0)
    power = 0
    has_point = False
    while True:
        digit = _hexadecimal_digit(int64(text[at]))
        if digit != FAILED and not number >> 60:
            number = number << 4 | uint64(digit)
            power -= 4 * has_point
        elif text[at] == POINT and not has_point and at > start + 2:
            has_point = True
        else:
            break
        at += 1
    if at == start + 2 or text[at] | LOWER_CASE_BIT != _LOWER_P:
        return FAILED, 0, 0
    is_small = text[at + 1] == MINUS
    at += 1 + (is_small | (text[at + 1] == PLUS))
    first = at
    exponent = 0
    while ZERO <= text[at] <= NINE and at - first < _EXPONENT_DIGITS:
        exponent = 10 * exponent + text[at] - ZERO
        at += 1
    bits = _exact_double(number, power - exponent if is_small else power + exponent)
    return FAILED if at == first or bits == FAILED else at, bits, SPELLING


@inlined
def _exact_double(number: Word, power: int) -> int:
    """The bits of number × 2**power, or FAILED if no double is that."""
    if not number:
        return 0
    dropped = max(63 - leading_zeros(number) - _FRACTION_BITS, _LEAST_POWER - power)
    if dropped > 63 or (dropped > 0 and number << uint64(64 - dropped)):
        return FAILED
    mantissa = int64(number >> uint64(dropped) if dropped > 0 else number << uint64(-dropped))
    exponent = power + dropped - _LEAST_POWER  # the mantissa's leading bit adds one to it
    return (exponent << _FRACTION_BITS) + mantissa if exponent < (INFINITY >> _FRACTION_BITS) - 1 else FAILED
