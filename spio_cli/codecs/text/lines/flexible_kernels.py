"""Lines of numbers in any spacing, quoting and common spelling. It stops at a line that it does not understand."""

from numba import int64, uint64

from spio_cli.codecs.text.lines.form import COMMENT, FLOAT_INDEX, INTEGER, ONE, SEPARATED, SKIPPED, WITH_ONE
from spio_cli.codecs.text.numbers.characters import (
    BLANK,
    HASH,
    MINUS,
    NEWLINE,
    NINE,
    PLUS,
    QUOTE,
    RETURN,
    TAB,
    UPPER_A,
    UPPER_Z,
)
from spio_cli.codecs.text.numbers.digit_kernels import WORD_DIGITS
from spio_cli.codecs.text.numbers.number_kernels import read_digits, read_real, read_whole
from spio_cli.codecs.text.numbers.spelling_kernels import FAILED
from spio_cli.native.jit import Pointer, inlined, kernel

_BITS_OF_ONE = 0x3FF0_0000_0000_0000


@inlined
def _skip_blanks(text: Pointer, at: int) -> int:
    while text[at] == BLANK or text[at] == TAB:
        at += 1
    return at


@inlined
def _next_field(text: Pointer, end: int, gap: int) -> int:
    if (text[end] == gap or (text[end] == TAB and gap == BLANK)) and text[end + 1] > BLANK:
        return end + 1
    at = _skip_blanks(text, end)
    if gap == BLANK:
        return at if at > end else FAILED
    return _skip_blanks(text, at + 1) if text[at] == gap else FAILED


@kernel
def _line_end(text: Pointer, at: int, gap: int, ignores_rest: int) -> int:
    """Where the newline is, if only blanks and separators come before it; with `ignores_rest`, whatever does."""
    while text[at] == BLANK or text[at] == TAB or text[at] == gap or (ignores_rest and text[at] > BLANK):
        at += 1
    while text[at] == RETURN:
        at += 1
    return at if text[at] == NEWLINE else FAILED


@kernel
def parse_lines(
    text: Pointer, start: int, end: int, index_fields: int, value_fields: int, kind: int, base: int, height: int,
    width: int, separator: int, point: int, quotes: int, ignores_rest: int, comment: int, other_comment: int,
    rows: Pointer, cols: Pointer, values: Pointer, marks: Pointer, counts: Pointer, room: int,
) -> int:  # fmt: skip
    """Go on from entry `counts[0]` and line `counts[1]`. Returns the start of the line that stopped it, or `end`.

    The arrays have `room` for so many lines. The other scalars are the fields of a Form, with `height` and
    `width` for its rows and cols.
    """
    gap = separator or BLANK
    usual_mark = (SEPARATED if separator else 0) | (WITH_ONE if kind == ONE else 0)
    entry = counts[0]
    line = counts[1]
    while start < end and line < room:
        at = _skip_blanks(text, start)
        mark = usual_mark
        # The point lies between the minus and the digits.
        if not MINUS <= text[at] <= NINE and text[at] != PLUS and text[at] != QUOTE:
            is_comment = text[at] == comment or text[at] == other_comment
            if text[at] == HASH and UPPER_A <= text[at + 1] <= UPPER_Z:
                break  # it may be a spreadsheet's #N/A, which the lenient path knows
            past = _line_end(text, at, gap, int64(is_comment))
            if past != FAILED:
                marks[line] = SKIPPED | COMMENT if is_comment else SKIPPED
                start = past + 1
                line += 1
                continue
        for field in range(index_fields + value_fields):
            if field:
                at = _next_field(text, at, gap)
                if at == FAILED:
                    break
            quoted = (quotes != 0) & (text[at] == QUOTE)
            if quoted:
                at += 1
            if field < index_fields or kind == INTEGER:
                past, digits = read_digits(text, at, uint64(0))
                number = int64(digits)
                if not (0 < past - at < WORD_DIGITS and (text[past] <= BLANK or text[past] == gap)):
                    past, number, odd = read_whole(text, at, point)
                    if field >= index_fields:
                        mark |= odd
                    elif odd:
                        mark |= FLOAT_INDEX
            else:
                past, number, odd = read_real(text, at, point)
                mark |= odd
            at = past
            if quoted and at != FAILED:
                at = at + 1 if text[at] == QUOTE else FAILED
            if field >= index_fields:
                values[entry * value_fields + field - index_fields] = number
                if kind == ONE and number != _BITS_OF_ONE:
                    at = FAILED
            elif uint64(number - base) >= uint64(width if field else height):
                at = FAILED
            elif field:
                cols[entry] = number - base
            else:
                rows[entry] = number - base
            if at == FAILED:
                break
        if at != FAILED and text[at] != NEWLINE:
            field_has_ended = text[at] <= BLANK or text[at] == gap
            after = _skip_blanks(text, at)
            ends_in_comment = after > at and (text[after] == comment or text[after] == other_comment)
            mark |= COMMENT if ends_in_comment else 0
            at = _line_end(text, at, gap, int64(ends_in_comment or (ignores_rest != 0 and field_has_ended)))
        if at == FAILED:
            break
        marks[line] = mark
        start = at + 1
        entry += 1
        line += 1
    counts[0] = entry
    counts[1] = line
    return start
