"""The tables beside a 10x matrix, as its labels. They may lie in a folder or in an archive."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import repeat
from typing import TypeAlias

from spio_cli.codecs.objects import StoredObject
from spio_cli.codecs.siblings.tenx_files import Trio
from spio_cli.codecs.text.label_reading import read_labels
from spio_cli.core.errors import InputError, naming
from spio_cli.core.rules import Rule
from spio_cli.files import compression
from spio_cli.files.sources import Source
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.texts import Texts

FEATURE_COLUMNS = ("name", "type", "chromosome", "start", "end")

Opener: TypeAlias = Callable[[str], AbstractContextManager[Source]]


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


def _features(source: Source, path: str, count: int) -> Labels:
    table = read_labels(source, count, "the table of features", FEATURE_COLUMNS)
    if not table.columns and table.ids and all("," in line for line in table.ids):
        message = "the table of features has no tab, and a comma on every line"
        raise InputError(message, rule=Rule.INVALID_ENTRY, hint="save it with tabs between its columns")
    if not compression.of_name(path)[0].endswith(".bed") or len(table.columns) < 2:
        return table
    # Cell Ranger ATAC names a peak after its place.
    starts, ends, *_ = table.columns.values()
    ids = Texts(map("{}:{}-{}".format, table.ids, starts, ends), source.context.budget)
    further = dict(list(table.columns.items())[2:])
    numbered = {f"column_{number}": texts for number, texts in enumerate(further.values(), 4)}
    return Labels(ids, {"name": ids, "type": Texts(repeat("Peaks", len(ids)))} | numbered)
