"""Put the names of two nodes in front of each line of values."""

from spio_cli.codecs.text.numbers.characters import NEWLINE
from spio_cli.native.jit import Pointer, inlined, kernel


@inlined
def _copy_name(pool: Pointer, offsets: Pointer, node: int, out: Pointer, at: int) -> int:
    for source in range(offsets[node], offsets[node + 1]):
        out[at] = pool[source]
        at += 1
    return at


@kernel
def write_named_lines(
    rows: Pointer, cols: Pointer, count: int, pool: Pointer, offsets: Pointer, numbers: Pointer, has_values: int,
    separator: int, out: Pointer,
) -> None:  # fmt: skip
    """`numbers` is text, with a line for each entry."""
    at = 0
    taken = 0
    for entry in range(count):
        at = _copy_name(pool, offsets, rows[entry], out, at)
        out[at] = separator
        at = _copy_name(pool, offsets, cols[entry], out, at + 1)
        if has_values:
            out[at] = separator
            at += 1
            while numbers[taken] != NEWLINE:
                out[at] = numbers[taken]
                at += 1
                taken += 1
            taken += 1
        out[at] = NEWLINE
        at += 1
