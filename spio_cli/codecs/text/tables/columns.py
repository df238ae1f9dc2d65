"""Which column of a list holds what: as the user says, or as its header does."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.text.tables import header_words
from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.core.errors import InputError, UsageError
from spio_cli.core.rules import Rule

_SLOTS = {"row": 0, "col": 1, "value": 2, "real": 2, "imag": 3}
_PERIOD = r"(?i)(?:.*[_ ])?(?:year|quarter|month|week|day|hour)"


class EdgeColumns(NamedTuple):
    picked: tuple[int, ...]  # the row's, the column's, and those of the value
    width: int
    direction: int | None = None  # Gephi's Type

    def left_out(self, names: Sequence[str]) -> list[Extra]:
        """The columns that are not read, by the names in the header or else by their numbers."""
        left = (column for column in range(self.width) if column not in (*self.picked, self.direction))
        return [Extra("".join(names[column : column + 1]) or f"column {column + 1}", "column") for column in left]

    def choice(self, meaning: str, *, is_plain: bool = False) -> Alternative:
        words = ("row", "col", "value") if len(self.picked) < 4 else ("row", "col", "real", "imag")
        roles = dict(zip(self.picked, words, strict=False))
        told = ",".join(roles.get(column, "_") for column in range(self.width))
        return Alternative({"input_columns": told}, meaning, is_plain=is_plain)


def as_told(roles: str, width: int) -> EdgeColumns:
    """What --input-columns says of lines with so many."""
    words = [word.strip().lower() for word in roles.split(",")]
    slots = {position: _SLOTS.get(word, -1) for position, word in enumerate(words) if word != "_"}
    if len(slots) < 2 or sorted(slots.values()) != list(range(len(slots))):
        hint = "name row and col once each, then value, or real and imag, or neither; _ skips a column"
        raise UsageError(f"--input-columns cannot be {roles!r}", hint=hint)
    if max(slots) >= width:
        raise UsageError(f"--input-columns names {len(words)} columns, and there are {width}")
    return EdgeColumns(picked=tuple(sorted(slots, key=slots.__getitem__)), width=max(len(words), width))


def by_names(
    names: Sequence[str], holds_numbers: Sequence[bool], *, is_complex: bool = False, keys: Collection[str] = ()
) -> EdgeColumns:
    """Where the names do not show the nodes, those are the first two columns. `keys` are known to group the rows."""
    roles = header_words.roles_of(names)
    nodes = header_words.nodes_in(names)
    if not nodes and (
        roles[0] not in ("row", None) or roles[1] not in ("column", None) or bool(names[0]) != bool(names[1])
    ):
        hint = "call them row and col, or pass --input-columns"
        raise InputError("the header does not show which columns hold the indices", rule=Rule.INVALID_HEADER, hint=hint)
    nodes = nodes or (0, 1)
    rest = [column for column in range(len(names)) if column not in nodes]
    values = [column for column in rest if roles[column] == "value"]
    unknown = [column for column in rest if roles[column] is None and holds_numbers[column]]
    if not values:
        values = [column for column in unknown if column > min(nodes)]
        early = [column for column in unknown if names[column] and not header_words.could_name_ids(names[column])]
        groups = [column for column in values if names[column] in keys or re.fullmatch(_PERIOD, names[column])]
        doubtful = groups if values else early
        if doubtful and len(values) <= 1:
            choices = [EdgeColumns(nodes, len(names)).choice("a pattern"), *_as_values(names, nodes, doubtful)]
            raise UndecidedError(f"the column {names[doubtful[0]][:40]!r} may or may not hold the values", choices)
    imaginary = [column for column in rest if roles[column] == "imaginary"]
    if len(values) == 1:
        values += imaginary[:1]
    elif len(values) > 1 and not (is_complex and len(values) == 2):
        raise UndecidedError("several columns could hold the values", _as_values(names, nodes, values))
    return EdgeColumns((*nodes, *values), len(names))


def _as_values(names: Sequence[str], nodes: tuple[int, int], columns: list[int]) -> list[Alternative]:
    return [
        EdgeColumns((*nodes, column), len(names)).choice(f"the values of {names[column][:40]!r}") for column in columns
    ]
