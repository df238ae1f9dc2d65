"""The codes of the characters that numbers and lines are made of, for kernels, which see only bytes."""

NEWLINE = ord("\n")
RETURN = ord("\r")
BLANK = ord(" ")
QUOTE = ord('"')
HASH = ord("#")
CLOSING_BRACKET = ord(")")
PLUS = ord("+")
COMMA = ord(",")
MINUS = ord("-")
POINT = ord(".")
ZERO = ord("0")
NINE = ord("9")
COLON = ord(":")
UPPER_E = ord("E")
LOWER_E = ord("e")

LOWER_CASE_BIT = 0x20
EXPONENT_LETTER_BITS = LOWER_CASE_BIT | 1
"""Setting these turns each of d, D, e and E into LOWER_E."""


def as_word(text: bytes) -> int:
    """Up to eight characters as the integer that one load or store moves."""
    return int.from_bytes(text, "little")
