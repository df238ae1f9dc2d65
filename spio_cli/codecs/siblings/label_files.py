"""The label files that belong to a matrix by their names: `g.csr.rows.tsv` and `g.csr.cols.tsv` beside `g.csr`."""

from spio_cli.files.paths import exists, without_last_separator

_ENDINGS = (".rows.tsv", ".cols.tsv")


def label_paths(prefix: str) -> list[str]:
    """Those of the rows and of the columns, whether or not they exist."""
    return [without_last_separator(prefix) + ending for ending in _ENDINGS]


def labels_beside(path: str) -> dict[int, str]:
    """Those that exist, by axis."""
    return {axis: file for axis, file in enumerate(label_paths(path)) if exists(file)}


def belongs_to_a_matrix(path: str) -> bool:
    return any(path.endswith(ending) and exists(path.removesuffix(ending)) for ending in _ENDINGS)
