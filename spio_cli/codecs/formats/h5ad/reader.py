"""Read X, each layer and the raw matrix as objects, and name the annotations that a matrix has no room for."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from spio_cli.codecs.binary import hdf5, hdf5_parts
from spio_cli.codecs.binary.computed_arrays import section
from spio_cli.codecs.formats.h5ad.frames import SCANPY_NAMES, read_frame
from spio_cli.codecs.objects import StoredObject, stored_layout
from spio_cli.core.errors import InputError
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.layouts.dense import Dense
from spio_cli.matrix.band import Shape
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import LabelPair

RAW = "raw/X"
LAYERS = "layers/"

_ANNOTATIONS = ("obsm", "varm", "obsp", "varp", "uns")
_MOST_NAMED = 12


def recognise(source: Source) -> bool:
    return hdf5_parts.root_passes(source, lambda root: "obs" in root and "var" in root)


def objects(source: Source, findings: Findings) -> list[StoredObject]:
    @cache  # the layers share the tables of X
    def table(path: str, count: int) -> Labels:
        with hdf5.opened(source) as root:
            frame = read_frame(source, _at(root, path), path, count, of_genes=path != "obs")
        if frame.left:
            message = f"these columns of {path} are not text throughout, and are dropped: {_listed(frame.left)}"
            findings.note("annotations_left", message)
        for name in frame.like_10x:
            message = f"the column {name} of {path} is taken for 10x's, which an h5ad output calls {SCANPY_NAMES[name]}"
            findings.note("assumed", message)
        return frame.labels

    def labels(genes: str, shape: Shape) -> LabelPair:
        return table("obs", shape[0]), table(genes, shape[1])

    found = []
    with hdf5.opened(source) as root:
        for name, node, genes in _matrices(root):
            stored = _stored_object(source, node, name)
            aliases = (name.removeprefix(LAYERS),) if name != RAW else ("raw",)
            found.append(replace(stored, labels=partial(labels, genes), is_main=name == "X", aliases=aliases))
        if left := list(_annotations(root)):
            findings.note("annotations_left", f"these annotations are dropped: {_listed(left)}")
    return found


def _at(root: Any, path: str) -> Any:
    node = root
    for name in path.split("/"):
        node = hdf5.child(node, name) if hdf5.is_group(node) else None
    return node


def _matrices(root: Any) -> Iterator[tuple[str, Any, str]]:
    """Each one's name, its node, and the path of the table that labels its columns."""
    places = [("X", "X", "var")]
    if hdf5.is_group(layers := _at(root, "layers")):
        places += [(LAYERS + name, LAYERS + name, "var") for name in layers]
    places += [(RAW, RAW, "raw/var"), (RAW, "raw.X", "raw.var")]
    for name, path, genes in places:
        node = _at(root, path)
        if node is not None and hdf5.text_attribute(node, "encoding-type") != "null":
            yield name, node, genes


def _stored_object(source: Source, node: Any, name: str) -> StoredObject:
    if not hdf5.is_group(node):
        values = hdf5.flat_array(source, node, name)
        if values.dtype.kind == "b":
            values = section(values, 0, len(values), np.int8)
        return stored_layout(Dense(shape=hdf5_parts.shape_from(node.shape, name), values=values), name=name)
    form = hdf5.text_attribute(node, "encoding-type") or hdf5.text_attribute(node, "h5sparse_format") or ""
    if form not in ("csr_matrix", "csc_matrix", "csr", "csc"):
        raise InputError(f"{name} is encoded as {form[:40]!r}, which is no matrix", rule=Rule.INVALID_HEADER)
    shape = hdf5_parts.shape_from(node.attrs.get("shape", node.attrs.get("h5sparse_shape")), name)
    return hdf5_parts.compressed_object(source, node, shape, name=name, by_columns=form.startswith("csc"))


def _annotations(root: Any) -> Iterator[str]:
    for path in (*_ANNOTATIONS, "raw/varm"):
        node = _at(root, path)
        if hdf5.is_group(node):
            yield from (f"{path}/{name}" for name in node)
        elif node is not None:
            yield path


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
