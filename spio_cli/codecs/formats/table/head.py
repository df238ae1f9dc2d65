"""What the first lines of a table show: its separator, its width, and whether its rows and columns have labels."""

import csv
import re
from itertools import islice
from typing import NamedTuple

from spio_cli.codecs.registry import TABLE_CORNER
from spio_cli.codecs.text.lines import lenient
from spio_cli.codecs.text.lines.encoding import TextLine, head_lines, plain_text
from spio_cli.codecs.text.tables.columns import names_nodes
from spio_cli.codecs.text.tables.dialects import is_own
from spio_cli.codecs.text.tables.named import is_word
from spio_cli.codecs.text.tables.sample import QUOTED, is_comment, is_number
from spio_cli.core.errors import InputError, Place
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source

MISSING = ("", "NA")

_SAMPLE_LINES = 20
_SAMPLE_CELLS = 50
_WIDEST_EDGE_LIST = 4
_SEPARATORS = ("\t", ";", "|", ",")


class TableLine(NamedTuple):
    place: TextLine
    cells: list[str]

    @property
    def starts_quoted(self) -> bool:
        return self.place.raw.lstrip().startswith(b'"')


class TableHead(NamedTuple):
    separator: str  # a blank stands for any run of blanks and tabs
    titles: list[TableLine]
    header: TableLine | None
    sample: list[TableLine]
    has_row_labels: bool
    width: int  # numbers in a row
    comments: list[str]

    @property
    def column_names(self) -> list[str]:
        """Without the corner."""
        return self.header.cells[-self.width :] if self.header else []

    def first_numbers(self) -> list[str]:
        return [cell for _, cell in self.numbers_by_line()]

    def numbers_by_line(self) -> list[tuple[int, str]]:
        """The first ones, each with the number of its line."""
        first = int(self.has_row_labels)
        return [(line.place.number, cell) for line in self.sample for cell in line.cells[first:_SAMPLE_CELLS]]


def split(text: str, separator: str) -> list[str]:
    """A line's cells, with the empty ones at its end."""
    if separator == " ":
        return [_unquoted(cell) for cell in re.findall(r'"(?:[^"]|"")*"|\S+', text)]
    if '"' not in text:
        return [cell.strip() for cell in text.split(separator)]
    try:
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        hint = "a label must stay on its line, with its own quotes doubled"
        raise InputError(f"the quotes do not pair up: {error}", rule=Rule.INVALID_ENTRY, hint=hint) from error


def recognise(source: Source) -> bool:
    """Only a table that shows what it is: by its labels, or by having one number a line."""
    source = plain_text(source)
    if b"\0" in source.read(0, 1024):
        return False
    try:
        head = read_head(source, skip=0)
    except InputError:
        return False
    if any(map(is_own, head.comments)):
        return False
    numbers = [lenient.decoded(cell.encode()) for cell in head.first_numbers() if cell not in MISSING]
    if head.header and _names_edges(head.header.cells):
        return False
    # A few bad cells leave it a table, whose reader can point at them. A column of words makes it none.
    words = sum(map(is_word, numbers))
    is_spoilt = words and (not head.header or 2 * words >= len(head.sample))
    if is_spoilt or not any(map(is_number, numbers)):
        return False
    is_wide = head.width + head.has_row_labels > _WIDEST_EDGE_LIST
    if not head.has_row_labels:
        return head.width == 1 and len(head.sample) > 1 and not head.titles
    if not head.header:
        return head.width > 2 and all(is_word(line.cells[0]) for line in head.sample)
    has_corner = head.header.cells[0] == ""
    if not (has_corner or is_wide) and any(map(is_number, head.column_names)):
        return False  # "a b 1" is an edge
    if is_word(head.sample[0].cells[0]) or head.sample[0].starts_quoted:
        return True
    is_series = head.header.cells == ["", "0"]  # as pandas writes one without a name
    return is_wide or is_series or (has_corner and any(map(is_word, head.column_names)))


def read_head(source: Source, skip: int) -> TableHead:
    comments, texts = _first_lines(source, skip)
    if not texts:
        raise InputError("the table has no rows", rule=Rule.TRUNCATED, hint="whatever wrote it probably failed")
    if own := re.match(rf"{TABLE_CORNER}([,\t])", texts[0][1]):
        top, *rows = (TableLine(place, split(text, own[1])) for place, text in texts)
        return TableHead(own[1], [], top, rows, has_row_labels=True, width=len(top.cells) - 1, comments=comments)
    separator = _separator([text for _, text in texts])
    lines = [_line(place, text, separator) for place, text in texts]
    width = max(len(line.cells) for line in lines)
    titles = []
    while width > 2 and len(lines[0].cells) == 1 and is_word(lines[0].cells[0]):
        titles.append(lines.pop(0))
    header = lines.pop(0) if _is_header(lines) else None
    has_row_labels = bool(lines) and is_word(lines[0].cells[0]) and not _is_gap(lines)
    if header:
        has_corner = header.cells[0] == "" or _names_only_the_index(header)
        has_row_labels = has_row_labels or has_corner or len(header.cells) == width - 1
        if len(header.cells) < width - has_row_labels:
            message = f"the header has {len(header.cells):,} cells, and a row has {width:,}"
            hint = f"if the line is no header, pass --input-skip {header.place.number}"
            raise InputError(message, rule=Rule.INVALID_HEADER, place=Place(line=header.place.number), hint=hint)
    if width == has_row_labels:
        raise InputError("the table holds no numbers", rule=Rule.INVALID_ENTRY, place=Place(line=texts[0][0].number))
    return TableHead(separator, titles, header, lines, has_row_labels, width - has_row_labels, comments)


def _first_lines(source: Source, skip: int) -> tuple[list[str], list[tuple[TextLine, str]]]:
    comments = []
    texts: list[tuple[TextLine, str]] = []
    for line in islice(head_lines(source), skip, None):
        text = lenient.as_unicode(line.raw)
        if is_comment(text):
            comments += [] if texts else [text.strip()[1:]]
        elif text.strip(" \t\r,;|\x1a") and not re.fullmatch(r"sep=.", text):
            texts.append((line, text))
        if len(texts) == _SAMPLE_LINES:
            break
    return comments, texts


def _separator(texts: list[str]) -> str:
    """The first that most lines have. A comma comes last, since it may be a decimal mark."""
    bare = [QUOTED.sub("q", text).strip(" ") for text in texts]
    return next((each for each in _SEPARATORS if 2 * sum(each in text for text in bare) >= len(bare)), " ")


def _line(place: TextLine, text: str, separator: str) -> TableLine:
    try:
        cells = split(text, separator) or [""]
    except InputError as error:
        error.place = Place(line=place.number)
        raise
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return TableLine(place, cells)


def _is_header(lines: list[TableLine]) -> bool:
    first, *later = lines
    names = [lenient.decoded(name.encode()) for name in first.cells[1:_SAMPLE_CELLS] or first.cells]
    words = sum(is_word(name) and name not in MISSING for name in names)
    # One word among numbers is a spoilt value, and must not cost its row.
    if 2 * words > len(names) or (words and not any(map(is_number, first.cells[:_SAMPLE_CELLS]))):
        return True
    if not later:
        return False
    # Above columns with numbers for names, the corner is empty, is missing, or names the index.
    first_cells = [line.cells[0] for line in later]
    is_short = all(len(line.cells) == len(first.cells) + 1 for line in later)
    has_labels = later[0].starts_quoted or all(map(is_word, first_cells))
    is_corner_named = is_word(first.cells[0]) and first.cells[0] not in MISSING
    names_index = is_corner_named and all(map(is_number, first_cells))
    return (first.cells[0] == "" and all(first_cells)) or (is_short and has_labels) or names_index


def _names_only_the_index(header: TableLine) -> bool:
    """As "user,1,2,3" does above a cross table."""
    return len(header.cells) > 1 and all(map(is_number, header.cells[1:]))


def _is_gap(lines: list[TableLine]) -> bool:
    """Whether the word that starts the first row is R's NA in a column of numbers."""
    return all(line.cells[0] in MISSING or is_number(line.cells[0]) for line in lines)


def _names_edges(names: list[str]) -> bool:
    """A table with a column for each letter has an i and a j too."""
    is_alphabet = len(names) > _WIDEST_EDGE_LIST + 2 and all(len(name) <= 1 for name in names[1:])
    return names_nodes(names) and not is_alphabet


def _unquoted(cell: str) -> str:
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if is_quoted else cell
