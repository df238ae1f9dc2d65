"""The labels that the single-cell formats cannot do without, and the words that 10x and scanpy have for them."""

from itertools import repeat

from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.texts import Texts

_USUAL_TYPE = "Gene Expression"
_SCANPY_NAMES = {"name": "gene_symbols", "type": "feature_types"}
GENE_FACTS = ("gene_ids", "probe_ids", "gene_symbols", "feature_types", "genome")
"""The columns of scanpy that are about a gene, and not about one data set."""


def side_labels_or_numbers(matrix: Matrix, axis: int) -> Labels:
    if (labels := matrix.notes.labels[axis]) is not None:
        return labels
    noun = ("rows", "columns")[axis]
    matrix.context.budget.require_extent(matrix.shape[axis], matrix.nnz, noun)
    matrix.context.findings.detail("labels", f"the {noun} have no labels, so they are numbered from 0")
    return Labels.numbered(matrix.shape[axis], matrix.context.budget)


def labels_or_numbers(matrix: Matrix) -> tuple[Labels, Labels]:
    return side_labels_or_numbers(matrix, 0), side_labels_or_numbers(matrix, 1)


def as_features(labels: Labels) -> Labels:
    """In 10x's words, with the name and the type that it wants of every feature."""
    words = {theirs: own for own, theirs in _SCANPY_NAMES.items() if own not in labels.columns}
    columns = {words.get(name, name): column for name, column in labels.columns.items()}
    # scanpy labels genes by their names, and keeps the ids in a column.
    ids = columns.pop("gene_ids", labels.ids)
    if "probe_ids" in columns:
        columns["gene_id"] = ids
        ids = columns.pop("probe_ids")
    usual = {"name": labels.ids, "type": Texts(repeat(_USUAL_TYPE, len(labels)))}
    return Labels(ids, usual | columns)


def indexed_by_name(features: Labels) -> Labels:
    """As scanpy reads 10x's genes: known by their names, with the ids in a column. A probe has its gene's id too."""
    columns = dict(features.columns)
    if "name" not in columns:
        return features
    index = made_unique(Texts.of(columns["name"]))
    if index == columns["name"]:
        del columns["name"]
    ids = (
        {"gene_ids": columns.pop("gene_id"), "probe_ids": features.ids}
        if "gene_id" in columns
        else {"gene_ids": features.ids}
    )
    return Labels(index, ids | columns)


def in_scanpy_words(genes: Labels) -> Labels:
    """Genes that have names and still go by their ids get those as a column too, as from scanpy."""
    if genes.has_own_names:
        return genes
    words = {own: theirs for own, theirs in _SCANPY_NAMES.items() if theirs not in genes.columns}
    columns = {words.get(name, name): column for name, column in genes.columns.items()}
    if "name" in genes.columns and "gene_ids" not in genes.columns:
        columns = {"gene_ids": genes.ids} | columns
    return genes.with_columns(columns)


def made_unique(names: Texts) -> Texts:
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
