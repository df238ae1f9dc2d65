"""How many of a dense table's first columns hold labels. Where numbers could be ids, the user is asked."""

import re

from spio_cli.codecs.formats.table.totals import Author, author_of
from spio_cli.codecs.text.tables.cells import Row
from spio_cli.codecs.text.tables.header_words import could_name_ids
from spio_cli.codecs.text.tables.sample import Sample
from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.core.errors import InputError, Place
from spio_cli.core.rules import Rule

_MOST_FOUND = 50  # without being told
_FORMATTED = re.compile(r"[-–]|[(<>$€£¥~+ -]*\d[\d.,' \xa0]*[%€)]?")  # 5%, $5, 1 200 or <0.01


def label_column_count(sample: Sample, header: Row | None, body: list[Row], *, may_have_gaps: bool) -> int:
    if sample.is_marked_as_table:
        return 0
    if sample.is_frame and not may_have_gaps:
        return 1
    count = _shown_count(sample, header, body, may_have_gaps=may_have_gaps)
    if len(body) < 2:
        return count
    with_ids = count
    while with_ids < min(sample.remarks_start - 1, _MOST_FOUND) and _could_hold_ids(sample, header, body, with_ids):
        with_ids += 1
    if with_ids > count:
        noun = f"column {count + 1}" if count else "the first column"
        raise _doubt(f"{noun} could hold ids or values", range(with_ids, count - 1, -1))
    return count


def _shown_count(sample: Sample, header: Row | None, body: list[Row], *, may_have_gaps: bool) -> int:
    """Those of text, and those that the header leaves without a name."""
    texts = [column for column in range(min(sample.remarks_start, _MOST_FOUND)) if sample.is_text(column)]
    is_from_r = bool(header) and all(row[0].is_quoted and not row[1].is_quoted for row in body)
    if not texts and (sample.has_corner or is_from_r or (header and any(row[0].is_word for row in body))):
        texts = [0]
        could_be_row = header and header[0].text == "" and not any(cell.is_word for cell in header.cells)
        if could_be_row and may_have_gaps and not sample.counts_lines:
            raise _doubt("the empty first cell could be a corner or a missing value", range(1, -1, -1))
    place = Place(line=body[0].line.number)
    if texts != list(range(len(texts))):
        message = f"column {texts[-1] + 1} holds text, after a column of numbers"
        hint = (
            f"--input-label-columns {texts[-1] + 1} takes all up to it for labels; "
            "for a list of entries, --input-columns says which is which, as in _,row,col,value"
        )
        raise InputError(message, rule=Rule.INVALID_HEADER, place=place, hint=hint)
    if len(texts) > 1 and all(_FORMATTED.fullmatch(cell.text) for cell in sample.column(texts[-1]) if cell.is_word):
        message = f"column {len(texts)} holds numbers in a form that spio does not read"
        hint = f"save them as plain numbers; if they are labels, pass --input-label-columns {len(texts)}"
        raise InputError(message, rule=Rule.INVALID_ENTRY, place=place, hint=hint)
    return len(texts)


def _could_hold_ids(sample: Sample, header: Row | None, body: list[Row], column: int) -> bool:
    if header and header.width == sample.width:
        name = header[column]
        has_no_name = not (name.text or name.is_quoted)
        # A table that spio wrote has one column of labels, whatever the next is called.
        if has_no_name or (could_name_ids(name.text) and author_of(header) is Author.OTHER):
            return True
    are_distinct_integers = all(row[column].is_integer for row in body) and sample.is_distinct(column)
    if column:
        return are_distinct_integers and not any(row[column + 1].is_integer for row in body)
    return (bool(header) and are_distinct_integers) or (sample.counts_lines and len(body) > 3)


def _doubt(message: str, counts: range) -> UndecidedError:
    meanings = {0: "all columns hold values", 1: "the first column holds labels"}
    choices = [
        Alternative({"input_label_columns": count}, meanings.get(count, f"the first {count} columns hold labels"))
        for count in counts
    ]
    return UndecidedError(message, choices)
