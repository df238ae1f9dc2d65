"""Whether a bare table lists entries or is a dense table. It may be either."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import combinations
from typing import Any

from spio_cli.codecs import registry
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.codecs.text.tables import dialects, header_words
from spio_cli.codecs.text.tables.sample import Sample, sample_of
from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.files import compression
from spio_cli.files.sources import Source

LIST = ("edges",)
TABLE = ("table",)
EITHER = (*TABLE, *LIST)

_WIDEST_PLAIN_LIST = 3
_WIDEST_LIST = 8
_TELLING_PAIRS = 20  # so many rows of a sparse table seldom all start differently
_LIST_EXTENSIONS = (".edges", ".edgelist", ".el")


def kinds_of(source: Source, told: Mapping[str, Any]) -> tuple[str, ...]:
    """The codecs that could read it; none for prose and for bytes that are no text."""
    source = plain_text(source)
    if b"\0" in source.read(0, 1024):
        return ()
    if set(told) & {"input_columns", "input_dialect"} or "complex" in told.get("input_dtype", ""):
        return LIST
    if set(told) & {"input_label_columns", "input_header", "input_totals"}:
        return TABLE
    sample = _sample_as_told(source, told)
    name = compression.of_name(source.name)[0].lower()
    if sample.header and sample.header[0].text == registry.TABLE_CORNER:
        return TABLE
    if not set(told) & {"input_base", "input_shape"}:
        if sample.is_marked_as_table:
            return TABLE
        if sample.is_frame and not header_words.nodes_in(sample.names):
            return EITHER if _could_be_indexed_list(sample) else TABLE
    if dialects.declared(sample, name) != dialects.Known() or sample.syntax.gaps or sample.syntax.simplify:
        return LIST
    promised = registry.for_path(name)
    is_named_as_table = promised and promised.last_resort and sample.rows
    if not (_is_regular(sample) or is_named_as_table or "input_skip" in told):
        return ()
    kinds = _fitting(sample) if sample.body else LIST
    if kinds == EITHER and (set(told) & {"input_base", "input_shape"} or name.endswith(_LIST_EXTENSIONS)):
        return LIST
    return TABLE if kinds == EITHER and "input_missing" in told else kinds


def is_frame_with_words(source: Source) -> bool:
    """Its labels may look like the lines of any other format."""
    sample = sample_of(plain_text(source))
    return sample.is_frame and any(cell.is_word for row in sample.rows for cell in row.cells)


def only_kind(source: Source, told: Mapping[str, Any]) -> str | None:
    kinds = kinds_of(source, told)
    if kinds != EITHER:
        return next(iter(kinds), None)
    sample = _sample_as_told(plain_text(source), told)
    # A long list with one bad line must not become a table.
    is_sound = all(len(row.cells) == sample.width and not row[0].is_word for row in sample.body) or sample.header
    is_plain = bool(is_sound) and len(sample.body) <= sample.width and not _could_be_three_arrays(sample)
    choices = [
        Alternative({"from_codec": "table"}, "a dense table", is_plain=is_plain),
        Alternative({"from_codec": "edges"}, "a list of entries"),
    ]
    raise UndecidedError("this could be a dense table or a list of entries", choices)


def _sample_as_told(plain: Source, told: Mapping[str, Any]) -> Sample:
    return sample_of(plain, told.get("input_skip", 0), told.get("input_decimal"))


@lru_cache(1)
def _is_regular(sample: Sample) -> bool:
    """Prose must not pass."""
    body = sample.body
    if not body:
        return bool(sample.header and header_words.nodes_in(sample.names))
    numeric = sum(row.has_numbers and not any(cell.is_word for cell in row.cells[:2]) for row in body)
    if 2 * numeric > len(body) + len(sample.titles) // 4:
        return sample.width > 1 or (len(body) > 1 and not sample.titles)
    ragged = sum(row.width < sample.width or len(row.cells) > sample.width for row in body)
    if sample.width < 2 or 10 * ragged > len(body):
        return False
    if header_words.nodes_in(sample.names) or (sample.width > 2 and not sample.is_text(sample.width - 1)):
        return True
    if sample.header and not sample.is_text(1):
        return True
    nodes = [text for row in body for text in row.texts]
    return sample.width == 2 and len(set(nodes)) < len(nodes)


@lru_cache(1)
def _fitting(sample: Sample) -> tuple[str, ...]:
    width = sample.width
    label_columns = next((column for column in range(width) if not sample.is_text(column)), width)
    is_grid = label_columns < width and not any(map(sample.is_text, range(label_columns, min(width, _WIDEST_LIST))))
    if width == 1:
        return TABLE
    nodes = header_words.nodes_in(sample.names)
    if nodes and not _are_components(sample, nodes):
        return EITHER if is_grid and _could_be_table_despite(sample, nodes, label_columns) else LIST
    if label_columns > 1:
        if width <= _WIDEST_PLAIN_LIST:
            return LIST
        if not sample.header:
            return EITHER if is_grid else LIST
        return TABLE if sample.is_distinct(0) else EITHER
    if sample.has_corner and (not label_columns or (sample.header and not sample.header[0].is_word)):
        return EITHER if _could_be_indexed_list(sample) else TABLE
    if label_columns:
        return _with_one_column_of_text(sample)
    if sample.remarks_start < width and (width > _WIDEST_LIST or not _starts_with_positions(sample)):
        return TABLE
    if not is_grid or (width <= _WIDEST_PLAIN_LIST and sample.has_names((0, 1))):
        return LIST
    return _of_numbers(sample)


def _could_be_table_despite(sample: Sample, nodes: tuple[int, int], label_columns: int) -> bool:
    """Whether the first column could hold labels, though the header seems to name nodes."""
    if 0 in nodes or sample.counts_lines:
        return False
    first_role, *roles = header_words.roles_of(sample.names)
    are_letters = all(len(sample.names[node]) == 1 for node in nodes)
    if are_letters and first_role is None and sample.names[0]:  # as in age,u,v,w
        return True
    has_text_index = sample.is_frame and label_columns > 0
    return bool(label_columns or sample.has_corner) and (None in roles or are_letters or has_text_index)


def _are_components(sample: Sample, nodes: tuple[int, int]) -> bool:
    """u and v are also the parts of a velocity."""
    cells = [cell for column in nodes for cell in sample.column(column)]
    fractions = sum(cell.number is not None and cell.whole is None for cell in cells)
    return all(len(sample.names[column]) == 1 for column in nodes) and 2 * fractions > len(cells)


def _with_one_column_of_text(sample: Sample) -> tuple[str, ...]:
    """It holds a table's labels, which are distinct, or the sources of a list."""
    targets = sample.column(1)
    could_be_targets = all(cell.is_integer or cell.is_word for cell in targets)
    if not could_be_targets or sample.width > _WIDEST_LIST or sample.has_corner:
        return TABLE
    is_shaped_like_table = sample.header or sample.width > _WIDEST_PLAIN_LIST
    if not sample.is_distinct(0):
        return EITHER if is_shaped_like_table else LIST
    if is_shaped_like_table:
        return TABLE
    return LIST if any(cell.is_word for cell in targets) else EITHER


def _of_numbers(sample: Sample) -> tuple[str, ...]:
    body = sample.body
    width = sample.width
    if _could_be_three_arrays(sample):
        return EITHER
    if not _starts_with_positions(sample) or width > _WIDEST_LIST:
        return TABLE
    positions = _positions(sample)
    share_repeated = 1 - len(set(positions)) / max(len(positions), 1)
    roles = header_words.roles_of(sample.names)
    if width > _WIDEST_PLAIN_LIST and not any(roles[2:]):
        return TABLE if width > 4 and share_repeated > 0.25 and len(body) <= 4 * width else EITHER
    if any(cell.number is not None and cell.number.imag for row in body for cell in row.cells):
        return LIST
    is_square = sample.is_whole and len(body) == width
    if is_square and not any(roles):
        return EITHER
    if width == 2:
        return LIST
    # A list seldom stores zeros, and it seldom repeats a position unless it is in order or has fractions to add up.
    values = [cell.whole for cell in sample.column(2)]
    has_fractions = None in values
    if has_fractions:
        return EITHER if any(None in position for position in positions) else LIST
    is_written_alike = len({cell.is_integer for row in body for cell in row.cells[:3]}) == 1
    if not is_written_alike:
        return LIST
    has_zeros = 10 * values.count(0) >= len(values)
    return EITHER if has_zeros or (share_repeated > 0.1 and not sample.is_sorted()) else LIST


def _positions(sample: Sample) -> list[tuple[int | None, int | None]]:
    return [(row[0].whole, row[1].whole) for row in sample.body if not row[0].is_word and not row[1].is_word]


def _starts_with_positions(sample: Sample) -> bool:
    positions = _positions(sample)
    return 2 * sum(None in position for position in positions) <= len(positions)


def _could_be_three_arrays(sample: Sample) -> bool:
    """A line each of rows, columns and values, in any order."""
    indices = [row.texts for row in sample.body if all(cell.is_integer and cell.text[0] != "-" for cell in row.cells)]
    is_flat = not sample.header and len(sample.body) <= 3 < sample.width - 1 and len(indices) >= 2
    return is_flat and any(len(set(zip(*pair, strict=False))) == sample.width for pair in combinations(indices, 2))


def _could_be_indexed_list(sample: Sample) -> bool:
    """pandas writes its index before a list too. A table's cells would all be written alike, and some be 0."""
    if not (sample.counts_lines and 3 <= sample.width <= 5 and sample.is_distinct(1, 2)):
        return False
    if not all(cell.could_be_index for column in (1, 2) for cell in sample.column(column)):
        return False
    if sample.is_frame and not _could_be_frame_of_entries(sample):
        return False
    return len(sample.body) >= sample.width or not all(cell.is_integer for cell in sample.body[0].cells)


def _could_be_frame_of_entries(sample: Sample) -> bool:
    """1.1.0 numbered the rows of a table that had only column labels, so it takes some sign of a list to ask."""
    assert sample.header
    if any(cell.whole == 0 for row in sample.body for cell in row.cells[3:]):
        return False
    names = sample.header.cells[1:]
    could_name_entries = any(not cell.is_word or header_words.could_name_ids(cell.text) for cell in names)
    return could_name_entries or any(header_words.roles_of(sample.names)) or len(sample.body) >= _TELLING_PAIRS
