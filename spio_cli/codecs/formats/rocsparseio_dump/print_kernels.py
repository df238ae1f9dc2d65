"""Rows as rocsparseio-convert dumps them. A complex value is `(re,im)`, as C++ prints it."""

from numba import int64, uint64

from spio_cli.codecs.text.print_kernels import write_integer, write_real
from spio_cli.native.jit import Pointer, kernel, store_word

_LINE, _COL, _VAL, _BLANK = (int.from_bytes(word, "little") for word in (b"line: ", b" col = ", b", val = ", b" ("))


@kernel
def write_rows(
    pointers: Pointer, indices: Pointer, values: Pointer, first_row: int, height: int, fields: int, is_real: int,
    out: Pointer,
) -> int:  # fmt: skip
    """`values` are integers, or the bits of doubles. Returns the length of the text."""
    at = 0
    for row in range(height):
        store_word(out, at, uint64(_LINE))
        at = write_integer(out, at + 6, first_row + row)
        out[at] = 10
        at += 1
        for entry in range(pointers[row], pointers[row + 1]):
            store_word(out, at, uint64(_COL))
            at = write_integer(out, at + 7, indices[entry])
            store_word(out, at, uint64(_VAL))
            store_word(out, at + 8, uint64(_BLANK))
            at += 8 + fields
            for field in range(entry * fields, (entry + 1) * fields):
                if is_real:
                    at = write_real(out, at, int64(values[field]), int64(0), int64(1))
                else:
                    at = write_integer(out, at, values[field])
                out[at] = 44
                at += 1
            out[at - 1] = 41
            at += fields - 1
            out[at - 1] = 10
    return at
