"""`verify --pre-commit`: from the changed files of a tree to the matrices that they are, or are a part of."""

import os
from collections.abc import Iterable
from pathlib import PurePath

from spio_cli.codecs.recognising import description_in
from spio_cli.codecs.siblings import count_tables, label_files, tenx_files
from spio_cli.commands.batches.inputs import is_bystander
from spio_cli.commands.batches.walking import first_rank_of
from spio_cli.files.input_folders import InputFolder


def matrices_among(paths: Iterable[str]) -> list[str]:
    """Each once, by the name that a walk through its folder would give it."""
    return list(dict.fromkeys(owner for path in paths for owner in _owners(os.path.normpath(path))))


def _owners(path: str) -> list[str]:
    # A zarr folder holds others, so the outermost counts.
    for parent in reversed(PurePath(path).parents[:-1]):
        if description_in(str(parent)):
            return [str(parent)]
    folder, name = os.path.split(path)
    if labelled := _labelled_by(name, InputFolder.around(path)):
        return [os.path.join(folder, matrix) for matrix in labelled]
    if label_files.belongs_to_a_matrix(path):
        return [path.rsplit(".", 2)[0]]
    if first := first_rank_of(path):
        return [first]
    return [] if name.startswith(".") or tenx_files.is_named_as_table(name) or is_bystander(path) else [path]


def _labelled_by(table: str, folder: InputFolder) -> list[str]:
    of_trios = [trio.matrix for trio in tenx_files.trios_in(folder) if table in (trio.features, trio.barcodes)]
    return of_trios or count_tables.matrices_of(folder, table)
