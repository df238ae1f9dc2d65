"""Fingerprints that cover labels. docs/comparing.md specifies the hashed bytes, and users pin the results."""

import hashlib
from collections.abc import Sequence
from itertools import islice

import numpy as np

from spio_cli.analysis.fingerprint import VERSION, fingerprint
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.selecting import taken

_TEXTS_AT_ONCE = 1 << 16


def texts_fingerprint(texts: Sequence[str]) -> str:
    digest = hashlib.sha256(b"spio labels v1\n\0")
    remaining = iter(texts)
    while some := list(islice(remaining, _TEXTS_AT_ONCE)):
        encoded = (text.encode(errors="surrogateescape") for text in some)
        digest.update(b"".join(b"%d:%b" % (len(text), text) for text in encoded))
    return f"{VERSION}:{digest.hexdigest()}"


def graph_fingerprint(matrix: Matrix) -> str | None:
    """Of a graph with its nodes sorted by name, and of those names. None unless each node has a name of its own."""
    names = node_names(matrix)
    if names is None:
        return None
    order = np.array(sorted(range(len(names)), key=list(names).__getitem__), np.int64)
    ordered = taken(matrix, order, order)
    assert ordered.notes.row_labels is not None
    return texts_fingerprint([fingerprint(ordered), texts_fingerprint(ordered.notes.row_labels)])


def node_names(matrix: Matrix) -> Labels | None:
    rows, cols = matrix.notes.labels
    is_graph = rows is not None and cols is not None and rows.ids == cols.ids and len(set(rows)) == len(rows)
    return rows if is_graph else None


def are_mere_numbers(labels: Labels) -> bool:
    """As a format that cannot do without labels has them for a matrix that had none."""
    return all(label == str(position) for position, label in enumerate(labels))
