"""The labels that the single-cell formats cannot do without."""

from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import Matrix

_USUAL_TYPE = "Gene Expression"


def labels_or_numbers(matrix: Matrix) -> tuple[Labels, Labels]:
    filled = []
    for labels, side, axis in zip(matrix.notes.labels, matrix.shape, ("rows", "columns"), strict=True):
        if labels is None:
            matrix.context.budget.require_extent(side, matrix.nnz, axis)
            matrix.context.findings.detail("labels", f"the {axis} have no labels, so they are numbered from 0")
            labels = Labels.numbered(side)
        filled.append(labels)
    return filled[0], filled[1]


def as_features(labels: Labels) -> Labels:
    """With the name and the type that 10x wants of every feature."""
    columns = dict(labels.columns)
    # scanpy labels genes by their names, and keeps the ids in a column.
    ids = columns.pop("gene_ids", labels.ids)
    usual = {"name": labels.ids, "type": (_USUAL_TYPE,) * len(labels)}
    return Labels(ids, usual | columns)
