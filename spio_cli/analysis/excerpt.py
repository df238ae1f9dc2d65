"""`--entries ROWS,COLS`: a rectangle of the matrix."""

import re

from spio_cli.analysis.report import Excerpt
from spio_cli.core.errors import RequestError, UsageError
from spio_cli.layouts.row_bands import RowBands

_MOST_ENTRIES = 1_000_000


def parse_ranges(text: str) -> list[slice]:
    number = r"\s*(-?[0-9]{1,19})?\s*"
    matches = [re.fullmatch(f"{number}(?:(:){number})?", word) for word in text.split(",")]
    if len(matches) != 2 or not all(match and (match[1] or match[2]) for match in matches):
        hint = "each is an index or a range as in Python, counted from 0: 0:8,0:8 or 5,: or -4:,-4:"
        raise UsageError(f"--entries takes ROWS,COLS, not {text!r}", hint=hint)
    bounds = [(match[1] and int(match[1]), match[2], match[3] and int(match[3])) for match in matches if match]
    return [slice(start, stop if is_range else int(start) + 1 or None) for start, is_range, stop in bounds]


def excerpt(matrix: RowBands, ranges: list[slice]) -> Excerpt:
    (top, bottom, _), (left, right, _) = (part.indices(side) for part, side in zip(ranges, matrix.shape, strict=True))
    found = Excerpt((top, max(top, bottom)), (left, max(left, right)), [])
    for band in matrix.small_bands():
        entries = band.part(*map(band.rows_below, found.rows)).triplets()
        entries = entries.select((entries.cols >= left) & (entries.cols < right))
        values = entries.values.astype(int) if entries.values.dtype == bool else entries.values
        found.entries.extend(zip(entries.rows.tolist(), entries.cols.tolist(), values.tolist(), strict=True))
        if len(found.entries) > _MOST_ENTRIES:
            raise RequestError(
                f"the slice has more than {_MOST_ENTRIES:,} entries", hint="narrow it, or convert --to mtx"
            )
    return found
