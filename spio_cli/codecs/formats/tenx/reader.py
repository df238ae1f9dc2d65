"""Read the matrix as Matrix Market, and label it with the tables beside it."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from spio_cli.codecs.formats import matrix_market
from spio_cli.codecs.formats.matrix_market.reader import objects as matrix_market_objects
from spio_cli.codecs.objects import StoredObject
from spio_cli.codecs.siblings import tenx_files
from spio_cli.codecs.siblings.tenx_files import Trio
from spio_cli.codecs.text.label_text import read_labels
from spio_cli.core.errors import InputError, naming
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files import compression
from spio_cli.files.sources import Source, open_source
from spio_cli.matrix.labels import Labels

FEATURE_COLUMNS = ("name", "type", "chromosome", "start", "end")

Opener: TypeAlias = Callable[[str], AbstractContextManager[Source]]


def recognise(source: Source) -> bool:
    return _trio_of(source) is not None and matrix_market.CODEC.recognise(source)


def objects(
    source: Source, findings: Findings, *, input_base: int | None, input_dtype: str | None
) -> list[StoredObject]:
    trio = _trio_of(source)
    if trio is None:
        raise InputError(
            "a 10x matrix is a matrix.mtx beside barcodes.tsv and features.tsv or genes.tsv, all with one prefix",
            hint="copy the whole folder, or read the matrix alone with --from mtx",
        )
    (stored,) = matrix_market_objects(source, findings, input_base=input_base, input_dtype=input_dtype)
    return [labelled(stored, trio, partial(open_source, context=source.context))]


def labelled(stored: StoredObject, trio: Trio, opened: Opener) -> StoredObject:
    """The matrix as features × barcodes. Only the lengths of the tables show one that was saved the other way."""
    shape = stored.header.shape
    assert shape
    with naming(trio.features), opened(trio.features) as source:
        features = _features(source, trio.features, max(shape))
        findings = source.context.findings
    with naming(trio.barcodes), opened(trio.barcodes) as source:
        barcodes = read_labels(source, max(shape), "the table of barcodes")
    counts = (len(features), len(barcodes))
    if counts not in (shape, shape[::-1]):
        raise InputError(
            "the matrix is {:,} × {:,}, but there are {:,} features and {:,} barcodes".format(*shape, *counts),
            rule=Rule.COUNT_MISMATCH,
            hint=f"{trio.features} and {trio.barcodes} must have a line each and no header; "
            "--from mtx reads the matrix file without them",
        )
    if counts == shape:
        return replace(stored, labels=lambda _: (features, barcodes))
    findings.note("axes_swapped", "the matrix is stored as barcodes × features, and is read as features × barcodes")
    return replace(stored.transposed(), labels=lambda _: (features, barcodes))


def _trio_of(source: Source) -> Trio | None:
    folder, name = os.path.split(source.name)
    return next((trio for trio in tenx_files.trios_in(folder) if os.path.basename(trio.matrix) == name), None)


def _features(source: Source, path: str, count: int) -> Labels:
    table = read_labels(source, count, "the table of features", FEATURE_COLUMNS)
    if not compression.of_name(path)[0].endswith(".bed") or len(table.columns) < 2:
        return table
    # Cell Ranger ATAC names a peak after its place.
    starts, ends, *_ = table.columns.values()
    ids = tuple(map("{}:{}-{}".format, table.ids, starts, ends))
    return Labels(ids, {"name": ids, "type": ("Peaks",) * len(ids)})
