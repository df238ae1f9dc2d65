"""NetworkX ends a line with a dict. All of it but its weight is blanked out, so the tokenizer sees a number."""

import numpy as np

from spio_cli.codecs.text.numbers.characters import BLANK, CLOSING_BRACKET, COMMA, NEWLINE, QUOTE
from spio_cli.native.jit import Pointer, inlined, kernel

_APOSTROPHE = ord("'")
_BACKSLASH = ord("\\")
_ONE = ord("1")
_OPENING_BRACKET = ord("(")
_OPENING_BRACE = ord("{")
_CLOSING_BRACE = ord("}")
_WEIGHT_KEY = np.frombuffer(b"'weight':", np.uint8).copy()


@inlined
def _is_weight_key(text: Pointer, at: int) -> bool:
    same = 0
    while same < len(_WEIGHT_KEY) and text[at + same] == _WEIGHT_KEY[same]:
        same += 1
    return same == len(_WEIGHT_KEY)


@inlined
def _dict_end(text: Pointer, at: int) -> tuple[int, int]:
    """(its closing brace or else the newline, where its weight starts or else 0)."""
    depth = quote = weight = 0
    while text[at] != NEWLINE:
        character = text[at]
        if quote:
            if character == _BACKSLASH and text[at + 1] != NEWLINE:
                at += 1
            elif character == quote:
                quote = 0
        elif character == _APOSTROPHE or character == QUOTE:  # noqa: SIM109
            quote = character
            if depth == 1 and _is_weight_key(text, at):
                weight = at + len(_WEIGHT_KEY)
        elif character == _OPENING_BRACE or character == _CLOSING_BRACE:  # noqa: SIM109
            depth += 1 if character == _OPENING_BRACE else -1
            if not depth:
                break
        at += 1
    return at, weight


@kernel
def keep_weights(text: Pointer, start: int, end: int) -> None:
    """An edge without a weight gets 1. What is no dict, or has a tuple for its weight, stays and is refused."""
    at = start
    while at < end:
        if text[at] == _OPENING_BRACE:
            closing, first = _dict_end(text, at)
            last = first
            while first and last < closing and text[last] != COMMA and text[last] != CLOSING_BRACKET:
                if text[last] == _OPENING_BRACKET:  # NumPy 2 writes np.float64(2.5)
                    first = last + 1
                last += 1
            is_tuple = first and text[last] == COMMA and text[first - 1] == _OPENING_BRACKET
            if text[closing] == _CLOSING_BRACE and not is_tuple:
                for place in range(at, closing + 1):
                    text[place] = text[place] if first <= place < last else BLANK
                if not first:
                    text[at] = _ONE
            at = closing
        at += 1
