"""Finding the cells of a line, as CSV has them. A separator that is a blank stands for any run of blanks and tabs."""

from numba import int64

from spio_cli.codecs.text.numbers.characters import BLANK, NEWLINE, QUOTE, RETURN, TAB
from spio_cli.codecs.text.numbers.digit_kernels import BLOCK_BYTES, bytes_equal
from spio_cli.native.jit import Pointer, inlined, trailing_zeros

UNCLOSED = -1


@inlined
def is_padding(character: int, separator: int) -> bool:
    if character == TAB:
        return separator != TAB
    return (character == BLANK) | (character == RETURN)


@inlined
def skip_padding(text: Pointer, at: int, separator: int) -> int:
    while is_padding(text[at], separator):
        at += 1
    return at


@inlined
def skip_empty_cells(text: Pointer, at: int, separator: int) -> int:
    while is_padding(text[at], separator) or text[at] == separator:
        at += 1
    return at


@inlined
def line_end(text: Pointer, at: int) -> int:
    """It may look a block past the newline, which a chunk's padding allows."""
    while True:
        newlines = bytes_equal(text, at, int64(NEWLINE))
        if newlines:
            return at + trailing_zeros(newlines)
        at += BLOCK_BYTES


@inlined
def find_cell(text: Pointer, at: int, separator: int) -> tuple[int, int, int]:
    """(start, end, stop): the cell without quotes or padding, and where its separator or the next cell stands.

    `stop` is UNCLOSED if a quote does not end the cell that it began. Doubled quotes stay doubled.
    """
    start = skip_padding(text, at, separator)
    if text[start] == QUOTE:
        end = start + 1
        while text[end] != NEWLINE and (text[end] != QUOTE or text[end + 1] == QUOTE):
            end += 2 if text[end] == QUOTE else 1
        if text[end] == NEWLINE:
            return start, end, UNCLOSED
        stop = skip_padding(text, end + 1, separator)
        is_ended = text[stop] == separator or text[stop] == NEWLINE or (separator == BLANK and stop > end + 1)
        return start + 1, end, stop if is_ended else UNCLOSED
    stop = start
    while text[stop] != separator and text[stop] != NEWLINE and not (text[stop] == TAB and separator == BLANK):
        stop += 1
    end = stop
    while end > start and is_padding(text[end - 1], separator):
        end -= 1
    return start, end, skip_padding(text, stop, separator)
