"""`--entries ROWS,COLS`: a rectangle of the matrix."""

import re
from dataclasses import replace
from typing import Any

from spio_cli.analysis.report import Excerpt
from spio_cli.core.errors import RequestError, UsageError
from spio_cli.matrix.matrix import Matrix

_MOST_ENTRIES = 1_000_000
_NUMBER = "-?[0-9]{1,19}"
_RANGE = re.compile(rf"\s*(?P<start>{_NUMBER})?\s*(?:(?P<colon>:)\s*(?P<stop>{_NUMBER})?\s*)?")


def parse_ranges(text: str) -> list[slice]:
    ranges = [_parse_range(word) for word in text.split(",")]
    if len(ranges) != 2 or None in ranges:
        hint = "each is an index or a range as in Python, counted from 0: 0:8,0:8 or 5,: or -4:,-4:"
        raise UsageError(f"--entries takes ROWS,COLS, not {text!r}", hint=hint)
    return [part for part in ranges if part is not None]


def _parse_range(word: str) -> slice | None:
    match = _RANGE.fullmatch(word)
    if not match:
        return None
    start = int(match["start"]) if match["start"] else None
    stop = int(match["stop"]) if match["stop"] else None
    if match["colon"]:
        return slice(start, stop)
    if start is None:
        return None
    return slice(start, None if start == -1 else start + 1)


def excerpt(matrix: Matrix, ranges: list[slice], *, is_for_picture: bool) -> Excerpt:
    row_range, col_range = ranges
    rows, cols = matrix.shape
    top, bottom = _bounds(row_range, rows)
    left, right = _bounds(col_range, cols)
    row_labels, col_labels = matrix.notes.labels
    found = Excerpt(
        rows=(top, bottom),
        cols=(left, right),
        entries=None,
        row_labels=list(row_labels[top:bottom]) if row_labels else None,
        col_labels=list(col_labels[left:right]) if col_labels else None,
    )
    listed: list[tuple[int, int, Any]] = []
    for band in matrix.small_bands():
        entries = band.part(band.rows_below(top), band.rows_below(bottom)).triplets()
        entries = entries.select((entries.cols >= left) & (entries.cols < right))
        values = entries.values.astype(int) if entries.values.dtype == bool else entries.values
        listed.extend(zip(entries.rows.tolist(), entries.cols.tolist(), values.tolist(), strict=True))
        if len(listed) > _MOST_ENTRIES:
            if is_for_picture:
                return found
            hint = "narrow it, draw it with --plot, or write it to a file with `spio convert --rows … --cols …`"
            raise RequestError(f"the slice has more than {_MOST_ENTRIES:,} entries", hint=hint)
    return replace(found, entries=listed)


def _bounds(part: slice, side: int) -> tuple[int, int]:
    start, stop, _ = part.indices(side)
    return start, max(start, stop)
