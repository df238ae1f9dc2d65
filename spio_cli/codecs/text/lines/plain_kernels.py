"""The fastest path: lines of `row col [number [number]]` as programs write them. It stops at anything else."""

from numba import int64, uint64

from spio_cli.codecs.text.numbers.characters import (
    BLANK,
    LOWER_CASE_BIT,
    LOWER_E,
    MINUS,
    NEWLINE,
    PLUS,
    POINT,
    RETURN,
    ZERO,
)
from spio_cli.codecs.text.numbers.digit_kernels import (
    INFINITY,
    LONG_DIGITS,
    PAIRED_DIGITS,
    SHORT_DIGITS,
    TOO_LONG,
    long_number,
    nearest_double,
    non_digits,
    number_pair,
    short_number,
)
from spio_cli.matrix.sorting.order_kernels import trace_order
from spio_cli.native.jit import Pointer, inlined, kernel, rarely, trailing_zeros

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
    while rarely(text[at] == BLANK):
        at += 1
    sign = int64(text[at] == MINUS)
    stops = non_digits(text, at) ^ sign
    count = trailing_zeros(stops) - sign
    whole_end = at + sign + count
    if rarely(text[whole_end] != POINT or is_integer):
        decimals = 0
        at = whole_end
    else:
        at += trailing_zeros(stops & (stops - 1))
        decimals = at - whole_end - 1
    if rarely(uint64(count - 1) >= uint64(_EXACT_DIGITS)) or rarely(count + decimals > LONG_DIGITS):
        return _FAILED, 0
    number = long_number(text, whole_end, count, at, decimals)
    if rarely(int64(number) == TOO_LONG):
        return _FAILED, 0
    if is_integer:
        return at, int64(number) * (1 - 2 * sign)
    power = -decimals
    if text[at] | LOWER_CASE_BIT == LOWER_E:
        is_small = text[at + 1] == MINUS
        at += 2 + (is_small | (text[at + 1] == PLUS))
        exponent = text[at - 1] - ZERO
        if rarely(uint64(exponent) > uint64(9)):
            return _FAILED, 0
        while uint64(text[at] - ZERO) <= uint64(9) and exponent < 1000:
            exponent = 10 * exponent + text[at] - ZERO
            at += 1
        power += -exponent if is_small else exponent
    bits = nearest_double(number, power)
    return _FAILED if rarely(bits == INFINITY) else at, bits | sign << 63


@kernel
def parse_lines(
    text: Pointer, start: int, end: int, lead: int, gap: int, value_fields: int, is_integer: int, base: int,
    height: int, width: int, rows: Pointer, cols: Pointer, values: Pointer, entries: Pointer, room: int,
    ids: Pointer, pointers: Pointer, figures: Pointer,
) -> int:  # fmt: skip
    """Go on from entry `entries[0]`, up to entry `room`. Returns the start of the line that stopped it, or `end`.

    At the end it traces the order of all the entries, which spares their user several calls for each chunk.
    """
    for entry in range(entries[0], room):
        if rarely(start >= end):
            break
        at = start
        if rarely(lead):
            if text[at] != lead or text[at + 1] != gap:
                return start
            at += 2
        stops = non_digits(text, at)
        row_end = at + trailing_zeros(stops)
        col_end = at + trailing_zeros(stops & (stops - 1))
        row_digits = row_end - at
        col_digits = col_end - row_end - 1
        are_paired = uint64((row_digits - 1) | (col_digits - 1)) < uint64(PAIRED_DIGITS)  # neither long nor padded
        if rarely(not are_paired or text[row_end] != gap):
            row_end, row = _read_index(text, at)
            if text[row_end] != gap:
                return start
            col_end, col = _read_index(text, row_end + 1)
        else:
            row, col = number_pair(text, row_end, row_digits, col_end, col_digits)
        if rarely(uint64(row - base) >= uint64(height)) or rarely(uint64(col - base) >= uint64(width)):
            return start
        rows[entry] = row - base
        cols[entry] = col - base
        at = col_end
        for field in range(value_fields):
            if rarely(text[at] != gap):
                return start
            at, values[entry * value_fields + field] = read_plain_value(text, at + 1, is_integer)
            if rarely(at == _FAILED):
                return start
        if rarely(text[at] != NEWLINE):
            if (text[at] != RETURN and text[at] != BLANK) or text[at + 1] != NEWLINE:
                return start
            at += 1
        start = at + 1
        entries[0] = entry + 1
    if start >= end:
        trace_order(rows, cols, entries[0], ids, pointers, figures)
    return start
