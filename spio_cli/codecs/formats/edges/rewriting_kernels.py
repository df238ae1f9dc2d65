"""Find the cells that matter in each line of an edge list, and write them again as the parser takes them."""

import numpy as np

from spio_cli.codecs.formats.edges.line_kinds import (
    BAR,
    COL,
    COMMENT,
    DIRECTED,
    EMPTY,
    IGNORED,
    NAMELESS,
    ODD_DICT,
    ODD_TYPE,
    OVERLONG,
    REAL,
    ROW,
    SLOTS,
    TYPE,
    UNCLOSED_QUOTE,
    UNDIRECTED,
)
from spio_cli.codecs.text.lines.cell_kernels import UNCLOSED, find_cell, line_end, skip_empty_cells, skip_padding
from spio_cli.codecs.text.numbers.characters import (
    BLANK,
    CLOSING_BRACKET,
    COMMA,
    HASH,
    LOWER_CASE_BIT,
    NEWLINE,
    QUOTE,
    TAB,
)
from spio_cli.codecs.text.printing.print_kernels import write_integer
from spio_cli.native.jit import Pointer, inlined, kernel

_PERCENT = ord("%")
_APOSTROPHE = ord("'")
_BACKSLASH = ord("\\")
_SLASH = ord("/")
_ONE = ord("1")
_QUESTION_MARK = ord("?")
_OPENING_BRACKET = ord("(")
_OPENING_BRACE = ord("{")
_CLOSING_BRACE = ord("}")
_UNDIRECTED = np.frombuffer(b"undirected", np.uint8).copy()
_DIRECTED = np.frombuffer(b"directed", np.uint8).copy()
_MIXED = np.frombuffer(b"mixed", np.uint8).copy()
_WEIGHT_KEY = np.frombuffer(b"'weight':", np.uint8).copy()


@inlined
def _starts_comment(character: int) -> bool:
    return (character == HASH) | (character == _PERCENT)


@inlined
def _spells(text: Pointer, start: int, end: int, word: Pointer) -> bool:
    """In any case."""
    if end - start != len(word):
        return False
    at = 0
    while at < len(word) and text[start + at] | LOWER_CASE_BIT == word[at]:
        at += 1
    return at == len(word)


@inlined
def _direction(text: Pointer, start: int, end: int) -> int:
    if _spells(text, start, end, _UNDIRECTED):
        return UNDIRECTED
    if start == end or _spells(text, start, end, _DIRECTED) or _spells(text, start, end, _MIXED):
        return DIRECTED
    return ODD_TYPE


@inlined
def _undoubled(text: Pointer, start: int, end: int) -> int:
    """Turn each pair of quotes into one, and return the new end."""
    kept = start
    at = start
    while at < end:
        text[kept] = text[at]
        kept += 1
        at += 2 if text[at] == QUOTE else 1
    return kept


@kernel
def _weight_in_dict(text: Pointer, at: int) -> tuple[int, int]:
    """Where the weight stands in a Python dict: an empty span if there is none, and UNCLOSED for what is no dict."""
    if text[at] != _OPENING_BRACE:
        return UNCLOSED, UNCLOSED
    depth = 0
    quote = 0
    start = 0
    while text[at] != NEWLINE:
        character = text[at]
        if quote:
            if character == _BACKSLASH and text[at + 1] != NEWLINE:
                at += 1
            elif character == quote:
                quote = 0
        elif character == _APOSTROPHE or character == QUOTE:  # noqa: SIM109
            quote = character
            if depth == 1 and _spells(text, at, at + len(_WEIGHT_KEY), _WEIGHT_KEY):
                start = at + len(_WEIGHT_KEY)
        elif character == _OPENING_BRACE:
            depth += 1
        elif character == _CLOSING_BRACE:
            depth -= 1
            if not depth:
                break
        at += 1
    if depth:
        return UNCLOSED, UNCLOSED
    if not start or start > at:
        return at, at
    end = start
    while end < at and text[end] != COMMA and text[end] != CLOSING_BRACKET:
        if text[end] == _OPENING_BRACKET:  # NumPy 2 writes np.float64(2.5)
            start = end + 1
        end += 1
    if text[end] == COMMA and text[start - 1] == _OPENING_BRACKET:  # a tuple
        return UNCLOSED, UNCLOSED
    return min(skip_padding(text, start, BLANK), end), end


@inlined
def _has_tab(text: Pointer, at: int) -> bool:
    while text[at] != TAB and text[at] != NEWLINE:
        at += 1
    return text[at] == TAB


@kernel
def _locate_line(
    text: Pointer, at: int, separator: int, slots: Pointer, width: int, has_names: int, has_dict: int, first: int,
    starts: Pointer, ends: Pointer,
) -> tuple[int, int]:  # fmt: skip
    """Fill the spans from `first` on. Returns the line's kind, and a place in the line."""
    kind = DIRECTED
    for field in range(width):
        if field and separator != BLANK:
            if text[at] != separator:
                break
            at += 1
        start, end, stop = find_cell(text, at, separator)
        if stop == UNCLOSED:
            return UNCLOSED_QUOTE, at
        slot = slots[field]
        if slot == TYPE:
            kind = _direction(text, start, end)
        elif slot != IGNORED:
            is_quoted = start > at and text[start - 1] == QUOTE
            starts[first + slot] = start
            ends[first + slot] = _undoubled(text, start, end) if is_quoted else end
        at = stop
    at = skip_empty_cells(text, at, separator)
    if has_names and (starts[first + ROW] == ends[first + ROW] or starts[first + COL] == ends[first + COL]):
        return NAMELESS, at
    if has_dict:
        starts[first + REAL], ends[first + REAL] = _weight_in_dict(text, at)
        return ODD_DICT if ends[first + REAL] == UNCLOSED else kind, at
    if has_names and text[at] != NEWLINE and not _starts_comment(text[at]):
        return OVERLONG, at
    return kind, at


@kernel
def locate_cells(
    text: Pointer, start: int, lines: int, separator: int, slots: Pointer, width: int, has_names: int, has_dict: int,
    kinds: Pointer, line_starts: Pointer, starts: Pointer, ends: Pointer,
) -> None:  # fmt: skip
    """`starts` and `ends` come as zeros, with SLOTS for each line."""
    for line in range(lines):
        line_starts[line] = start
        at = skip_empty_cells(text, start, separator)
        if text[at] == NEWLINE:
            kinds[line] = EMPTY
        elif _starts_comment(text[skip_padding(text, start, BLANK)]):
            kinds[line] = COMMENT
        else:
            # Among lines of numbers with tabs, one may have been typed with blanks.
            gap = BLANK if separator == TAB and not has_names and not _has_tab(text, start) else separator
            kinds[line], at = _locate_line(
                text, start, gap, slots, width, has_names, has_dict, line * SLOTS, starts, ends
            )
        start = line_end(text, at) + 1


@kernel
def write_cells(
    text: Pointer, lines: int, kinds: Pointer, starts: Pointer, ends: Pointer, fields: int, has_names: int,
    has_dict: int, numbers: Pointer, out: Pointer,
) -> int:  # fmt: skip
    """A line for each line. With `has_names`, the nodes are the next two `numbers`. Returns the length of the text."""
    at = 0
    mention = 0
    for line in range(lines):
        if kinds[line] == DIRECTED or kinds[line] == UNDIRECTED:
            for slot in range(fields):
                start = starts[line * SLOTS + slot]
                end = ends[line * SLOTS + slot]
                if has_names and slot <= COL:
                    at = write_integer(out, at, numbers[mention])
                    mention += 1
                elif has_dict and slot == REAL and start == end:
                    out[at] = _ONE
                    at += 1
                elif slot == ROW and (start == end or _starts_comment(text[start])):
                    # The line must not pass for an empty one or a comment.
                    out[at] = _QUESTION_MARK
                    at += 1
                else:
                    for source in range(start, end):
                        out[at] = _SLASH if text[source] == BAR else text[source]
                        at += 1
                out[at] = BAR
                at += 1
            at -= 1
        out[at] = NEWLINE
        at += 1
    return at
