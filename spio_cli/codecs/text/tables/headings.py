"""Which rows of a bare table stand above its data: titles, and then perhaps a header."""

import re

from spio_cli.codecs.text.lines.encoding import as_text
from spio_cli.codecs.text.tables import header_words
from spio_cli.codecs.text.tables.cells import Row

TELLING_LINES = 8  # so many show what kind of line follows
_TELLING_COLUMNS = 250

is_spoilt_value = re.compile(r"(?i)n/?a|null|none|[#?-].*|[^a-z_]*\d.*").fullmatch


def title_count(rows: list[Row], width: int, separator: str) -> int:
    """Above numbers, any line of words is a title. Above names, it must stand alone or above a header."""
    numeric = next((at for at, row in enumerate(rows) if row.has_numbers and not _is_prose(row, width)), None)
    if numeric is None or any(row[0].is_word for row in rows[numeric : numeric + TELLING_LINES]):
        return _title_count_above_names(rows, width)
    starts_with_corner = rows[numeric][0].text == "" and len(rows) > numeric + 1
    follows_header = numeric > 0 and not starts_with_corner and _spans_columns(rows[numeric - 1], width, separator)
    return numeric - 1 if follows_header else numeric


def is_header(first: Row, later: list[Row], width: int) -> bool:
    if re.match(header_words.OWN_START, first.line.raw):
        return True
    recurring = {text for row in later for text in row.texts[:2]}.intersection(first.texts[:2])
    if header_words.nodes_in(first.texts):
        return width > 3 or not any(len(name) == 1 for name in recurring)  # "u v" is an edge among letters
    has_empty_corner = first[0].text == ""
    if not later:
        return has_empty_corner and all(cell.is_word for cell in first.cells[1:])
    are_rows_labelled = all(row[0].text or row[0].is_quoted for row in later[1:] or later)
    if has_empty_corner and (are_rows_labelled or not first.has_numbers):
        return True
    lacks_corner = first.width == width - 1 and all(row[0].is_word or row[0].is_quoted for row in later)
    if lacks_corner:
        return width > 3 or later[0][0].is_quoted or (not first.has_numbers and not later[0][1].is_word)
    could_be_edge = bool(recurring) and width <= 3
    return (_names_numbers(first, later, width) and not could_be_edge) or _heads_cross_table(first, later)


def _title_count_above_names(rows: list[Row], width: int) -> int:
    for at, row in enumerate(rows[:TELLING_LINES]):
        if row.width in (width - 1, width) and len(row.cells) > 1:
            if is_header(row, rows[at + 1 :], width) and all(title[0].is_word for title in rows[:at]):
                return at
            if row.width == width:
                break
    first_full = next((at for at, row in enumerate(rows) if row.width >= width - 1 and len(row.cells) > 1), 0)
    are_lone_words = [len(row.cells) == 1 and row[0].is_word for row in rows[:first_full]]
    return first_full if all(are_lone_words) else are_lone_words.index(False)


def _spans_columns(row: Row, width: int, separator: str) -> bool:
    """Between blanks, a line with more words than there are columns is a sentence."""
    is_sentence = separator == " " and len(row.cells) > width
    return row.width >= width - 1 and len(row.cells) >= min(width, 2) and not is_sentence


def _names_numbers(first: Row, later: list[Row], width: int) -> bool:
    """A word above a column of numbers names it, unless it is a spoilt value."""
    below = later[: 2 * TELLING_LINES]
    above_numbers = [
        cell
        for column, cell in enumerate(first.cells[:_TELLING_COLUMNS])
        if 2 * sum(row[column].is_word for row in below) < len(below)
    ]
    names = [cell for cell in above_numbers if cell.is_word]
    if len(above_numbers) == 1 and width > 1:
        names = [cell for cell in names if not is_spoilt_value(cell.text)]
    return 2 * len(names) > len(above_numbers)


def _heads_cross_table(first: Row, later: list[Row]) -> bool:
    """A cross table names its index, above ids that are numbers."""
    corner = first[0]
    names_index = corner.is_word and len(corner.text) > 1 and corner.text[:2].isalpha()
    column_ids = [cell.number.real for cell in first.cells[1:] if cell.number is not None]
    ascends = len(column_ids) == len(first.cells) - 1 > 1 and column_ids == sorted(set(column_ids))
    row_ids = {row[0].text for row in later if not row[0].is_word}
    return names_index and ascends and len(row_ids) == len(later)


def _is_prose(row: Row, width: int) -> bool:
    """A line that is shaped like the data and has a number in it is a bad entry, not a title to pass over."""
    is_description = re.search(header_words.PRINTED_SIZE, as_text(row.line.raw))
    return bool(is_description) or (row[0].is_word and len(row.cells) != width and not row[0].is_quoted)
