"""Lines of numbers in any spacing, quoting and common spelling. It stops at a line that it does not understand."""

from numba import int64, uint64

from spio_cli.codecs.text.form import COMMENT, FLOAT_INDEX, INTEGER, ONE, SEPARATED, SKIPPED, WITH_ONE
from spio_cli.codecs.text.number_kernels import FAILED, read_digits, read_real, read_whole
from spio_cli.native.jit import Pointer, inlined, kernel

_NEWLINE, _QUOTE = 10, 34
_BITS_OF_ONE = 0x3FF0_0000_0000_0000


@inlined
def _skip_blanks(text: Pointer, at: int) -> int:
    while text[at] == 32 or text[at] == 9:
        at += 1
    return at


@inlined
def _next_field(text: Pointer, end: int, separator: int) -> int:
    if (text[end] == separator or (text[end] == 9 and separator == 32)) and text[end + 1] > 32:
        return end + 1
    at = _skip_blanks(text, end)
    if separator == 32:
        return at if at > end else FAILED
    return _skip_blanks(text, at + 1) if text[at] == separator else FAILED


@kernel
def _line_end(text: Pointer, at: int, separator: int, ignores_rest: int) -> int:
    """Where the newline is, if only blanks and separators come before it; with `ignores_rest`, whatever does."""
    while text[at] == 32 or text[at] == 9 or text[at] == separator or (ignores_rest and text[at] > 32):
        at += 1
    while text[at] == 13:
        at += 1
    return at if text[at] == _NEWLINE else FAILED


@kernel
def parse_lines(
    text: Pointer, start: int, end: int, form: Pointer, rows: Pointer, cols: Pointer, values: Pointer, marks: Pointer,
    counts: Pointer,
) -> int:  # fmt: skip
    """Go on from entry `counts[0]` and line `counts[1]`. Returns the start of the line that stopped it, or `end`."""
    index_fields, value_fields, kind, base = form[0], form[1], form[2], form[3]
    separator, point, quotes, ignores_rest = form[6] or 32, form[7], form[8], form[9]
    usual = (SEPARATED if form[6] else 0) | (WITH_ONE if kind == ONE else 0)
    entry, line = counts[0], counts[1]
    while start < end:
        at, mark = _skip_blanks(text, start), usual
        if not 45 <= text[at] <= 57 and text[at] != 43 and text[at] != _QUOTE:
            is_comment = text[at] == form[10] or text[at] == form[11]
            past = _line_end(text, at, separator, int64(is_comment))
            if past != FAILED:
                marks[line] = SKIPPED | COMMENT if is_comment else SKIPPED
                start, line = past + 1, line + 1
                continue
        for field in range(index_fields + value_fields):
            if field:
                at = _next_field(text, at, separator)
                if at == FAILED:
                    break
            quoted = (quotes != 0) & (text[at] == _QUOTE)
            if quoted:
                at += 1
            if field < index_fields or kind == INTEGER:
                past, digits = read_digits(text, at, uint64(0))
                number = int64(digits)
                if not (0 < past - at < 19 and (text[past] <= 32 or text[past] == separator)):
                    past, number, odd = read_whole(text, at, point)
                    mark |= odd if field >= index_fields else FLOAT_INDEX if odd else 0
            else:
                past, number, odd = read_real(text, at, point)
                mark |= odd
            at = past
            if quoted and at != FAILED:
                at = at + 1 if text[at] == _QUOTE else FAILED
            if field >= index_fields:
                values[entry * value_fields + field - index_fields] = number
                if kind == ONE and number != _BITS_OF_ONE:
                    at = FAILED
            elif uint64(number - base) >= uint64(form[4 + field]):
                at = FAILED
            elif field:
                cols[entry] = number - base
            else:
                rows[entry] = number - base
            if at == FAILED:
                break
        if at != FAILED and text[at] != _NEWLINE:
            at = _line_end(text, at, separator, ignores_rest if text[at] <= 32 or text[at] == separator else 0)
        if at == FAILED:
            break
        marks[line] = mark
        start, entry, line = at + 1, entry + 1, line + 1
    counts[0], counts[1] = entry, line
    return start
