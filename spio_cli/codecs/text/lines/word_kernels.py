"""Split lines into words, and read each word that is a number."""

from numba import int64, uint64

from spio_cli.codecs.text.lines.cell_kernels import line_end
from spio_cli.codecs.text.lines.plain_kernels import read_plain_value
from spio_cli.codecs.text.lines.word_kinds import OTHER, REAL, WHOLE
from spio_cli.codecs.text.numbers.characters import MINUS, NEWLINE, PLUS, POINT
from spio_cli.codecs.text.numbers.digit_kernels import (
    BLOCK_BYTES,
    SHORT_DIGITS,
    WORD_DIGITS,
    bytes_equal,
    non_digits,
    short_number,
)
from spio_cli.codecs.text.numbers.number_kernels import read_digits, read_real
from spio_cli.codecs.text.numbers.spelling_kernels import FAILED
from spio_cli.native.jit import Pointer, inlined, kernel, rarely, trailing_zeros


@kernel
def _read_odd_word(text: Pointer, start: int, is_letter: Pointer) -> tuple[int, int, int]:
    end, bits, _ = read_real(text, start, int64(POINT))
    if end != FAILED and end > start and not is_letter[text[end]]:
        return end, REAL, bits
    end = start
    while is_letter[text[end]]:
        end += 1
    return end, OTHER, 0


@inlined
def _read_word(text: Pointer, start: int, is_letter: Pointer) -> tuple[int, int, int]:
    """(end, kind, the integer or the double's bits)."""
    is_negative = text[start] == MINUS
    first_digit = start + (is_negative | (text[start] == PLUS))
    count = trailing_zeros(non_digits(text, first_digit))
    end = first_digit + count
    if not is_letter[text[end]] and 0 < count <= WORD_DIGITS:
        if rarely(count > SHORT_DIGITS):
            _, digits = read_digits(text, first_digit, uint64(0))
        else:
            digits = short_number(text, end, count)
        number = int64(digits)
        if not is_negative and number >= 0:
            return end, WHOLE, number
        if is_negative and number > 0:  # only a double keeps the sign of -0
            return end, WHOLE, -number
    end, bits = read_plain_value(text, start, int64(0))
    if end > start and not is_letter[text[end]]:
        return end, REAL, bits
    return _read_odd_word(text, start, is_letter)


@inlined
def _any_of(text: Pointer, at: int, wanted: Pointer, count: int) -> int:
    found = 0
    for position in range(count):
        found |= bytes_equal(text, at, int64(wanted[position]))
    return found


@kernel
def split_lines(
    text: Pointer, start: int, end: int, gaps: Pointer, gap_count: int, comments: Pointer, comment_count: int,
    starts: Pointer, pointers: Pointer, has_comment: Pointer,
) -> int:  # fmt: skip
    """Returns the number of lines. Line k holds the words from `pointers[k]` up to `pointers[k + 1]`.

    It takes a block of bytes at a time, with a bit for each byte.
    """
    word = 0
    line = 0
    at = start
    ended_in_letter = 0
    pointers[0] = 0
    while at < end:
        inside = (1 << min(end - at, BLOCK_BYTES)) - 1
        line_ends = bytes_equal(text, at, int64(NEWLINE))
        comment_starts = _any_of(text, at, comments, comment_count)
        letters = inside & ~(line_ends | comment_starts | _any_of(text, at, gaps, gap_count))
        word_starts = letters & ~(letters << 1 | ended_in_letter)
        ended_in_letter = letters >> (BLOCK_BYTES - 1)
        next_block = at + BLOCK_BYTES
        marks = inside & (word_starts | line_ends | comment_starts)
        while marks:
            offset = trailing_zeros(marks)
            marks &= marks - 1
            is_word = word_starts >> offset & 1
            is_comment = comment_starts >> offset & 1
            # All three are written whatever the mark is, which is quicker than a branch.
            starts[word] = at + offset
            word += is_word
            pointers[line + 1] = word
            has_comment[line] = is_comment
            line += 1 - is_word
            if is_comment:
                next_block = line_end(text, at + offset) + 1
                ended_in_letter = 0
                break
        at = next_block
    return line


@kernel
def read_words(
    text: Pointer, is_letter: Pointer, starts: Pointer, count: int, kinds: Pointer, numbers: Pointer
) -> None:
    """No word waits for the end of the one before, so the processor reads several at once."""
    for word in range(count):
        _, kinds[word], numbers[word] = _read_word(text, int64(starts[word]), is_letter)
