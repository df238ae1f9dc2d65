"""A line of text for each row of a matrix."""

from numba import int64

from spio_cli.codecs.text.numbers.characters import NEWLINE
from spio_cli.codecs.text.printing.print_kernels import write_integer, write_real
from spio_cli.native.jit import Pointer, kernel


@kernel
def write_rows(
    heads: Pointer, pointers: Pointer, height: int, indices: Pointer, values: Pointer, has_values: int, is_real: int,
    base: int, gap: int, joint: int, gap_leads: int, out: Pointer,
) -> int:  # fmt: skip
    """Each row is a line of `heads`, and then its entries. Returns the length of the text.

    `joint` stands between an index and its value, and `gap` before each entry; with `gap_leads`, even a line's first.
    """
    at = 0
    head = 0
    for row in range(height):
        line_start = at
        while heads[head] != NEWLINE:
            out[at] = heads[head]
            at += 1
            head += 1
        head += 1
        if gap_leads and at == line_start and pointers[row] == pointers[row + 1]:
            out[at] = gap
            at += 1
        for entry in range(pointers[row], pointers[row + 1]):
            if gap_leads or at > line_start:
                out[at] = gap
                at += 1
            at = write_integer(out, at, indices[entry] + base)
            if not has_values:
                continue
            out[at] = joint
            if is_real:
                at = write_real(out, at + 1, int64(values[entry]), int64(0), int64(1))
            else:
                at = write_integer(out, at + 1, values[entry])
        out[at] = NEWLINE
        at += 1
    return at
