"""Read lines of Fortran fields. The kernel stops at any line that it does not fully understand."""

from numba import int64, uint64

from spio_cli.codecs.text.lines.word_kernels import line_end
from spio_cli.codecs.text.numbers.characters import (
    BLANK,
    EXPONENT_LETTER_BITS,
    HASH,
    LOWER_E,
    MINUS,
    NEWLINE,
    NINE,
    PLUS,
    POINT,
    RETURN,
    ZERO,
)
from spio_cli.codecs.text.numbers.digit_kernels import WORD_DIGITS, nearest_double
from spio_cli.codecs.text.numbers.number_kernels import leading_digits, nearest_to_cut, read_digits
from spio_cli.codecs.text.numbers.spelling_kernels import FAILED, read_special
from spio_cli.native.jit import Pointer, inlined, kernel

_EXPONENT_DIGITS = 4


@inlined
def _skip_blanks(text: Pointer, at: int) -> int:
    """Control characters count as blanks, so that a line of nothing else is an empty one."""
    while text[at] <= BLANK and text[at] != NEWLINE:
        at += 1
    return at


@kernel
def skip_lines(text: Pointer, at: int, end: int, most: int, counts: Pointer) -> int:
    """Step over `most` lines that are not empty. `counts` gets how many lines there were, and how many of those."""
    lines = 0
    filled = 0
    while at < end:
        first = _skip_blanks(text, at)
        if text[first] != NEWLINE:
            if filled == most:
                break
            filled += 1
        at = line_end(text, first) + 1
        lines += 1
    counts[0] = lines
    counts[1] = filled
    return at


@inlined
def _read_number(text: Pointer, at: int, is_integer: int, decimals: int, scale: int) -> tuple[int, int]:
    """(end, the integer or the double's bits)."""
    while text[at] == BLANK:
        at += 1
    sign = int64(text[at] == MINUS)
    start = at + (sign | (text[at] == PLUS))
    at, number = read_digits(text, start, uint64(0))
    count = at - start
    power = -decimals
    if is_integer:
        return at if 0 < count < WORD_DIGITS else FAILED, int64(number) * (1 - 2 * sign)
    if text[at] == POINT:
        end, number = read_digits(text, at + 1, number)
        power = at + 1 - end
        count -= power
        at = end
    if count == 0 or text[at] == HASH:
        at, bits, _ = read_special(text, start)
        return at, bits | sign << 63
    digits_end = at
    dropped = 0
    is_cut = 0
    if count > WORD_DIGITS:
        number, dropped, is_cut = leading_digits(text, start, at)
        power += dropped
    has_letter = (text[at] | EXPONENT_LETTER_BITS) == LOWER_E
    if has_letter or text[at] == PLUS or text[at] == MINUS:
        at += has_letter
        is_small = text[at] == MINUS
        at += is_small | (text[at] == PLUS) | (text[at] == BLANK)
        exponent = 0
        first = at
        while ZERO <= text[at] <= NINE and at - first < _EXPONENT_DIGITS:
            exponent = 10 * exponent + text[at] - ZERO
            at += 1
        if at == first:
            return FAILED, 0
        power += -exponent if is_small else exponent
    else:
        power -= scale
    if is_cut:
        return at, nearest_to_cut(text, start, digits_end, number, power, dropped) | sign << 63
    return at, nearest_double(number, power) | sign << 63


@kernel
def _read_line(
    text: Pointer, at: int, count: int, width: int, is_integer: int, decimals: int, scale: int, out: Pointer, done: int
) -> int:
    """Fields of `width`, or between blanks if that is 0. Returns where the next line starts."""
    end = line_end(text, at) if width else 0
    for field in range(done, done + count):
        stop = min(at + width, end)
        if width:  # a mark keeps the digits of the next field apart
            kept = text[stop]
            text[stop] = 0
        at, out[field] = _read_number(text, at, is_integer, decimals, scale)
        if width:
            while at != FAILED and (text[at] == BLANK or text[at] == RETURN):
                at += 1
            text[stop] = kept
        if at == FAILED:
            return FAILED
        has_leftover = at != stop if width else text[at] > BLANK and text[at] != MINUS
        if has_leftover:
            return FAILED
    at = _skip_blanks(text, at)
    return at + 1 if text[at] == NEWLINE else FAILED


@kernel
def read_lines(
    text: Pointer, at: int, count: int, per_line: int, width: int, decimals: int, scale: int, is_integer: int,
    out: Pointer, progress: Pointer,
) -> int:  # fmt: skip
    """Fill `out` from `progress[0]` to `count`. The text has the lines for that. Returns where it stopped."""
    done = progress[0]
    while done < count:
        first = _skip_blanks(text, at)
        if text[first] == NEWLINE:
            at = first + 1
            continue
        due = min(per_line, count - done)
        past = FAILED
        # First between blanks, then by width. A loop, so that the call is compiled once.
        for attempt in range(2 if width else 1):
            if past == FAILED:
                past = _read_line(text, at, due, attempt * width, is_integer, decimals, scale, out, done)
        if past == FAILED:
            break
        at = past
        done += due
    progress[0] = done
    return at
