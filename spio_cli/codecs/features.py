"""The labels that the single-cell formats cannot do without."""

from itertools import repeat

from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.texts import Texts

_USUAL_TYPE = "Gene Expression"


def labels_or_numbers(matrix: Matrix) -> tuple[Labels, Labels]:
    filled = []
    for labels, side, axis in zip(matrix.notes.labels, matrix.shape, ("rows", "columns"), strict=True):
        if labels is None:
            matrix.context.budget.require_extent(side, matrix.nnz, axis)
            matrix.context.findings.detail("labels", f"the {axis} have no labels, so they are numbered from 0")
            labels = Labels.numbered(side, matrix.context.budget)
        filled.append(labels)
    return filled[0], filled[1]


def as_features(labels: Labels) -> Labels:
    """With the name and the type that 10x wants of every feature."""
    columns = dict(labels.columns)
    # scanpy labels genes by their names, and keeps the ids in a column.
    ids = columns.pop("gene_ids", labels.ids)
    usual = {"name": labels.ids, "type": Texts(repeat(_USUAL_TYPE, len(labels)))}
    return Labels(ids, usual | columns)


def indexed_by_name(features: Labels) -> Labels:
    """As `scanpy.read_10x_mtx` gives genes: known by their names, with the ids in a column."""
    columns = dict(features.columns)
    names = columns.get("name")
    if names is None:
        return features
    index = _made_unique(names)
    if index == names:
        del columns["name"]
    return Labels(index, {"gene_ids": features.ids} | columns)


def _made_unique(names: Texts) -> Texts:
    """A name that comes again gets -1, -2 and so on, as in anndata."""
    taken = set(names)
    if len(taken) == len(names):
        return names
    repeats: dict[str, int] = {}

    def unique(name: str) -> str:
        if name not in repeats:
            repeats[name] = 0
            return name
        numbered = name
        while numbered in taken:
            repeats[name] += 1
            numbered = f"{name}-{repeats[name]}"
        taken.add(numbered)
        return numbered

    return Texts(map(unique, names))
