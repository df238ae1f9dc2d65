"""The fastest path: lines of `row col [number [number]]` as programs write them. It stops at anything else."""

from numba import int64, uint64

from spio_cli.codecs.text.characters import (
    BLANK,
    LOWER_CASE_BIT,
    LOWER_E,
    MINUS,
    NEWLINE,
    NINE,
    PLUS,
    POINT,
    RETURN,
    ZERO,
)
from spio_cli.codecs.text.digit_kernels import (
    LONG_DIGITS,
    SHORT_DIGITS,
    TENS,
    WORD_DIGITS,
    long_number,
    nearest_double,
    non_digits,
    short_number,
)
from spio_cli.native.jit import Pointer, inlined, kernel, trailing_zeros

_FAILED = -1
_EXACT_DIGITS = 15  # a double holds any integer of so many


@inlined
def _read_index(text: Pointer, at: int) -> tuple[int, int]:
    """(end, number), with _FAILED for a number that has no digits or too many."""
    while text[at] == BLANK:
        at += 1
    count = trailing_zeros(non_digits(text, at))
    return at + count, int64(short_number(text, at + count, count)) if 0 < count <= SHORT_DIGITS else _FAILED


@inlined
def read_plain_value(text: Pointer, at: int, is_integer: int) -> tuple[int, int]:
    """(end, the integer or the double's bits), with _FAILED for the end of a number that this path does not take."""
    while text[at] == BLANK:
        at += 1
    sign = int64(text[at] == MINUS)
    stops = non_digits(text, at) ^ sign
    count = trailing_zeros(stops) - sign
    if not 0 < count <= _EXACT_DIGITS:
        return _FAILED, 0
    at += sign + count
    number = short_number(text, at, count)
    power = 0
    if is_integer:
        return at, int64(number) * (1 - 2 * sign)
    if text[at] == POINT:
        decimals = trailing_zeros(stops & (stops - 1)) - sign - count - 1
        at += 1 + decimals
        if decimals > LONG_DIGITS:
            return _FAILED, 0
        fraction = long_number(text, at, decimals)
        # More digits fit a word only if they start with zeros.
        if count + decimals <= WORD_DIGITS:
            fraction += number * TENS[uint64(decimals)]
        elif number or fraction >= TENS[WORD_DIGITS]:
            return _FAILED, 0
        number = fraction
        power = -decimals
    if text[at] | LOWER_CASE_BIT == LOWER_E:
        is_small = text[at + 1] == MINUS
        at += 2 + (is_small | (text[at + 1] == PLUS))
        exponent = text[at - 1] - ZERO
        if not 0 <= exponent <= 9:
            return _FAILED, 0
        while ZERO <= text[at] <= NINE and exponent < 1000:
            exponent = 10 * exponent + text[at] - ZERO
            at += 1
        power += -exponent if is_small else exponent
    return at, nearest_double(number, power) | sign << 63


@kernel
def parse_lines(
    text: Pointer, start: int, end: int, lead: int, gap: int, value_fields: int, is_integer: int, base: int,
    height: int, width: int, rows: Pointer, cols: Pointer, values: Pointer, entries: Pointer, room: int,
) -> int:  # fmt: skip
    """Go on from entry `entries[0]`, up to entry `room`. Returns the start of the line that stopped it, or `end`."""
    entry = entries[0]
    while start < end and entry < room:
        if lead and (text[start] != lead or text[start + 1] != gap):
            break
        at, row = _read_index(text, start + 2 * (lead != 0))
        if text[at] != gap:
            break
        at, col = _read_index(text, at + 1)
        if uint64(row - base) >= uint64(height) or uint64(col - base) >= uint64(width):
            break
        rows[entry] = row - base
        cols[entry] = col - base
        field = 0
        while field < value_fields and at > 0 and text[at] == gap:
            at, values[entry * value_fields + field] = read_plain_value(text, at + 1, is_integer)
            field += 1
        if at < 0 or field < value_fields:
            break
        if text[at] == RETURN or text[at] == BLANK:
            at += 1
        if text[at] != NEWLINE:
            break
        start = at + 1
        entry += 1
    entries[0] = entry
    return start
