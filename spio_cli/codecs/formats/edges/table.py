"""The first lines of a table: what separates its cells, where its data starts, and what stands above that."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from spio_cli.codecs.text import lenient
from spio_cli.codecs.text.encoding import TextLine, head_lines
from spio_cli.files.sources import Source

SAMPLE_LINES = 500
_MOST_TITLES = 30
_LONGEST_LINE = 1 << 14
_COMMENT = re.compile(r"(?:^|\s)[#%]")
_NUMBER = re.compile(r"[+-]?(?:(?:[0-9][0-9.,]*|[.,][0-9]+)(?:[edq]?[+-]?[0-9]+)?|inf|infinity|nan)", re.IGNORECASE)


class Row(NamedTuple):
    line: TextLine
    text: str
    cells: list[str]


class Table(NamedTuple):
    comments: list[str]
    titles: list[Row]  # the other lines above the data; the last may name the columns
    sample: list[Row]  # the first lines of data
    separator: str  # a blank stands for any run of blanks and tabs
    is_whole: bool  # the sample is all of the data

    @property
    def width(self) -> int:
        """How many cells most lines have."""
        return Counter(len(row.cells) for row in self.sample).most_common(1)[0][0] if self.sample else 0


def is_number(cell: str) -> bool:
    """With either decimal mark."""
    return bool(_NUMBER.fullmatch(cell))


def is_data(cells: list[str]) -> bool:
    numbers = [is_number(cell) for cell in cells if cell]
    return numbers[:2] == [True, True] or sum(numbers) >= max(2, len(numbers) / 2)


def split(text: str, separator: str) -> list[str]:
    """The cells of a line, without quotes, a comment at its end, or empty cells at its end."""
    text = _COMMENT.split(text, maxsplit=1)[0] if '"' not in text or text.lstrip()[:1] in "#%" else text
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


def read_table(source: Source) -> Table:
    comments, titles, lines = list[str](), list[tuple[TextLine, str]](), _filled_lines(source)
    for line, text in lines:
        if text.lstrip()[0] in "#%":
            comments.append(line.raw.decode(errors="surrogateescape").strip()[1:])
        elif separator := _separator(text):
            break
        elif len(titles) < _MOST_TITLES:
            titles.append((line, text))
        else:
            separator = ""
            break
    else:
        separator = ""
    if not separator:
        return Table(comments, [Row(line, text, [text]) for line, text in titles], [], " ", True)
    above = [Row(line, text, split(text, separator)) for line, text in titles]
    data = [(line, text), *islice((pair for pair in lines if pair[1].lstrip()[0] not in "#%"), SAMPLE_LINES - 1)]
    sample = [Row(line, text, split(text, separator)) for line, text in data]
    # A line that is shaped like the data and has a number in it is a bad entry, not a title to pass over.
    while above and _is_bad_entry(above[-1].cells, len(sample[0].cells)):
        sample.insert(0, above.pop())
    return Table(comments, above, sample, separator, len(data) < SAMPLE_LINES)


def _is_bad_entry(cells: list[str], width: int) -> bool:
    return len(cells) == width and any(map(is_number, cells))


def _filled_lines(source: Source) -> Iterator[tuple[TextLine, str]]:
    for line in head_lines(source):
        text = lenient.decoded(line.raw[:_LONGEST_LINE])
        if text.strip(' \t,;|"'):
            yield line, text


def _separator(text: str) -> str | None:
    """The one that makes this a line of data. A comma comes last, since it may be a decimal mark."""
    for separator in (";", "|", "\t", " ", ","):
        if separator in text and is_data(cells := split(text, separator)):
            first = next(filter(None, cells))
            if separator not in " \t" or not (first.endswith(",") or (separator == " " and "," in first)):
                has_gaps = separator == "\t" and any(" " in cell and is_data(cell.split()) for cell in cells)
                return " " if has_gaps else separator
    return None
