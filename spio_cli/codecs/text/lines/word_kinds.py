"""What the tokenizer's kernels and their callers agree on."""

WHOLE, REAL, OTHER = range(3)
"""What a word is. A whole number is written in digits alone, and fits an int64."""

LETTER, SIGN, PAD, SEPARATOR, END = range(5)
"""What a byte is to the splitter of cells. A sign may start a comment."""

BARE, QUOTED, UNCLOSED = range(3)
"""How a cell is written."""

# How a number is written, with a bit each.
OVERFLOW = 1 << 0  # too large for a double
COMPLEX = 1 << 1  # 1+2i
COARSE = 1 << 2  # 1.2345e+05, whose digits stop short of the units
FLOAT_INTEGER = 1 << 3  # with a point or an exponent
BARE_EXPONENT = 1 << 4  # 1.5-300
ROUNDED = 1 << 6  # an integer that is too long for a double
SPELLING = 1 << 7  # one that C's strtod may not read

PADDING = 64
"""Readable bytes that the kernels need on either side of the text."""
