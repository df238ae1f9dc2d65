"""Which names in a folder or an archive belong together as one 10x matrix. No NumPy here."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from spio_cli.files import compression

_MATRIX = "matrix.mtx"
_BARCODES = ("barcodes.tsv",)
_FEATURES = ("features.tsv", "genes.tsv", "peaks.bed")


class Trio(NamedTuple):
    matrix: str
    features: str
    barcodes: str


def trios_among(paths: Iterable[str]) -> list[Trio]:
    """The three files share a prefix, as on GEO; or several samples share the only features of their folder."""
    by_plain_name = {compression.of_name(path)[0]: path for path in sorted(paths)}
    every_features = [path for plain, path in by_plain_name.items() if plain.endswith(_FEATURES)]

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
            beside = [path for path in every_features if os.path.dirname(path) == os.path.dirname(matrix)]
            is_shared = len(beside) == 1 and not _has_own_matrix(beside[0], by_plain_name)
            features = beside[0] if is_shared else None
        if barcodes and features:
            trios.append(Trio(matrix=matrix, features=features, barcodes=barcodes))
    return trios


def _has_own_matrix(features: str, plain_names: Iterable[str]) -> bool:
    plain = compression.of_name(features)[0]
    return any(plain.removesuffix(ending) + _MATRIX in plain_names for ending in _FEATURES)


def visible_paths(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in os.listdir(folder or ".") if not name.startswith(".")]
    except (OSError, ValueError):
        return []


def trios_in(folder: str) -> list[Trio]:
    return trios_among(visible_paths(folder))


def is_one_matrix(folder: str) -> bool:
    """Whether the folder holds one trio and nothing else."""
    paths = visible_paths(folder)
    return len(paths) == len(Trio._fields) and bool(trios_among(paths))


def tables_in(folder: str) -> set[str]:
    """The files that are labels of a matrix beside them, and so no inputs of their own."""
    return {path for trio in trios_in(folder) for path in (trio.features, trio.barcodes)}
