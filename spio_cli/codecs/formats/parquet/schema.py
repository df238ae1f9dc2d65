"""Which columns of a Parquet table are the edges, and what spio's own metadata says of them."""

import json
import re
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from itertools import takewhile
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


def edge_fields(schema: Any, told: str | None) -> list[Any]:
    """The source, the target, and those of the value."""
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
    chosen = columns.as_told(told, len(fields)) if told else _by_names(fields, schema)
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


def _by_names(fields: list[Any], schema: Any) -> columns.EdgeColumns:
    """By the rules for the header of an edge list."""
    names = [field.name for field in fields]
    if header_words.nodes_in(names):
        return columns.by_names(names, list(map(holds_numbers, fields)))
    every = in_table_order(schema)
    index = _index_columns(schema)
    labels = len(list(takewhile(lambda field: field.name in index or holds_text(field), every)))
    is_dense = labels < len(every) and all(map(holds_numbers, every[labels:]))
    if len(names) == 2 and not (is_dense and any(holds_text(field) for field in every if field.name in index)):
        return columns.by_names(names, list(map(holds_numbers, fields)))
    choices = [Alternative({"input_label_columns": labels}, "a dense table")] if is_dense else []
    with suppress(InputError) if choices else nullcontext():
        chosen = columns.by_names(names, list(map(holds_numbers, fields)))
        choices.append(chosen.choice(f"{names[0][:40]!r} and {names[1][:40]!r} hold the rows and columns"))
    raise UndecidedError(f"the names {names[:20]} do not show which columns hold the indices", choices)


def _index_columns(schema: Any) -> list[Any]:
    """pandas keeps its index in columns of their own."""
    described = json.loads((schema.metadata or {}).get(b"pandas", "{}"))
    return described.get("index_columns", []) if isinstance(described, dict) else []
