"""Which names in a folder or an archive belong together as one 10x matrix. No NumPy here."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from spio_cli.files import compression
from spio_cli.files.input_folders import InputFolder, file_name

_MATRIX = "matrix.mtx"
_BARCODES = ("barcodes.tsv",)
_PACKINGS = ("", ".gz")
_FEATURES = ("features.tsv", "genes.tsv", "peaks.bed")


class Trio(NamedTuple):
    matrix: str
    features: str
    barcodes: str


def trios_among(paths: Iterable[str]) -> list[Trio]:
    """The three files share a prefix, as on GEO; or several samples share the only features of their folder."""
    by_plain_name = {compression.of_name(path)[0]: path for path in sorted(paths)}
    features_by_folder = defaultdict(list)
    for plain, path in by_plain_name.items():
        if plain.endswith(_FEATURES):
            features_by_folder[posixpath.dirname(path)].append(path)

    def with_prefix(prefix: str, endings: tuple[str, ...]) -> str | None:
        return next(filter(None, (by_plain_name.get(prefix + ending) for ending in endings)), None)

    trios = []
    for plain, matrix in by_plain_name.items():
        if not plain.endswith(_MATRIX):
            continue
        prefix = plain.removesuffix(_MATRIX)
        barcodes = with_prefix(prefix, _BARCODES)
        features = with_prefix(prefix, _FEATURES)
        if features is None:
            beside = features_by_folder[posixpath.dirname(matrix)]
            is_shared = len(beside) == 1 and not _has_own_matrix(beside[0], by_plain_name)
            features = beside[0] if is_shared else None
        if barcodes and features:
            trios.append(Trio(matrix=matrix, features=features, barcodes=barcodes))
    return trios


def _has_own_matrix(features: str, plain_names: Iterable[str]) -> bool:
    plain = compression.of_name(features)[0]
    return any(plain.removesuffix(ending) + _MATRIX in plain_names for ending in _FEATURES)


def is_named_as_table(name: str) -> bool:
    return compression.of_name(name)[0].endswith((*_BARCODES, *_FEATURES))


def visible_names(folder: InputFolder) -> list[str]:
    return [name for name in folder.names() if not name.startswith(".")]


def trios_in(folder: InputFolder) -> list[Trio]:
    """By their names in it."""
    return trios_among(visible_names(folder))


def trio_of(path: str) -> Trio | None:
    """The names of a matrix and its tables. The usual ones are tried first, since a folder may hold thousands."""
    folder = InputFolder.around(path)
    name = file_name(path)
    prefix = compression.of_name(name)[0].removesuffix(_MATRIX)
    usual = [prefix + ending + packing for ending in (*_BARCODES, *_FEATURES) for packing in _PACKINGS]
    own = trios_among([name, *filter(folder.has, usual)])
    if own:
        return own[0]
    names = visible_names(folder)
    features = {each: each.partition(ending)[0] for ending in _FEATURES for each in names if ending in each}
    starts = (*(prefix + ending for ending in _BARCODES), *(start + _MATRIX for start in features.values()))
    relevant = {name, *features, *(each for each in names if each.startswith(starts))}
    return next((trio for trio in trios_among(relevant) if trio.matrix == name), None)


def only_matrix_in(folder: InputFolder) -> str | None:
    """Its name, if the folder holds one trio and nothing else."""
    names = visible_names(folder)
    trios = trios_among(names) if len(names) == len(Trio._fields) else []
    return trios[0].matrix if trios else None


def tables_in(folder: InputFolder) -> set[str]:
    """The names of the files that are labels of a matrix beside them, and so no inputs of their own."""
    return {name for trio in trios_in(folder) for name in (trio.features, trio.barcodes)}
