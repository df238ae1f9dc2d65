"""The tokenizer: split lines into words or cells, and read each one that is a number."""

from numba import int64, uint64

from spio_cli.codecs.text.lines.plain_kernels import read_plain_value
from spio_cli.codecs.text.lines.word_kinds import (
    BARE,
    COMPLEX,
    END,
    OTHER,
    PAD,
    QUOTED,
    REAL,
    SEPARATOR,
    SIGN,
    SPELLING,
    UNCLOSED,
    WHOLE,
)
from spio_cli.codecs.text.numbers.characters import BLANK, MINUS, NEWLINE, PLUS, POINT, QUOTE
from spio_cli.codecs.text.numbers.digit_kernels import (
    BLOCK_BYTES,
    SHORT_DIGITS,
    WORD_DIGITS,
    bytes_equal,
    non_digits,
    short_number,
)
from spio_cli.codecs.text.numbers.number_kernels import read_complex, read_digits, read_real, read_whole
from spio_cli.native.jit import Pointer, inlined, kernel, rarely, trailing_zeros


@inlined
def line_end(text: Pointer, at: int) -> int:
    """It may look a block past the newline, which a chunk's padding allows."""
    while True:
        newlines = bytes_equal(text, at, int64(NEWLINE))
        if newlines:
            return at + trailing_zeros(newlines)
        at += BLOCK_BYTES


@inlined
def _any_of(text: Pointer, at: int, wanted: Pointer, count: int) -> int:
    found = 0
    for position in range(count):
        found |= bytes_equal(text, at, int64(wanted[position]))
    return found


@kernel
def split_words(
    text: Pointer, start: int, end: int, gaps: Pointer, gap_count: int, comments: Pointer, comment_count: int,
    starts: Pointer, ends: Pointer, pointers: Pointer, has_comment: Pointer,
) -> int:  # fmt: skip
    """Returns the number of lines. Line k holds the words from `pointers[k]` up to `pointers[k + 1]`.

    It takes a block of bytes at a time, with a bit for each byte.
    """
    word = 0
    ended = 0
    line = 0
    at = start
    ended_in_letter = 0
    pointers[0] = 0
    while at < end:
        inside = (1 << min(end - at, BLOCK_BYTES)) - 1
        line_ends = bytes_equal(text, at, int64(NEWLINE))
        comment_starts = inside & _any_of(text, at, comments, comment_count)
        if rarely(comment_starts):
            inside = comment_starts ^ (comment_starts - 1)
        letters = inside & ~(line_ends | comment_starts | _any_of(text, at, gaps, gap_count))
        after_letters = letters << 1 | ended_in_letter
        word_starts = letters & ~after_letters
        word_ends = inside & after_letters & ~letters
        ended_in_letter = letters >> (BLOCK_BYTES - 1)
        while word_ends:
            ends[ended] = at + trailing_zeros(word_ends)
            word_ends &= word_ends - 1
            ended += 1
        marks = inside & (word_starts | line_ends | comment_starts)
        while marks:
            offset = trailing_zeros(marks)
            marks &= marks - 1
            is_word = word_starts >> offset & 1
            # All three are written whatever the mark is, which is quicker than a branch.
            starts[word] = at + offset
            word += is_word
            pointers[line + 1] = word
            has_comment[line] = comment_starts >> offset & 1
            line += 1 - is_word
        at = line_end(text, at + trailing_zeros(comment_starts)) + 1 if comment_starts else at + BLOCK_BYTES
    return line


@inlined
def _past_padding(text: Pointer, at: int, classes: Pointer) -> int:
    while classes[text[at]] == PAD:
        at += 1
    return at


@inlined
def _quoted_cell(
    text: Pointer, at: int, last: int, classes: Pointer, has_separator: int, spans_lines: int
) -> tuple[int, int, int]:
    """(its end, where the line goes on, its quoting). A quote must end the cell that it began."""
    end = at + 1
    while end < last and (spans_lines or text[end] != NEWLINE) and (text[end] != QUOTE or text[end + 1] == QUOTE):
        end += 2 if text[end] == QUOTE else 1
    if text[end] == QUOTE:
        after = _past_padding(text, end + 1, classes)
        if classes[text[after]] >= SEPARATOR or (after > end + 1 and not has_separator):
            return end, after, QUOTED
    end = line_end(text, end)
    return end, end, UNCLOSED


@inlined
def _ends_in_comment(text: Pointer, at: int, classes: Pointer) -> bool:
    """A sign at the very end of a line is none: 12 % is not 12."""
    return classes[text[at]] == SIGN and classes[text[at - 1]] == PAD and classes[text[at + 1]] != END


@kernel
def split_cells(
    text: Pointer, start: int, end: int, classes: Pointer, has_separator: int, has_labels: int, spans_lines: int,
    starts: Pointer, ends: Pointer, quoting: Pointer, pointers: Pointer, lengths: Pointer, has_comment: Pointer,
) -> int:  # fmt: skip
    """Likewise for cells as CSV has them, without their quotes and padding. Without a separator, padding separates.

    A line's length leaves out the empty cells at its end.
    """
    word = 0
    line = 0
    at = start
    may_end_in_comment = not (has_separator and has_labels)
    pointers[0] = 0
    while at < end:
        first = word
        lengths[line] = 0
        at = _past_padding(text, at, classes)
        goes_on = classes[text[at]] != SIGN and classes[text[at]] != END
        while goes_on:
            if rarely(text[at] == QUOTE):
                starts[word] = at + 1
                ends[word], at, quoting[word] = _quoted_cell(text, at, end - 1, classes, has_separator, spans_lines)
            else:
                starts[word] = at
                while True:
                    while classes[text[at]] < PAD:
                        at += 1
                    ends[word] = at
                    at = _past_padding(text, at, classes)
                    if classes[text[at]] >= SEPARATOR or not has_separator:
                        break
                    if may_end_in_comment and _ends_in_comment(text, at, classes):
                        break
                quoting[word] = BARE
            if ends[word] > starts[word] or (has_labels and quoting[word]):
                lengths[line] = word + 1 - first
            word += 1
            if classes[text[at]] == SEPARATOR:
                at = _past_padding(text, at + 1, classes)
            else:
                goes_on = classes[text[at]] != END and not _ends_in_comment(text, at, classes)
        has_comment[line] = text[at] != NEWLINE
        if rarely(text[at] != NEWLINE):
            at = line_end(text, at)
        at += 1
        line += 1
        pointers[line] = word
    return line


@kernel
def _read_odd_word(text: Pointer, start: int, end: int, point: int) -> tuple[int, int, int]:
    """(kind, the double's bits, marks)."""
    while text[start] == BLANK and start < end:  # inside quotes
        start += 1
    while text[end - 1] == BLANK and start < end:
        end -= 1
    if start == end:
        return OTHER, 0, 0
    stop, bits, marks = read_real(text, start, point)
    if stop == end:
        return REAL, bits, marks
    parts, bits, imaginary = read_complex(text, start, end, point)
    if parts < 2:  # 2i alone is as likely a name
        return OTHER, 0, 0
    return OTHER if imaginary << 1 else REAL, bits, COMPLEX | SPELLING


@kernel
def read_words(
    text: Pointer, starts: Pointer, ends: Pointer, count: int, point: int, kinds: Pointer, numbers: Pointer,
    marks: Pointer,
) -> int:  # fmt: skip
    """Each number is an integer or a double's bits. The marks come as zeros, and all that were set are returned.

    No word waits for the end of the one before, so the processor reads several at once.
    """
    all_marks = 0
    for word in range(count):
        start = int64(starts[word])
        end = int64(ends[word])
        is_negative = text[start] == MINUS
        first_digit = start + (is_negative | (text[start] == PLUS))
        length = trailing_zeros(non_digits(text, first_digit))
        if first_digit + length == end and 0 < length <= WORD_DIGITS:
            if rarely(length > SHORT_DIGITS):
                _, digits = read_digits(text, first_digit, uint64(0))
            else:
                digits = short_number(text, end, length)
            number = int64(uint64(0) - digits) if is_negative else int64(digits)
            if (number < 0) == is_negative:  # only a double keeps the sign of -0
                kinds[word] = WHOLE
                numbers[word] = number
                continue
        if length and point == POINT:
            stop, numbers[word] = read_plain_value(text, start, int64(0))
            if stop == end:
                kinds[word] = REAL
                continue
        kinds[word], numbers[word], marks[word] = _read_odd_word(text, start, end, point)
        all_marks |= marks[word]
    return all_marks


@kernel
def read_wholes(
    text: Pointer, starts: Pointer, count: int, point: int, numbers: Pointer, marks: Pointer, is_whole: Pointer
) -> None:
    """Exactly, for words that are real numbers."""
    for word in range(count):
        start = int64(starts[word])
        while text[start] == BLANK:
            start += 1
        stop, numbers[word], marks[word] = read_whole(text, start, point)
        is_whole[word] = stop > start


@kernel
def read_complexes(
    text: Pointer, starts: Pointer, ends: Pointer, count: int, point: int, numbers: Pointer, parts: Pointer
) -> None:
    for word in range(count):
        found = read_complex(text, int64(starts[word]), int64(ends[word]), point)
        parts[word], numbers[2 * word], numbers[2 * word + 1] = found


@kernel
def join_words(
    text: Pointer, starts: Pointer, ends: Pointer, quoting: Pointer, count: int, gap: int, out: Pointer,
    out_ends: Pointer,
) -> int:  # fmt: skip
    """Their text with `gap` after each, and one quote for each pair between quotes. Returns its length."""
    size = 0
    for word in range(count):
        at = int64(starts[word])
        while at < ends[word]:
            out[size] = text[at]
            size += 1
            at += 2 if text[at] == QUOTE and quoting[word] == QUOTED else 1
        out_ends[word] = size
        out[size] = gap
        size += 1
    return size
