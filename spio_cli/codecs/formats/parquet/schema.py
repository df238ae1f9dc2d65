"""Which columns of a Parquet table are the edges, and what spio's own metadata says of them."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import permutations, takewhile
from typing import Any, NamedTuple

import numpy as np

from spio_cli.codecs.beside import FORM, Extra
from spio_cli.codecs.formats.parquet.arrow import METADATA_KEY, pyarrow
from spio_cli.codecs.text.tables import columns, header_words
from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.core.arrays import DType
from spio_cli.core.errors import InputError
from spio_cli.core.rules import Rule
from spio_cli.layouts.shared.validation import require_shape
from spio_cli.matrix.band import Shape

_OWN_NAMES = {"source", "target", "weight", "real", "imag", "row_name", "col_name", "value"}


class Declared(NamedTuple):
    shape: Shape | None = None
    base: int | None = None


def declared_in(schema: Any) -> Declared:
    text = (schema.metadata or {}).get(METADATA_KEY)
    if text is None:
        return Declared()
    match json.loads(text):
        case {"shape": [int(rows), int(cols)], "base": 0 | 1 as base}:
            require_shape((rows, cols))
            return Declared((rows, cols), int(base))
    raise InputError("spio's metadata must give a shape and a base", rule=Rule.INVALID_HEADER)


def edge_fields(schema: Any, told: str | None, keys: Collection[str]) -> list[Any]:
    """The source, the target, and those of the value. `keys` are those of the partitions."""
    fields = [field for field in schema if not field.name.startswith("__index_level_")]
    for field in fields if not told else ():
        if re.match(r"struct<type:.*size:.*indices:.*values:", str(field.type)):
            hint = "in Spark, explode each vector into rows of row, col and value, and save those"
            raise InputError(f"the column {field.name!r} holds Spark's vectors, which spio does not read", hint=hint)
    others = [field for field in fields if field.name not in _index_columns(schema)]
    # An index with a name holds no values, though it may hold the nodes.
    has_nodes = header_words.nodes_in([field.name for field in others]) or not header_words.nodes_in(schema.names)
    if len(others) > 1 and has_nodes and (not told or told.count(",") < len(others)):
        fields = others
    if len(fields) < 2 or len({field.name for field in fields}) < len(fields):
        raise InputError("an edge table needs two columns or more, each with its own name", rule=Rule.INVALID_HEADER)
    chosen = columns.as_told(told, len(fields)) if told else _by_names(fields, schema, keys)
    picked = [fields[column] for column in chosen.picked]
    for field in picked[:2]:
        if not (holds_numbers(field) or holds_text(field)):
            raise InputError(f"the column {field.name!r} holds {field.type}, not nodes", rule=Rule.INVALID_HEADER)
    return picked


def extras(schema: Any, picked: list[str]) -> Iterator[Extra]:
    yield from (Extra(name, "column") for name in schema.names if name not in picked)
    for key in schema.metadata or {}:
        if key == b"pandas":  # it only describes the columns
            yield Extra("pandas' metadata", FORM)
        elif key != METADATA_KEY:
            yield Extra(key.decode(errors="replace"), "metadata")
    yield from (Extra(name, "metadata of a column") for name in picked if schema.field(name).metadata)
    if not _OWN_NAMES.issuperset(picked):
        yield Extra(f"the columns' names {', '.join(picked)}", FORM)


def value_dtype(fields: list[Any]) -> DType:
    for field in fields:
        if not holds_numbers(field):
            hint = "--input-columns says which columns to read"
            message = f"the column {field.name!r} holds {field.type}, not numbers"
            raise InputError(message, rule=Rule.INVALID_HEADER, hint=hint)
    arrow = pyarrow()
    dtypes = [arrow.array([], _plain_type(field)).to_numpy().dtype for field in fields]
    if len(dtypes) == 2:
        return np.result_type(np.complex64, *dtypes)
    return dtypes[0] if dtypes else np.dtype(bool)


def holds_numbers(field: Any) -> bool:
    types = pyarrow().types
    return types.is_integer(_plain_type(field)) or types.is_floating(_plain_type(field))


def holds_text(field: Any) -> bool:
    return str(_plain_type(field)) in ("string", "large_string", "string_view")


def _plain_type(field: Any) -> Any:
    return field.type.value_type if pyarrow().types.is_dictionary(field.type) else field.type


def in_table_order(schema: Any) -> list[Any]:
    """pandas shows its index first, and stores it last."""
    index = _index_columns(schema)
    return sorted(schema, key=lambda field: field.name not in index)


def noted_order(schema: Any) -> list[str]:
    """The names as they stood before the table was partitioned. Empty unless pandas has noted them all."""
    match _pandas_notes(schema):
        case {"columns": list(described)}:
            names = [str(each.get("field_name")) for each in described if isinstance(each, dict)]
            return names if sorted(names) == sorted(schema.names) else []
    return []


def _by_names(fields: list[Any], schema: Any, keys: Collection[str]) -> columns.EdgeColumns:
    """By the rules for the header of an edge list."""
    names = [field.name for field in fields]
    if header_words.nodes_in(names):
        return _as_header(names, fields, keys)
    every = in_table_order(schema)
    index = _index_columns(schema)
    labels = len(list(takewhile(lambda field: field.name in index or holds_text(field), every)))
    is_dense = labels < len(every) and all(map(holds_numbers, every[labels:]))
    unplaced = [] if noted_order(schema) else [name for name in names if name in keys]
    has_row_labels = is_dense and any(holds_text(field) for field in every if field.name in index)
    if len(names) == 2 and not unplaced and not has_row_labels:
        return _as_header(names, fields, keys)
    choices = [Alternative({"input_label_columns": labels}, "a dense table")] if is_dense else []
    for nodes in _possible_starts(names, unplaced):
        choices += _readings(fields, nodes, keys)
    refusal = UndecidedError(f"the names {names[:20]} do not show which columns hold the indices", choices)
    refusal.hint = refusal.hint or "call them row and col, or pass --input-columns"
    raise refusal


def _as_header(names: list[str], fields: list[Any], keys: Collection[str]) -> columns.EdgeColumns:
    return columns.by_names(names, list(map(holds_numbers, fields)), keys=keys)


def _possible_starts(names: list[str], unplaced: list[str]) -> Iterator[tuple[str, ...]]:
    """The first two columns, with the `unplaced` ones anywhere among the others."""
    placed = [name for name in names if name not in unplaced]
    for pair in permutations([*unplaced, *placed[:2]], 2):
        own = [name for name in pair if name not in unplaced]
        if own == placed[: len(own)]:
            yield pair


def _readings(fields: list[Any], nodes: tuple[str, ...], keys: Collection[str]) -> Iterator[Alternative]:
    """Those of the table with these two columns moved to its front."""
    moved = sorted(fields, key=lambda field: nodes.index(field.name) if field.name in nodes else 2)
    names = [field.name for field in moved]
    is_alike = header_words.roles_of(names)[:2] == ["row", "row"]  # as u and i are, for users and items
    try:
        choices = [_as_header([names[0], "col", *names[2:]] if is_alike else names, moved, keys).choice("")]
    except InputError as error:
        choices = list(error.choices) if isinstance(error, UndecidedError) else []
    start = Alternative({}, f"{nodes[0][:40]!r} and {nodes[1][:40]!r} hold the rows and columns")
    for choice in choices:
        roles = dict(zip(names, choice.options["input_columns"].split(","), strict=True))
        told = ",".join(roles[field.name] for field in fields)
        yield start.then(Alternative({"input_columns": told}, choice.meaning))


def _index_columns(schema: Any) -> list[Any]:
    """pandas keeps its index in columns of their own."""
    return _pandas_notes(schema).get("index_columns", [])


def _pandas_notes(schema: Any) -> dict[str, Any]:
    notes = json.loads((schema.metadata or {}).get(b"pandas", "{}"))
    return notes if isinstance(notes, dict) else {}
