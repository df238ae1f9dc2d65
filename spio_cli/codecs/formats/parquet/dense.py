"""A Parquet table with a row for each row of the matrix, and a column for each column. It is read in memory."""

from dataclasses import replace

import numpy as np

from spio_cli.codecs.beside import FORM, Extra
from spio_cli.codecs.formats.parquet import schema
from spio_cli.codecs.formats.parquet.parts import Table, refuse_nulls
from spio_cli.codecs.objects import StoredObject, stored_layout
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, UsageError
from spio_cli.core.rules import Rule
from spio_cli.layouts.dense import Dense
from spio_cli.layouts.shared.scanning import in_array
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.texts import Texts
from spio_cli.matrix.values import promoted, supported_dtype


def dense_objects(table: Table, label_count: int, context: Context) -> list[StoredObject | Extra]:
    fields = schema.in_table_order(table.schema)
    names = [field.name for field in fields]
    numbers = fields[label_count:]
    if not numbers or not all(map(schema.holds_numbers, numbers)):
        raise UsageError(f"--input-label-columns {label_count} must leave only columns of numbers, among {names[:20]}")
    dtype = supported_dtype(np.result_type(*{schema.value_dtype([field]) for field in numbers}))
    shape = (table.row_count, len(numbers))
    context.budget.require(2 * dtype.itemsize * shape[0] * shape[1], "reading a dense Parquet table")
    values = np.empty(shape, dtype)
    labels = [Texts(budget=context.budget) for _ in range(label_count)]
    start = 0
    for columns in table.batches(names):
        for name, column in zip(names, columns, strict=True):
            refuse_nulls(column, in_array(name, start))
        for texts, column in zip(labels, columns, strict=False):
            texts.extend(list(map(str, column.to_pylist())))
        for position, column in enumerate(columns[label_count:]):
            cells = promoted(column.to_numpy(zero_copy_only=False), dtype, context.findings)
            values[start : start + len(cells), position] = cells
        start += len(columns[0])
    if start != shape[0]:
        raise InputError(f"the footer declares {shape[0]:,} rows, and there are {start:,}", rule=Rule.COUNT_MISMATCH)
    rows = Labels(labels[0], dict(zip(names[1:], labels[1:], strict=False))) if labels else None
    stored = stored_layout(Dense(shape=shape, values=values.ravel()))
    labelled = replace(stored, labels=lambda _: (rows, Labels(names[label_count:])))
    return [labelled, Extra("a dense table", FORM), *schema.extras(table.schema, names)]
