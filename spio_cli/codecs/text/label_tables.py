"""A label file, whose columns have names and types if it starts with a mark.

The mark's line has the types as JSON, and the next line the names. Any other file is lines of plain labels.
"""

import json
from codecs import BOM_UTF8
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, count
from typing import Any

import numpy as np

from spio_cli.codecs.text.label_reading import column_names, read_labels
from spio_cli.codecs.text.label_text import label_lines
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.texts import Texts
from spio_cli.matrix.typed_column import NO_CATEGORY, Cells, Column, TypedColumn, spelt

_MARK = b"# spio labels {"
_TEXT = "text"
_FIRST_LINE = 3  # of labels
_PARSERS: dict[str, Callable[[str], Any]] = {
    "b": lambda text: {"true": True, "false": False}[text.lower()],
    "i": int,
    "u": int,
    "f": lambda text: float(text or "nan"),
    "c": complex,
}


def is_marked(source: Source) -> bool:
    head = plain_text(source, keeps_returns=True).read(0, len(BOM_UTF8) + len(_MARK))
    return head.removeprefix(BOM_UTF8).startswith(_MARK)


def read_label_table(source: Source, most: int, what: str) -> Labels:
    if not is_marked(source):
        return read_labels(source, most, what)
    mark = plain_text(source, keeps_returns=True).stream().readline(limits.HEADER_BYTES)
    table = read_labels(source, most, what, skipped_lines=1)
    try:
        described = json.loads(mark[mark.index(b"{") :])
        body = table.taken(np.arange(1, len(table)))
        names = [column[0] for column in table.columns.values()]
        if len(set(names)) < len(names) or not described["types"].keys() <= set(names):
            raise KeyError("the names")
        columns = {
            name: _typed(Texts.of(cells), described["types"].get(name, {}), name)
            for name, cells in zip(names, body.columns.values(), strict=True)
        }
        name = table[0] if described["named_ids"] else None
        return Labels(body.ids, columns, name=name, has_own_names=bool(described["own_names"]))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        hint = "keep the first two lines as --save-labels wrote them, or delete both"
        message = "the first two lines do not describe the columns"
        raise InputError(message, rule=Rule.INVALID_HEADER, place=Place(line=1), hint=hint) from error


def label_table(labels: Labels) -> bytes:
    """Without the mark if the plain lines say everything."""
    columns = labels.columns
    are_plain = all(isinstance(column, Texts) for column in columns.values())
    has_usual_names = list(columns) == column_names(len(columns)) and not (columns and labels.has_own_names)
    if are_plain and has_usual_names and labels.name is None:
        return label_lines([labels.ids, *columns.values()])
    types = {name: _description(column) for name, column in columns.items() if isinstance(column, TypedColumn)}
    described = {"types": types, "named_ids": labels.name is not None, "own_names": labels.has_own_names}
    cells = [_spelt(column, types.get(name, {}).get("gap")) for name, column in columns.items()]
    header = label_lines([[name] for name in (labels.name or "id", *columns)])
    return _MARK + json.dumps(described)[1:].encode() + b"\n" + header + label_lines([labels.ids, *cells])


def _description(column: TypedColumn) -> dict[str, Any]:
    known = column.values if column.categories is None else column.categories
    description: dict[str, Any] = {"type": _TEXT if isinstance(known, Texts) else known.dtype.name}
    if column.gaps is not None:
        in_use = column.taken(np.flatnonzero(~column.gaps)).values if column.categories is None else known
        texts = set(in_use) if isinstance(in_use, Texts) else set()
        description["gap"] = next(gap for gap in chain([""], (f"NA{n or ''}" for n in count())) if gap not in texts)
    if column.categories is not None:
        description |= {"categories": list(spelt(known)), "ordered": column.is_ordered}
    return description


def _spelt(column: Column, gap: str | None) -> Sequence[str]:
    if not (gap and isinstance(column, TypedColumn) and column.gaps is not None):
        return column
    return Texts(gap if is_gap else text for text, is_gap in zip(column, column.gaps, strict=True))


def _typed(cells: Texts, description: Mapping[str, Any], name: str) -> Column:
    if not description:
        return cells
    gap = description.get("gap")
    kind = description["type"]
    if "categories" in description:
        categories = Texts(description["categories"])
        codes = {text: code for code, text in enumerate(categories)} | {gap: NO_CATEGORY}
        values = _parsed(cells, codes.__getitem__, np.min_scalar_type(-len(codes)), name, "one of its categories")
        known = _as_type(categories, kind, None, name)
        return TypedColumn.of_categories(values, known, is_ordered=bool(description["ordered"]))
    gaps = None if gap is None else np.fromiter((text == gap for text in cells), bool, count=len(cells))
    return TypedColumn(_as_type(cells, kind, gap, name), gaps)


def _as_type(cells: Texts, kind: str, gap: str | None, name: str) -> Cells:
    if kind == _TEXT:
        return cells
    dtype = np.dtype(kind)
    parse = _PARSERS[dtype.kind]
    return _parsed(cells, lambda text: 0 if text == gap else parse(text), dtype, name, f"of the type {kind}")


def _parsed(cells: Texts, parse: Callable[[str], Any], dtype: Any, name: str, wanted: str) -> Any:
    values = np.empty(len(cells), dtype)
    for position, text in enumerate(cells):
        try:
            values[position] = parse(text)
        except (ValueError, KeyError, OverflowError):
            message = f"{text[:40]!r} in the column {name!r} is not {wanted}"
            place = Place(line=position + _FIRST_LINE)
            hint = "correct it, or the column's type in the first line"
            raise InputError(message, rule=Rule.INVALID_ENTRY, place=place, hint=hint) from None
    return values
