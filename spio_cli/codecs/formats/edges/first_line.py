"""The first line of an edge list may be no entry, but counts or a header. Where it could be, the user is asked."""

import re

from spio_cli.codecs.text.tables.dialects import Known
from spio_cli.codecs.text.tables.sample import Sample
from spio_cli.codecs.undecided import Alternative, UndecidedError

_BANNER = r"(?i)(matrix|vector)\W+(coordinate|array)\W"  # what is left of Matrix Market's
_LINES_THAT_SHOW_ORDER = 5
_FEW_LINES = 20


def require_entry(sample: Sample, known: Known, *, has_names: bool, are_nodes_headed: bool) -> None:
    """Raises UndecidedError unless the body surely starts with the first entry."""
    _require_titles_without_shape(sample)
    if header := sample.header:
        if not (are_nodes_headed or has_names or any(cell.is_word for cell in header.cells)):
            choice = Alternative({"input_skip": header.line.number}, "without the header")
            raise UndecidedError("the columns are numbered", [choice], line=header.line.number)
        return
    if len(sample.body) < 2:
        return
    first = sample.body[0]
    number = first.line.number
    choices = [
        Alternative({"input_skip": number}, f"without line {number}"),
        Alternative({"input_skip": number - 1}, f"line {number} is an entry"),
    ]
    if not has_names and _could_be_counts(sample):
        if len(first.cells) > 2:
            as_cholmod = Alternative({"input_dialect": "cholmod"}, f"line {number} gives the shape, as for CHOLMOD")
            choices = [as_cholmod, *choices]
        message = "this could be a line of counts, as in Matrix Market whose banner is lost, or an entry"
        raise UndecidedError(message, choices, line=number)
    could_be_header = _could_name_columns(sample, known) if has_names else _could_be_pandas_header(sample)
    if could_be_header:
        raise UndecidedError("this could be a header or an entry", choices, line=number)


def _require_titles_without_shape(sample: Sample) -> None:
    for title in sample.titles:
        if sum(cell.is_integer for cell in title.cells) > 1:
            choice = Alternative({"input_skip": sample.titles[-1].line.number}, "without the lines above the data")
            message = "this line may declare a shape that spio does not understand"
            raise UndecidedError(message, [choice], line=title.line.number)


def _could_be_counts(sample: Sample) -> bool:
    """The first line bounds what follows, and counts it or is unlike it."""
    first, *rest = sample.body
    above = [*sample.comments[:1], *(" ".join(row.texts) for row in sample.titles)]
    if any(re.search(_BANNER, text) for text in above):
        return True
    counts = [cell.whole or 0 for cell in first.cells if cell.is_integer]
    if len(counts) < len(first.cells) or len(counts) > 4:
        return False
    rows, cols = (max(row[column].whole or 0 for row in rest) for column in (0, 1))
    if len(counts) != sample.width:
        return max(counts) >= max(rows, cols) or len(rest) in counts
    if counts[0] < rows or max(counts[:2]) < cols:
        return False
    # An undirected edge may be counted once and listed twice, or the reverse.
    if not sample.is_whole or any(count in (len(rest), 2 * len(rest), len(rest) / 2) for count in counts[1:]):
        return max(counts) >= len(rest) / 2
    # A file that is cut short as well shows by its values or its order, which only the first line breaks.
    breaks_order = len(rest) >= _LINES_THAT_SHOW_ORDER and sample.is_sorted(first=1) and not sample.is_sorted()
    is_unlike = sample.width > 2 and not any(row[2].is_integer for row in rest)
    return counts[-1] > len(rest) and (breaks_order or is_unlike)


def _could_be_pandas_header(sample: Sample) -> bool:
    """pandas writes 0,1,2 above columns that have no names."""
    first, *rest = sample.body
    if first.texts != list(map(str, range(sample.width))) or sample.syntax.separator == " ":
        return False
    if sample.width > 2 or any(row.texts == first.texts for row in rest):
        return True
    # As an edge, 0,1 comes first in a list that is in order.
    if sample.is_sorted():
        return False
    is_rest_sorted = len(sample.body) >= _LINES_THAT_SHOW_ORDER and sample.is_sorted(first=1)
    return is_rest_sorted or len(sample.body) > _FEW_LINES


def _could_name_columns(sample: Sample, known: Known) -> bool:
    """Above names, a header has words that never come again, and that are unlike the names."""
    first, *rest = sample.body
    later = {text for row in rest for text in row.texts[:2]}
    if later.intersection(first.texts[:2]) or sample.syntax.simplify or known.has_names:
        return False
    if sample.width > 2 and first[2].text != "0":  # pandas' name for a column of values
        return False
    return not re.search(r"\d", "".join(first.texts[:2])) or all(cell.is_integer for cell in first.cells)
