"""A quick search for what may be an index 0."""

from spio_cli.codecs.text.numbers.characters import BLANK, COLON, ZERO
from spio_cli.native.jit import Pointer, kernel


@kernel
def has_blank_zero_colon(text: Pointer, length: int) -> int:
    """It never stops early, so that the compiler can take many bytes at a time."""
    is_found = False
    for at in range(length - 2):
        is_found |= (text[at] <= BLANK) & (text[at + 1] == ZERO) & (text[at + 2] == COLON)
    return 1 if is_found else 0
