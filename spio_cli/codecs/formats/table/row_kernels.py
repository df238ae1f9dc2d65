"""The rows of a dense table. It stops at a line that it does not understand."""

from spio_cli.codecs.text.lines.cell_kernels import UNCLOSED, find_cell, skip_empty_cells, skip_padding
from spio_cli.codecs.text.lines.form import ROUNDED
from spio_cli.codecs.text.numbers.characters import BLANK, HASH, NEWLINE, QUOTE, UPPER_A, ZERO
from spio_cli.codecs.text.numbers.number_kernels import read_real, read_whole
from spio_cli.codecs.text.numbers.spelling_kernels import FAILED, NAN
from spio_cli.native.jit import Pointer, inlined, kernel

_PERCENT = ord("%")
_UPPER_N = ord("N")


@inlined
def _read_cell(text: Pointer, at: int, separator: int, point: int, is_integer: int) -> tuple[int, int, int]:
    """(end, the integer or the double's bits, whether it is missing), with FAILED for the end of anything odd."""
    if text[at] == ZERO and text[at + 1] == separator:  # most cells of a sparse matrix
        return at + 1, 0, 0
    is_quoted = text[at] == QUOTE
    start = at + 1 if is_quoted else at
    if is_integer:
        end, number, _ = read_whole(text, start, point)
    else:
        end, number, marks = read_real(text, start, point)
        if marks & ROUNDED:
            return FAILED, 0, 0
    if end == FAILED:
        if is_integer or is_quoted:
            return FAILED, 0, 0
        if text[at] == _UPPER_N and text[at + 1] == UPPER_A:
            return at + 2, NAN, 1
        is_empty = separator != BLANK and (text[at] == separator or text[at] == NEWLINE)
        return at if is_empty else FAILED, NAN, 1
    if is_quoted:
        return end + 1 if text[end] == QUOTE else FAILED, number, 0
    return end, number, 0


@kernel
def parse_rows(
    text: Pointer, start: int, end: int, separator: int, point: int, has_label: int, width: int, is_integer: int,
    values: Pointer, label_spans: Pointer, row_lines: Pointer, gaps: Pointer, counts: Pointer,
) -> int:  # fmt: skip
    """Go on from row `counts[0]` and line `counts[1]`. Returns the start of the line that stopped it, or `end`."""
    row = counts[0]
    line = counts[1]
    while start < end:
        at = skip_padding(text, start, separator)
        if text[at] == HASH or text[at] == _PERCENT or text[skip_empty_cells(text, at, separator)] == NEWLINE:
            break
        if has_label:
            label_spans[2 * row], label_spans[2 * row + 1], at = find_cell(text, at, separator)
            if at == UNCLOSED:
                break
        missing = 0
        for cell in range(width):
            if separator != BLANK and (cell or has_label):
                if text[at] != separator:
                    at = FAILED
                    break
                at = skip_padding(text, at + 1, separator)
            past, values[row * width + cell], is_missing = _read_cell(text, at, separator, point, is_integer)
            if past == FAILED or (text[past] > BLANK and text[past] != separator):
                at = FAILED
                break
            missing += is_missing
            at = skip_padding(text, past, separator)
        if at == FAILED:
            break
        at = skip_empty_cells(text, at, separator)
        if text[at] != NEWLINE:
            break
        row_lines[row] = line
        gaps[row] = missing
        start = at + 1
        row += 1
        line += 1
    counts[0] = row
    counts[1] = line
    return start
