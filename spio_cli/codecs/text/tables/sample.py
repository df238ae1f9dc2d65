"""The first lines of a table: what separates its cells, where its data starts, and what stands above that."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from spio_cli.codecs.text.lines import lenient
from spio_cli.codecs.text.lines.encoding import TextLine, as_text, head_lines
from spio_cli.files.sources import Source

SAMPLE_LINES = 500
QUOTED = re.compile(r'"[^"]*"')
_MOST_TITLES = 30
_LONGEST_LINE = 1 << 14
_COMMENT = re.compile(rf"(?:^|\s)(?!{lenient.SPREADSHEET_ERROR})[#%]")
_DICT = re.compile(r"""(?<=[\s,;|])\{(?:['"0-9].*)?\}$""")  # as NetworkX ends a line
_NUMBER = re.compile(r"[+-]?(?:(?:[0-9][0-9.,]*|[.,][0-9]+)(?:[edq]?[+-]?[0-9]+)?|inf|infinity|nan)", re.IGNORECASE)


class SampleLine(NamedTuple):
    line: TextLine
    text: str
    cells: list[str]


class Table(NamedTuple):
    comments: list[str]
    titles: list[SampleLine]  # the other lines above the data; the last may name the columns
    sample: list[SampleLine]  # the first lines of data
    separator: str  # a blank stands for any run of blanks and tabs
    is_whole: bool  # the sample is all of the data

    @property
    def width(self) -> int:
        """How many cells most lines have."""
        if not self.sample:
            return 0
        widths = Counter(len(row.cells) for row in self.sample)
        return widths.most_common(1)[0][0]


def is_number(cell: str) -> bool:
    """With either decimal mark."""
    return bool(_NUMBER.fullmatch(cell))


def need_int64(cells: list[str]) -> bool:
    """Whether all are integers that fit an int64, and some are so long that a double could round them."""
    if not all(re.fullmatch(r"[+-]?[0-9]{1,19}", cell) for cell in cells):
        return False
    integers = [int(cell) for cell in cells]
    do_fit = all(-(2**63) <= integer < 2**63 for integer in integers)
    return do_fit and any(abs(integer) > 2**53 for integer in integers)


def is_data(cells: list[str]) -> bool:
    numbers = [is_number(cell) for cell in cells if cell]
    return numbers[:2] == [True, True] or sum(numbers) >= max(2, len(numbers) / 2)


def split(text: str, separator: str) -> list[str]:
    """The cells of a line, without quotes, a comment or a dict at its end, or empty cells at its end."""
    text = _DICT.sub("", text) if text.endswith("}") else text
    if '"' not in text or is_comment(text):  # between quotes, a comment sign is just a character
        text = _COMMENT.split(text, maxsplit=1)[0]
    if separator == " " or (separator == "\t" and "\t" not in text.strip()):
        cells = re.findall(r'"[^"]*"|\S+', text)
    elif '"' in text and len(text) < _LONGEST_LINE and "\r" not in text:
        cells = next(csv.reader([text.replace("\0", "?")], delimiter=separator, skipinitialspace=True))
    else:
        cells = text.split(separator)
    cells = [cell.strip().strip('"').strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def is_comment(text: str) -> bool:
    return bool(_COMMENT.match(text.lstrip()))


def has_dict(text: str) -> bool:
    return text.endswith("}") and bool(_DICT.search(text))


def read_table(source: Source, skip: int = 0) -> Table:
    comments = []
    titles: list[tuple[TextLine, str]] = []
    separator = None
    lines = filled_lines(source, skip)
    for line, text in lines:
        if is_comment(text):
            comments.append(as_text(line.raw).strip()[1:])
            continue
        separator = _separator(text)
        if separator or len(titles) == _MOST_TITLES:
            break
        titles.append((line, text))
    if not separator:
        unsplit = [SampleLine(line, text, cells=[text]) for line, text in titles]
        return Table(comments=comments, titles=unsplit, sample=[], separator=" ", is_whole=True)
    above = [SampleLine(line, text, split(text, separator)) for line, text in titles]
    later = ((line, text) for line, text in lines if not is_comment(text))
    data = [(line, text), *islice(later, SAMPLE_LINES - 1)]
    sample = [SampleLine(line, text, split(text, separator)) for line, text in data]
    # A line that is shaped like the data and has a number in it is a bad entry, not a title to pass over.
    while above and _is_bad_entry(above[-1].cells, len(sample[0].cells)):
        sample.insert(0, above.pop())
    return Table(comments=comments, titles=above, sample=sample, separator=separator, is_whole=len(data) < SAMPLE_LINES)


def _is_bad_entry(cells: list[str], width: int) -> bool:
    return len(cells) == width and any(map(is_number, cells))


def filled_lines(source: Source, skip: int) -> Iterator[tuple[TextLine, str]]:
    for line in islice(head_lines(source), skip, None):
        text = lenient.decoded(line.raw[:_LONGEST_LINE])
        if text.strip(' \t,;|"'):
            yield line, text


def _separator(text: str) -> str | None:
    """The one that makes this a line of data. A comma comes last, since it may be a decimal mark."""
    for separator in (";", "|", "\t", " ", ","):
        if separator not in text:
            continue
        cells = split(text, separator)
        if not is_data(cells):
            continue
        # An index has no decimal mark, so a comma in the first cell is the true separator.
        first = next(filter(None, cells))
        if (separator == " " and "," in first) or (separator == "\t" and first.endswith(",")):
            continue
        has_gaps = separator == "\t" and any(" " in cell and is_data(cell.split()) for cell in cells)
        return " " if has_gaps else separator
    return None
