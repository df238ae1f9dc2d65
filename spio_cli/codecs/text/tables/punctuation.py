"""What separates the cells of a bare table, and what marks its decimals."""

import re
from types import MappingProxyType

import numpy as np

from spio_cli.codecs.text.lines.encoding import as_text
from spio_cli.codecs.text.lines.word_kinds import COMPLEX, OTHER
from spio_cli.codecs.text.lines.words import EVERY_WORD, Lines, Syntax
from spio_cli.codecs.text.tables import header_words
from spio_cli.codecs.text.tables.cells import tokenized
from spio_cli.core.arrays import Array
from spio_cli.native.kernels import Kernels

dict_kernels = Kernels("spio_cli.codecs.text.tables.dict_kernels")

DECIMALS = {"point": (".", ","), "comma": (",", ".")}  # with the mark that then groups thousands
_COMMENT_SIGNS = b"#%"
_SEPARATORS = "\t;|, "  # a comma comes late, since it may be a decimal mark
_TRUTHS = MappingProxyType({b"True": 1.0, b"False": 0.0})
_DICT = rb"""[\s,;|]\{(?:['"0-9].*)?\}\s*$"""  # as NetworkX ends a line
_PRINTED = rb"\s*[(\[]\s*\d+\s*,\s*\d+\s*[)\]]\s"  # (0,1) 2.5
_VALUE_START = rb"\s*(?:[-+.\d(=]|True|False|(?i:nan|inf))"
_PAIR_OF_PAIRS = _PRINTED + rb"\s*\(\s*\d+\s*,\s*\d+\s*\)"  # (0, 1) (0, 2), an edge of NetworkX's grid


def syntax_of(raws: list[bytes], decimal: str | None) -> Syntax:
    """The punctuation that makes most lines all numbers, or else the first separator that most lines have."""
    plain = Syntax(comments=_COMMENT_SIGNS, separator=" ")
    if not raws:
        return _with_told_mark(plain, decimal)
    if own := re.match(header_words.OWN_START, raws[0]):
        return plain._replace(separator=own[1].decode(), has_labels=True)
    if all(re.search(_DICT, raw) for raw in raws[-2:]):
        plain = plain._replace(simplify=_keep_weights)
    plain = _with_told_mark(plain, decimal)
    judged = raws[:100][-30:]  # far from the titles
    if _are_printed(judged, first_line=raws[0]):
        return plain._replace(gaps=b"()[],=", spellings=_TRUTHS if b"True" in judged[-1] else plain.spellings)
    candidates = _candidates(plain, judged)
    if not decimal and any(b"," in raw for raw in raws):
        plain = _with_likelier_mark(plain, raws)
        candidates = [_with_likelier_mark(syntax, raws) for syntax in candidates]
    scores = [_numeric_line_count(tokenized(judged, syntax)) for syntax in candidates]
    if 3 * max(scores) >= len(judged):
        return candidates[scores.index(max(scores))]
    for syntax in candidates:
        labelled = syntax._replace(has_labels=True)
        widths = np.diff(tokenized(judged, labelled).pointers)
        if 2 * np.count_nonzero(widths > 1) >= len(judged):
            return labelled
    return plain


def _are_printed(lines: list[bytes], *, first_line: bytes) -> bool:
    """As (0,1) 2.5 is, unless a header says that (0,1) is a node."""
    is_entry = re.match(_PRINTED + _VALUE_START, lines[-1]) and not re.match(_PAIR_OF_PAIRS, lines[-1])
    return bool(is_entry) and not header_words.nodes_in(as_text(first_line).split())


def _candidates(plain: Syntax, lines: list[bytes]) -> list[Syntax]:
    """Each punctuation of which the lines show a sign, the likeliest first."""
    text = b"\n".join(lines)
    separators = [each for each in _SEPARATORS if each.encode() in text or each == " "]
    are_nodes_pairs = re.match(_PAIR_OF_PAIRS, lines[-1])
    is_comma_taken = are_nodes_pairs or (plain.point == "," and b'"' not in text)
    candidates = [plain._replace(separator=each) for each in separators if not (each == "," and is_comma_taken)]
    if b"::" in text:
        candidates.append(plain._replace(gaps=b":"))
    return candidates


def _with_told_mark(syntax: Syntax, decimal: str | None) -> Syntax:
    if not decimal:
        return syntax
    point, grouping = DECIMALS[decimal]
    return syntax._replace(point=point, grouping=grouping)


def _with_likelier_mark(syntax: Syntax, raws: list[bytes]) -> Syntax:
    """A decimal comma, if that leaves fewer cells that are no numbers."""
    marked = (syntax, syntax._replace(point=","))
    return min(marked, key=lambda each: int(np.count_nonzero(tokenized(raws, each).kinds == OTHER)))


def _numeric_line_count(lines: Lines) -> int:
    is_word = (lines.kinds == OTHER) & (lines.sizes(EVERY_WORD) > 0)
    is_word[lines.marked(EVERY_WORD, COMPLEX)] = False
    has_words = np.bincount(lines.lines_of(np.flatnonzero(is_word)), minlength=lines.line_count) > 0
    return int(np.count_nonzero((lines.lengths > 1) & ~has_words))


def _keep_weights(text: Array, start: int, end: int) -> None:
    dict_kernels.keep_weights(text=text, start=start, end=end)
