"""What the first lines of a libsvm file show of the rest."""

import re
from typing import NamedTuple

from spio_cli.codecs import registry
from spio_cli.codecs.text.lines.line_cursor import sample_of
from spio_cli.files.sources import Source

TARGETS = "targets"
QUERY_IDS = "query_ids"

_TARGET = rb"[-+]?(?:[\d.][\d.,eE+-]*+|nan|inf)"
_ITEM = rb"(?:\d++|qid):[-+\w.]++"
_ROW = re.compile(rb"[ \t]*+(?:%s(?::%s)?(?!:))?(?:[ \t]*+%s)*+[ \t\r]*" % (_TARGET, _TARGET, _ITEM))
_COUNTS = re.compile(rb"\s*\d+[ \t]+\d+[ \t]+\d+\s*")
_SEVERAL_OR_NONE = re.compile(rb"\s*\d+[,:]")
_CLOCK_TIME = re.compile(rb"[^:]*\s(?:[01]\d|2[0-3]):[0-5]\d\s*")
_BASE = re.compile(rb"# Column indices are (zero|one)-based")
_REMARK = re.compile(rb"^[ \t]*[^#\s][^#\n]*#", re.MULTILINE)
_LINES_SAMPLED = 200


class LibsvmHead(NamedTuple):
    has_counts: bool  # it starts with a line `rows features labels`
    is_multilabel: bool
    has_weights: bool | None  # None if the first items could be either
    has_query_ids: bool
    has_remarks: bool  # comments at the ends of rows, such as the ids of documents
    has_comments: bool
    base: int | None  # where scikit-learn's comment names it


def _data_lines(sample: bytes) -> list[bytes]:
    lines = (line.partition(b"#")[0] for line in sample.splitlines())
    return [line for line in lines if line.strip()]


def recognise(source: Source) -> bool:
    sample = sample_of(source)
    lines = _data_lines(sample)[:_LINES_SAMPLED]
    if b":" not in sample:  # only the name tells empty rows from a list of numbers
        named = registry.for_path(source.name)
        return named is registry.CODECS["libsvm"] and bool(lines) and all(map(_ROW.fullmatch, lines))
    if lines and _COUNTS.fullmatch(lines[0]):
        del lines[0]
    with_items = [line for line in lines if b":" in line]
    if all(map(_CLOCK_TIME.fullmatch, with_items)) and any(b" 0" in line for line in with_items):
        return False
    fitting = list(filter(None, map(_fitting_part, lines)))
    return any(b":" in part for part in fitting) and 2 * len(fitting) > len(lines)


def _fitting_part(line: bytes) -> bytes | None:
    """All of a row, or all but its last word: the last line may be cut, and a damaged one is for the reader."""
    without_last_word = line.rpartition(b" ")[0]
    return next(filter(_ROW.fullmatch, (line, without_last_word)), None)


def _has_weights(lines: list[bytes]) -> bool | None:
    """A line's indices ascend, so a first item that breaks their order is none."""
    starts = [re.match(rb"([^\s:]+):\S+(?:\s+(\d{1,18}):)?", line) for line in lines]
    if not starts or not all(starts):
        return False
    firsts = [(start[1], start[2]) for start in starts if start]
    return any(not first.isdigit() or (later and int(first[:18]) >= int(later)) for first, later in firsts) or None


def read_head(source: Source) -> LibsvmHead:
    sample = sample_of(source)
    lines = _data_lines(sample)
    has_counts = bool(lines and _COUNTS.fullmatch(lines[0]))
    named = _BASE.search(sample)
    return LibsvmHead(
        has_counts=has_counts,
        is_multilabel=has_counts or any(map(_SEVERAL_OR_NONE.match, lines)),
        has_weights=_has_weights(lines),
        has_query_ids=any(b"qid:" in line for line in lines),
        has_remarks=bool(_REMARK.search(sample)),
        has_comments=b"#" in sample,
        base=int(named[1] == b"one") if named else None,
    )
