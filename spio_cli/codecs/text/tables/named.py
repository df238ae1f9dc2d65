"""The first lines of an edge list whose nodes are names, and how to tell one from numbers under a title."""

import re
from collections import Counter
from itertools import islice, takewhile

from spio_cli.codecs.text.lines import lenient
from spio_cli.codecs.text.lines.encoding import TextLine, as_text, head_lines
from spio_cli.codecs.text.tables import columns, dialects
from spio_cli.codecs.text.tables.sample import (
    QUOTED,
    SAMPLE_LINES,
    SampleLine,
    Table,
    filled_lines,
    has_dict,
    is_comment,
    is_number,
    split,
)
from spio_cli.files.sources import Source

_SEPARATORS = ("\t", ";", "|", ",", " ")
_GROUPED = re.compile(r"[+-]?[0-9]{1,3}(?:[,.' ][0-9]{3}){1,2}(?:[.,][0-9]+)?")
# The two words of a header that `columns` does not know: node1 and node2, or gene_a and gene_b.
_NODE_PAIR = re.compile(r"(node|vertex|gene|protein|id|name)[ _]?[1a]\n\1[ _]?[2b]", re.IGNORECASE)
_SPOILT_VALUE = re.compile(r"|n/?a|null|none|[#?-].*|(.*[^a-z_])?\d.*", re.IGNORECASE)
_OWN_HEADER = re.compile(r"(?P<sign># )?source(?:_name)?(?P<separator>[,\t ])target")
_STACKED_HEADER = ["", "", "0"]  # what pandas writes above a stacked table without names
_SEPARATOR_LINES = 60
_LEAST_BARE_LINES = 3


def is_word(cell: str) -> bool:
    """As opposed to a number in any spelling, a gap, or a formula that failed."""
    if (
        not cell
        or (cell.isascii() and cell.isdigit())
        or re.match(lenient.SPREADSHEET_ERROR, cell)
        or _GROUPED.fullmatch(cell)
    ):
        return False
    # Numbers that the separator has left together are no word either.
    return any(lenient.real(part) is None for part in re.findall(r"[^\s,;|]+", cell))


def read_table(source: Source, skip: int) -> Table:
    """The first lines, taking any cell for a node. The separator is the first that most lines have."""
    first = next(head_lines(source), None)
    if first and not skip and dialects.announces_names(as_text(first.raw)):
        return _own_table(source)
    comments = []
    lines: list[tuple[TextLine, str]] = []
    for line, text in filled_lines(source, skip):
        if not is_comment(text):
            lines.append((line, text))
        elif not lines:
            comments.append(as_text(line.raw).strip()[1:])
        if len(lines) == SAMPLE_LINES:
            break
    separator = next((each for each in _SEPARATORS if _splits_most(lines[:_SEPARATOR_LINES], each)), " ")
    rows = [SampleLine(line, text, split(text, separator)) for line, text in lines]
    above = _lines_above_data(rows)
    is_whole = len(lines) < SAMPLE_LINES
    return Table(comments=comments, titles=rows[:above], sample=rows[above:], separator=separator, is_whole=is_whole)


def _own_table(source: Source) -> Table:
    """One that spio wrote. Its header shows the separator, and nothing is guessed from the names."""
    comments: list[str] = []
    titles: list[SampleLine] = []
    sample: list[SampleLine] = []
    separator = " "
    for line in head_lines(source):
        text = as_text(line.raw)
        if not sample and (header := _OWN_HEADER.match(text)) and not titles:
            separator = header["separator"]
            if not header["sign"]:
                titles.append(SampleLine(line, text, text.split(separator)))
                continue
        if text.startswith("#"):
            comments += [] if sample else [text[1:]]
        elif text.strip():
            sample.append(SampleLine(line, text, re.findall(rf'"(?:[^"]|"")*"|[^{separator}]+', text)))
        if len(sample) == SAMPLE_LINES:
            break
    return Table(
        comments=comments, titles=titles, sample=sample, separator=separator, is_whole=len(sample) < SAMPLE_LINES
    )


def has_names(table: Table, nodes: tuple[int, ...] | None) -> bool:
    """Whether the first entry has a word for a node. `nodes` are their columns, if an option has said so."""
    if not table.sample:
        return False
    if nodes is None:
        nodes = columns.node_columns(table)

    def words_in(row: SampleLine) -> int:
        return sum(is_word(row.cells[k]) for k in nodes if k < len(row.cells))

    if not words_in(table.sample[0]):
        return False
    words = list(map(words_in, table.sample))
    if table.titles and columns.header_of(table)[1]:
        return len(words) < _LEAST_BARE_LINES or words[0] > 1 or any(words[1:])
    # Lines of nothing but words, above lines that are mostly numbers, are titles and a header.
    titles = len(list(takewhile(lambda row: not any(map(is_number, row.cells)), table.sample)))
    later = words[titles:]
    if titles and later and not later[0] and 2 * later.count(0) > len(later):
        return False
    is_one_slip = sum(words) == 1 and len(words) >= _LEAST_BARE_LINES
    return not is_one_slip


def looks_like_edges(table: Table) -> bool:
    """For a file whose name does not say so. Prose must not pass."""
    sample = table.sample
    if any(len(row.cells) != table.width for row in sample) or table.width < 2:
        return False
    names, _ = columns.header_of(table)
    if columns.names_nodes(names) or has_dict(sample[0].text):
        return True
    if table.width == 3:
        return all(is_number(row.cells[2]) for row in sample)
    nodes = [cell for row in sample for cell in row.cells]
    return table.width == 2 and len(set(nodes)) < len(nodes)


def _splits_most(lines: list[tuple[TextLine, str]], separator: str) -> bool:
    splitting = sum(separator in QUOTED.sub("", text) and len(split(text, separator)) > 1 for _, text in lines)
    return 2 * splitting > len(lines)


def _lines_above_data(rows: list[SampleLine]) -> int:
    """Titles have one cell, or stand above a header. A header shows by its words, or by a word above numbers."""
    if not rows:
        return 0
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    first = next(position for position, row in enumerate(rows) if len(row.cells) >= width)
    if _is_header(rows[first].cells, rows[first + 1 :]):
        return first + 1
    return len(list(takewhile(lambda row: len(row.cells) == 1, islice(rows, first))))


def _is_header(cells: list[str], later: list[SampleLine]) -> bool:
    if cells == _STACKED_HEADER:
        return True
    if any(map(is_number, cells)):
        return False
    if columns.names_nodes(cells) or _NODE_PAIR.fullmatch("\n".join(cells[:2])):
        # "u v" is an edge of a graph whose nodes are letters.
        recurs = any(cell in row.cells for cell in cells if len(cell) == 1 for row in later)
        return not recurs
    # A word above a column of numbers names it, unless the line is an edge whose value is spoilt.
    recurs = any(cell in row.cells[:2] for cell in cells[:2] for row in later)
    above_numbers = [
        cell for row in later[:1] for cell, below in zip(cells[2:], row.cells[2:], strict=False) if is_number(below)
    ]
    return not recurs and any(not _SPOILT_VALUE.fullmatch(cell) for cell in above_numbers)
