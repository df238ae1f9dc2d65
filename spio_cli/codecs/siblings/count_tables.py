"""Tables beside a Matrix Market file whose names say that they label it, as single-cell programs and GEO leave them.

No NumPy here.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from spio_cli.files import compression
from spio_cli.files.input_folders import InputFolder

SYMBOLS = "symbols"
"""The subject of a second table of the genes, with their names."""

_WORDS = {
    "genes": "features genes peaks gene feature",
    "cells": "barcodes cells cell barcode",
    "rows": "rows rownames row",
    "cols": "cols colnames columns col",
}
_SUBJECTS = {word: subject for subject, words in _WORDS.items() for word in words.split()}
_FILLERS = {"all", "names", "symbols", "ids", "metadata", "matrix", "mat", "count", "counts", "sparse", "x", "mtx", ""}
_TABLES = (".tsv", ".csv", ".txt", ".mtx_rows", ".mtx_cols")
# By the names of the matrix and of its first table, with a slash between.
_PROGRAMS = {
    r".*cells_x_(?:genes|features).*/.*": ("cells", "genes"),  # kallisto
    r".*/.*all_genes\.csv.*": ("cells", "genes"),  # Parse
    r".*genes_x_cells.*/.*": ("genes", "cells"),
    r".*/.*\.mtx_(?:rows|cols).*": ("genes", "cells"),  # Expression Atlas
    r".*matrix.*/.*(?:features|genes).*\.tsv.*": ("genes", "cells"),  # Cell Ranger
    r"(?:(?:un)?spliced|ambiguous|UniqueAndMult-.*|umiDedup-.*)\.mtx.*/features\.tsv.*": ("genes", "cells"),  # STARsolo
}


class Tables(NamedTuple):
    folder: InputFolder
    files: dict[str, str]  # by subject
    order: tuple[str, str] | None  # of the program that the names show
    are_its_own: bool  # and not those of several matrices
    bear_its_name: bool  # as s1_genes.tsv does beside s1_matrix.mtx


class _Name(NamedTuple):
    file: str
    words: frozenset[str]
    sample: frozenset[str]  # the words that tell whose it is
    subject: str | None  # by its last such word


def _parsed(file: str) -> _Name:
    stem = re.sub(r"\.[^._]*$", "", compression.of_name(file)[0])
    words = re.split(r"[^a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID)", " ", stem).lower())
    subjects = [_SUBJECTS[word] for word in words if word in _SUBJECTS]
    sample = frozenset(words).difference(_FILLERS, _SUBJECTS)
    return _Name(file, frozenset(words), sample, subjects[-1] if subjects else None)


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


def tables_of(folder: InputFolder, matrix: str) -> Tables | None:
    """Those of two subjects, or else of one. A table that serves several matrices has fewer words than they."""
    matrices, tables = _listing(folder, folder.stamp())
    own = _parsed(matrix)
    is_alone = len(matrices) == 1
    fitting = [each for each in tables if each.sample <= own.sample or (is_alone and own.sample < each.sample)]
    nearest = {subject: _nearest([each for each in fitting if each.subject == subject], own) for subject in _WORDS}
    both = [pair for pair in (("genes", "cells"), ("rows", "cols")) if all(map(nearest.get, pair))]
    lone = [(subject,) for subject, names in nearest.items() if names and _may_stand_alone(names[0], own, is_alone)]
    for subjects in both + lone:
        first, *further = nearest[subjects[0]]
        files = {subject: nearest[subject][0].file for subject in subjects}
        if symbols := [each.file for each in further if each.subject == "genes" and each.words & {"names", SYMBOLS}]:
            files[SYMBOLS] = symbols[0]
        orders = (order for names, order in _PROGRAMS.items() if re.fullmatch(names, f"{matrix}/{first.file}"))
        are_its_own = is_alone or all(nearest[subject][0].sample == own.sample for subject in subjects)
        has_its_sample = bool(own.sample) and all(nearest[subject][0].sample == own.sample for subject in subjects)
        has_its_stem = all(name.startswith(matrix.rpartition(".mtx")[0] + ".") for name in files.values())
        return Tables(folder, files, next(orders, None), are_its_own, has_its_sample or has_its_stem)
    return None


def _nearest(tables: list[_Name], matrix: _Name) -> list[_Name]:
    """The plainest name first. None if two samples are as near."""
    least = min((len(each.sample ^ matrix.sample) for each in tables), default=0)
    nearest = [each for each in tables if len(each.sample ^ matrix.sample) == least]
    is_one_sample = len({each.sample for each in nearest}) == 1
    return sorted(nearest, key=lambda each: (len(each.file), each.file)) if is_one_sample else []


def _may_stand_alone(table: _Name, matrix: _Name, is_only_matrix: bool) -> bool:
    """A file such as gene_counts.csv is a matrix itself."""
    is_near = table.sample == matrix.sample or (is_only_matrix and not table.sample)
    is_named_after = table.file.startswith(matrix.file.rpartition(".mtx")[0]) and table.subject in ("rows", "cols")
    return is_near and (is_named_after or table.words.isdisjoint(["matrix", "mat", "count", "counts", "x"]))


def _surely_labelling(folder: InputFolder, matrix: str) -> list[str]:
    """Only its content shows what a lone table is."""
    tables = tables_of(folder, matrix)
    return list(tables.files.values()) if tables and len(tables.files.keys() - {SYMBOLS}) == 2 else []


def tables_in(folder: InputFolder) -> set[str]:
    """Those that are no inputs of their own."""
    matrices, _ = _listing(folder, folder.stamp())
    return {name for matrix in matrices for name in _surely_labelling(folder, matrix.file)}


def matrices_of(folder: InputFolder, table: str) -> list[str]:
    """Those that this table labels."""
    matrices, _ = _listing(folder, folder.stamp())
    return [matrix.file for matrix in matrices if table in _surely_labelling(folder, matrix.file)]
