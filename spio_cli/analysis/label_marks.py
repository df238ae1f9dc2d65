"""Fingerprints that cover labels. docs/reference.md specifies the hashed bytes, and users pin the results."""

import hashlib
from collections.abc import Sequence
from itertools import islice

import numpy as np

from spio_cli.analysis.fingerprint import VERSION, fingerprint
from spio_cli.core.arrays import Array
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
    """Of a matrix with its rows and columns sorted by name, and of those names. None unless each has its own."""
    rows, cols = matrix.notes.labels
    if rows is None or cols is None or any(len(set(names)) < len(names) for names in (rows, cols)):
        return None
    ordered = taken(matrix, _by_name(rows), _by_name(cols))
    tables = ordered.notes.labels[: 1 if rows.ids == cols.ids else 2]
    return texts_fingerprint([fingerprint(ordered), *(texts_fingerprint(names or ()) for names in tables)])


def _by_name(names: Labels) -> Array:
    return np.array(sorted(range(len(names)), key=list(names).__getitem__), np.int64)


def node_names(matrix: Matrix) -> Labels | None:
    rows, cols = matrix.notes.labels
    is_graph = rows is not None and cols is not None and rows.ids == cols.ids and len(set(rows)) == len(rows)
    return rows if is_graph else None


def are_mere_numbers(labels: Labels) -> bool:
    """As a format that cannot do without labels has them for a matrix that had none."""
    return all(label == str(position) for position, label in enumerate(labels))
