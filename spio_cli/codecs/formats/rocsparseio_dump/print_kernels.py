"""Rows as rocsparseio-convert dumps them. A complex value is `(re,im)`, as C++ prints it."""

from numba import int64, uint64

from spio_cli.codecs.text.numbers.characters import CLOSING_BRACKET, COMMA, NEWLINE, as_word
from spio_cli.codecs.text.printing.print_kernels import write_integer, write_real
from spio_cli.native.jit import Pointer, kernel, store_word

_LINE = as_word(b"line: ")
_LINE_BYTES = 6
_COL = as_word(b" col = ")
_COL_BYTES = 7
_VAL = as_word(b", val = ")
_VAL_BYTES = 8
_OPENING = as_word(b" (")


@kernel
def write_rows(
    pointers: Pointer, indices: Pointer, values: Pointer, first_row: int, height: int, fields: int, is_real: int,
    out: Pointer,
) -> int:  # fmt: skip
    """`values` are integers, or the bits of doubles. Returns the length of the text."""
    at = 0
    for row in range(height):
        store_word(out, at, uint64(_LINE))
        at = write_integer(out, at + _LINE_BYTES, first_row + row)
        out[at] = NEWLINE
        at += 1
        for entry in range(pointers[row], pointers[row + 1]):
            store_word(out, at, uint64(_COL))
            at = write_integer(out, at + _COL_BYTES, indices[entry])
            store_word(out, at, uint64(_VAL))
            store_word(out, at + _VAL_BYTES, uint64(_OPENING))
            at += _VAL_BYTES + fields  # a lone number overwrites both brackets
            for field in range(entry * fields, (entry + 1) * fields):
                if is_real:
                    at = write_real(out, at, int64(values[field]), int64(0), int64(1))
                else:
                    at = write_integer(out, at, values[field])
                out[at] = COMMA
                at += 1
            out[at - 1] = CLOSING_BRACKET
            at += fields - 1
            out[at - 1] = NEWLINE
    return at
