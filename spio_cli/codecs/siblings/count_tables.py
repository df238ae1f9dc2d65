"""Tables beside a Matrix Market file whose names say that they label it, as single-cell programs and GEO leave them.

No NumPy here until one is found.
"""

import re
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, naming
from spio_cli.core.rules import Rule
from spio_cli.files import compression
from spio_cli.files.input_folders import InputFolder, file_name

if TYPE_CHECKING:
    from spio_cli.codecs.objects import StoredObject
    from spio_cli.matrix.labels import Labels

_WORDS = {
    "genes": "features genes peaks gene feature",
    "cells": "barcodes cells cell barcode",
    "rows": "rows rownames row",
    "cols": "cols colnames columns col",
}
_SUBJECTS = {word: subject for subject, words in _WORDS.items() for word in words.split()}
_FILLERS = {"all", "names", "ids", "metadata", "matrix", "mat", "count", "counts", "sparse", "x", "mtx", ""}
_TABLES = (".tsv", ".csv", ".txt")
_HEADER_WORD = r"(?i)|x|.*(?:id|barcodes?|genes?|cells?|features?|names?|index)"


class _Name(NamedTuple):
    file: str
    sample: frozenset[str]  # the words that tell whose it is
    subject: str | None  # by its last such word


def _parsed(file: str) -> _Name:
    words = re.split(r"[^a-z0-9]+", compression.of_name(file)[0].lower().rpartition(".")[0])
    subjects = [_SUBJECTS[word] for word in words if word in _SUBJECTS]
    return _Name(file, frozenset(words).difference(_FILLERS, _SUBJECTS), subjects[-1] if subjects else None)


@lru_cache(4)
def _listing(folder: InputFolder, stamp: object) -> tuple[list[_Name], list[_Name]]:
    """(the matrices, the tables). A batch asks about one folder for each of its files."""
    plain = {name: compression.of_name(name)[0].lower() for name in folder.names() if not name.startswith(".")}
    tables = [
        _parsed(name)
        for name in plain
        if plain[name].endswith(_TABLES) and not name.endswith((".rows.tsv", ".cols.tsv"))
    ]
    tables = [table for table in tables if table.subject]
    return [_parsed(name) for name in plain if tables and plain[name].endswith(".mtx")], tables


def tables_of(folder: InputFolder, matrix: str) -> dict[str, str]:
    """The file for each of two subjects, or none. One that serves several matrices has fewer words than they."""
    matrices, tables = _listing(folder, folder.stamp())
    own = _parsed(matrix).sample
    fitting = [table for table in tables if table.sample <= own or (len(matrices) == 1 and own < table.sample)]
    for subjects in (("genes", "cells"), ("rows", "cols")):
        found = {}
        for subject in subjects:
            ranked = sorted(
                (len(each.sample ^ own), len(each.file), each) for each in fitting if each.subject == subject
            )
            if len({each.sample for distance, _, each in ranked if distance == ranked[0][0]}) == 1:
                found[subject] = ranked[0][2].file
        if len(found) == len(subjects):
            return found
    return {}


def tables_in(folder: InputFolder) -> set[str]:
    """Those that are no inputs of their own."""
    matrices, _ = _listing(folder, folder.stamp())
    return {name for matrix in matrices for name in tables_of(folder, matrix.file).values()}


def matrices_of(folder: InputFolder, table: str) -> list[str]:
    """Those that this table labels."""
    matrices, _ = _listing(folder, folder.stamp())
    return [matrix.file for matrix in matrices if table in tables_of(folder, matrix.file).values()]


def labelled(stored: "StoredObject", path: str, context: Context) -> "StoredObject":
    """As it is stored, with the labels if their lengths fit."""
    folder = InputFolder.around(path)
    tables = tables_of(folder, file_name(path)) if folder.has(file_name(path)) else {}
    shape = stored.header.shape
    if not tables or not shape:
        return stored
    read = {subject: _read(folder, name, max(shape), context) for subject, name in tables.items()}
    orders = [("rows", "cols")] if "rows" in tables else [("genes", "cells"), ("cells", "genes")]
    # Only a square matrix fits both ways. It is genes × cells if its tables are TSV, as Cell Ranger's are.
    if ".tsv" not in tables.get("cells", ".tsv"):
        orders.reverse()
    for order in orders:
        rows, cols = (_of_length(read[subject], size) for subject, size in zip(order, shape, strict=True))
        if rows is not None and cols is not None:
            return replace(stored, labels=lambda _: (rows, cols), axis_names=None if "rows" in tables else order)  # noqa: B023
    return stored


def _read(folder: InputFolder, name: str, most: int, context: Context) -> "Labels | None":
    from spio_cli.codecs.text.label_text import read_labels

    try:
        with naming(folder.path_of(name)), folder.opened(name, context) as source:
            return read_labels(source, most + 1, "the table of labels")
    except InputError as error:
        if error.rule is Rule.LIMIT:  # far too long to fit
            return None
        raise


def _of_length(labels: "Labels | None", size: int) -> "Labels | None":
    """A header's names become those of the columns."""
    if labels is None or len(labels) == size:
        return labels
    if len(labels) != size + 1 or not (
        re.fullmatch(_HEADER_WORD, labels[0]) or (not re.search(r"\d", labels[0]) and labels.columns)
    ):
        return None
    body = labels.taken(range(1, size + 1))
    return type(labels)(body.ids, {cells[0] or name: body.columns[name] for name, cells in labels.columns.items()})
