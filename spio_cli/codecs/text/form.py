"""The shape of a file's data lines, and the marks that the parser leaves on odd ones."""

from typing import NamedTuple

# What a value field holds. ONE is a pattern's needless value, which must equal 1.
REAL, INTEGER, ONE = range(3)

# One bit each, in a 16-bit word for each line.
SKIPPED, COMMENT, FLOAT_INDEX, FLOAT_INTEGER, BARE_EXPONENT, SEPARATED, ROUNDED, SPELLING, WITH_ONE = (
    1 << bit for bit in range(9)
)

PADDING = 64
"""Readable bytes that the kernels need on either side of the text."""


class Form(NamedTuple):
    """The flexible kernel gets these as an array, in this order."""

    index_fields: int  # 0, 1 (a row) or 2
    value_fields: int  # 0, 1 or 2 (complex)
    kind: int
    base: int
    rows: int
    cols: int
    separator: int = 0  # a byte that must stand between fields; 0 if blanks alone do
    point: int = ord(".")
    quotes: bool = False  # a field may stand in double quotes
    ignores_rest: bool = False  # further fields may follow
    comment: int = ord("%")
    other_comment: int = ord("%")
