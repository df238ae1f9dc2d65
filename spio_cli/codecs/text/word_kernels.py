"""Split lines into words, and read each word that is a number."""

from numba import int64, uint64

from spio_cli.codecs.text.cell_kernels import line_end
from spio_cli.codecs.text.characters import MINUS, PLUS, POINT
from spio_cli.codecs.text.digit_kernels import WORD_DIGITS
from spio_cli.codecs.text.number_kernels import read_digits, read_real
from spio_cli.codecs.text.plain_kernels import read_plain_value
from spio_cli.codecs.text.spelling_kernels import FAILED
from spio_cli.codecs.text.word_kinds import COMMENT_START, GAP, LETTER, LINE_END, OTHER, REAL, WHOLE
from spio_cli.native.jit import Pointer, inlined, kernel


@kernel
def _read_odd_word(text: Pointer, start: int, roles: Pointer) -> tuple[int, int, int]:
    end, bits, _ = read_real(text, start, int64(POINT))
    if end != FAILED and end > start and roles[text[end]] != LETTER:
        return end, REAL, bits
    end = start
    while roles[text[end]] == LETTER:
        end += 1
    return end, OTHER, 0


@inlined
def _read_word(text: Pointer, start: int, roles: Pointer) -> tuple[int, int, int]:
    """(end, kind, the integer or the double's bits)."""
    is_negative = text[start] == MINUS
    first_digit = start + (is_negative | (text[start] == PLUS))
    end, digits = read_digits(text, first_digit, uint64(0))
    number = int64(digits)
    if roles[text[end]] != LETTER and 0 < end - first_digit <= WORD_DIGITS:
        if not is_negative and number >= 0:
            return end, WHOLE, number
        if is_negative and number > 0:  # only a double keeps the sign of -0
            return end, WHOLE, -number
    end, bits = read_plain_value(text, start, int64(0))
    if end > start and roles[text[end]] != LETTER:
        return end, REAL, bits
    return _read_odd_word(text, start, roles)


@kernel
def split_lines(
    text: Pointer, start: int, end: int, roles: Pointer, starts: Pointer, kinds: Pointer, numbers: Pointer,
    pointers: Pointer, has_comment: Pointer,
) -> int:  # fmt: skip
    """Returns the number of lines. Line k holds the words from `pointers[k]` up to `pointers[k + 1]`."""
    word = 0
    line = 0
    at = start
    pointers[0] = 0
    while at < end:
        role = roles[text[at]]
        if role == LETTER:
            starts[word] = at
            at, kinds[word], numbers[word] = _read_word(text, at, roles)
            word += 1
            role = roles[text[at]]
        if role == GAP:
            at += 1
            continue
        has_comment[line] = role == COMMENT_START
        if role != LINE_END:
            at = line_end(text, at)
        line += 1
        pointers[line] = word
        at += 1
    return line
