"""The shape of a file's data lines, and the marks that the parser leaves on odd ones."""

from typing import NamedTuple

# What a value field holds. ONE is a pattern's needless value, which must equal 1.
REAL, INTEGER, ONE = range(3)

# One bit each, in a 16-bit word for each line.
SKIPPED = 1 << 0  # the line holds no entry
COMMENT = 1 << 1
FLOAT_INDEX = 1 << 2  # an index is written like 3.0
FLOAT_INTEGER = 1 << 3  # and so is an integer value
BARE_EXPONENT = 1 << 4  # 1.5-300
SEPARATED = 1 << 5  # by something other than blanks
ROUNDED = 1 << 6  # an integer is too long for a double
SPELLING = 1 << 7  # one that C's strtod may not read
WITH_ONE = 1 << 8  # a pattern's entry carries the value 1

PADDING = 64
"""Readable bytes that the kernels need on either side of the text."""


class Form(NamedTuple):
    """What each data line of a file holds, and how it is punctuated."""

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
    lead: int = 0  # a letter that starts each line, which only `plain_entries` looks for
