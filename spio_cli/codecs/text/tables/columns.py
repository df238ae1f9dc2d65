"""Which column holds what: by the header's names where they tell, and else by position, with a word on it."""

import re
from typing import NamedTuple

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.text.lines import lenient
from spio_cli.codecs.text.tables.sample import SampleLine, Table, has_dict, is_number, split
from spio_cli.core.errors import InputError, Place, UsageError
from spio_cli.core.rules import Rule

# Where a name has words of several roles, the first role listed wins.
_WORDS = {
    "imaginary": "imag imaginary im",
    "time": "time timestamp date datetime ts unixts",
    "row": "row rows i source src from u",
    "column": "col cols column columns j target tgt dst dest destination to",
    "value": "value values val weight weights w data entry real re coefficient rating",
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words.split()}
_LONE_WORDS = {"v": "v"} | dict.fromkeys(("id", "index", "key", "label", "type"), "label")
_SLOTS = {"row": 0, "col": 1, "value": 2, "real": 2, "imag": 3}
_DIRECTIONS = {"directed", "undirected", "mixed", ""}


class EdgeColumns(NamedTuple):
    picked: tuple[int, ...]  # the row's, the column's, and those of the value
    width: int
    remark: str | None = None  # what was assumed
    is_headed: bool = False  # a header or an option says which columns hold the nodes
    is_imaginary_guessed: bool = False
    direction: int | None = None  # Gephi's Type
    has_dict: bool = False  # NetworkX's, after the nodes
    has_weights: bool = False  # in that dict

    @property
    def value_fields(self) -> int:
        return len(self.picked) - 2 + self.has_weights

    def left_out(self, names: list[str]) -> list[Extra]:
        """The columns that are not read, by the names in the header or else by their numbers."""
        left = (column for column in range(self.width) if column not in (*self.picked, self.direction))
        return [Extra("".join(names[column : column + 1]) or f"column {column + 1}", "column") for column in left]


def as_told(roles: str) -> EdgeColumns:
    """What --input-columns says."""
    words = [word.strip().lower() for word in roles.split(",")]
    slots = {position: _SLOTS.get(word, -1) for position, word in enumerate(words) if word != "_"}
    if len(slots) < 2 or sorted(slots.values()) != list(range(len(slots))):
        hint = "name row and col once each, then value, or real and imag, or neither; _ skips a column"
        raise UsageError(f"--input-columns cannot be {roles!r}", hint=hint)
    return EdgeColumns(picked=tuple(sorted(slots, key=slots.__getitem__)), width=len(words), is_headed=True)


def names_nodes(names: list[str]) -> bool:
    roles = _roles(names)
    return roles.count("row") == roles.count("column") == 1


def node_columns(table: Table) -> tuple[int, int]:
    names, _ = header_of(table)
    roles = _roles(names)
    return (roles.index("row"), roles.index("column")) if names_nodes(names) else (0, 1)


def role_of(name: str) -> str | None:
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if len(words) == 1 and words[0] in _LONE_WORDS:
        return _LONE_WORDS[words[0]]
    roles = {_ROLES.get(word) for word in words}
    return next((role for role in _WORDS if role in roles), None)


def _roles(names: list[str]) -> list[str | None]:
    """A lone v is a column in "u v", and a value in "i j v"."""
    roles = [role_of(name) for name in names]
    lone_v = "value" if "column" in roles else "column"
    return [lone_v if role == "v" else role for role in roles]


def header_of(table: Table) -> tuple[list[str], SampleLine | None]:
    """The names of the columns, and their line unless that is a comment."""
    # R writes quoted row labels in front of the data, and no name above them.
    has_labels = bool(table.sample) and table.sample[0].text.startswith('"')
    candidates: list[tuple[list[str], SampleLine | None]] = []
    for title in reversed(table.titles):
        lacks_first_name = has_labels and len(title.cells) == table.width - 1 > 1
        candidates.append((["", *title.cells] if lacks_first_name else title.cells, title))
    if table.comments:
        candidates.append((split(table.comments[-1], table.separator), None))
    for names, row in candidates:
        roles = _roles(names)
        spans_data = len(names) >= table.width if row else len(names) == table.width
        # A comment such as "source -> target" is prose, unless it keeps the usual order or is nothing but names.
        is_header = row or roles[:2] == ["row", "column"] or all(roles)
        if spans_data and is_header and names_nodes(names):
            return names, row
    # The line just above the data is a header whatever its words, if it has one for each column.
    if table.titles:
        names, row = candidates[0]
        if len(names) == table.width > 1:
            return names, row
    return [], None


def choose(table: Table, is_complex: bool | None) -> EdgeColumns:
    """`is_complex` is None unless an option, a comment or the dialect has settled what a fourth column is."""
    if has_dict(table.sample[0].text):
        has_weights = not table.is_whole or any("'weight':" in row.text for row in table.sample)
        return EdgeColumns(picked=(0, 1), width=2, is_headed=True, has_dict=True, has_weights=has_weights)
    names, line = header_of(table)
    roles = _roles(names)
    width = max(table.width, len(names), 2)

    def fault(message: str, hint: str) -> InputError:
        row = line or table.sample[0]
        place = Place(line=row.line.number)
        return InputError(message, rule=Rule.INVALID_HEADER, place=place, excerpt=(row.text, 0), hint=hint)

    if names_nodes(names):
        indices = (roles.index("row"), roles.index("column"))
    elif names and (roles[0] not in ("row", None) or roles[1] not in ("column", None) or not all(names[:2])):
        raise fault(
            "the header does not show which columns hold the indices", "call them row and col, or pass --input-columns"
        )
    else:
        indices = (0, 1)
    direction = _direction_column(table, names)
    rest = [k for k in range(width) if k not in (*indices, direction)]
    if names:
        values = [k for k in rest if roles[k] == "value"]
        if not values:
            unknown = [k for k in rest if names[k] and roles[k] is None]
            values = [k for k in unknown if k > min(indices) and _holds_numbers(table, k)]
        imaginary = [k for k in rest if roles[k] == "imaginary"]
        if values and imaginary and is_complex is not False:
            values.append(imaginary[0])
        is_pair = len(values) == 2 and (is_complex or roles[values[1]] == "imaginary")
        if len(values) > 1 and not is_pair:
            raise fault("several columns could hold the values", "call the right one value, or pass --input-columns")
        is_by_comment = not line and indices != (0, 1)
        return EdgeColumns(
            picked=(*indices, *values),
            width=width,
            remark=f"by the comment above them, the columns are {', '.join(names)}" if is_by_comment else None,
            is_headed=names_nodes(names),
            direction=direction,
        )
    if width <= 3:
        return EdgeColumns(picked=tuple(range(width)), width=width)
    if is_complex is not None or not _holds_numbers(table, 3):
        used = 4 if is_complex else 3
        return EdgeColumns(picked=tuple(range(used)), width=width)
    if width == 4 and any(lenient.whole(row.cells[3]) is None for row in table.sample if len(row.cells) == 4):
        return EdgeColumns(picked=(0, 1, 2, 3), width=width, is_imaginary_guessed=True)
    hint = "pass --input-columns row,col,real,imag for the first, or row,col,value to ignore the rest"
    raise fault("the fourth column could be an imaginary part or something else, such as a time", hint)


def _direction_column(table: Table, names: list[str]) -> int | None:
    """Other tables than Gephi's have a column called type, so its first values decide."""
    for column, name in enumerate(names):
        cells = [row.cells[column].lower() for row in table.sample if column < len(row.cells)]
        if name.lower() == "type" and any(cells) and _DIRECTIONS.issuperset(cells):
            return column
    return None


def _holds_numbers(table: Table, column: int) -> bool:
    return any(len(row.cells) > column and is_number(row.cells[column]) for row in table.sample)
