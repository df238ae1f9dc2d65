"""Read X, each layer and the raw matrix as objects, and name the annotations that a matrix has no room for."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from spio_cli.codecs.beside import ALONG_COLS, ALONG_ROWS, BOTH_AXES, NO_AXES, Axes, Extra, Role
from spio_cli.codecs.binary import hdf5, hdf5_extras, hdf5_parts
from spio_cli.codecs.binary.computed_arrays import section
from spio_cli.codecs.formats.h5ad.frames import frame_extras, read_frame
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

_MARKS = ("encoding-type", "encoding-version")
_MATRIX_ATTRIBUTES = (*_MARKS, "shape", "h5sparse_format", "h5sparse_shape")
# The groups of annotations, and the axes of X along which their members lie. The raw matrix has genes of its own.
_GROUPS: dict[str, Axes] = {
    "obsm": ALONG_ROWS,
    "varm": ALONG_COLS,
    "obsp": ("rows", "rows"),
    "varp": ("cols", "cols"),
    "layers": BOTH_AXES,
    "uns": NO_AXES,
    "raw/varm": NO_AXES,
}
_TABLES: dict[str, Axes] = {"obs": ALONG_ROWS, "var": ALONG_COLS, "raw/var": NO_AXES, "raw.var": NO_AXES}


def recognise(source: Source) -> bool:
    return hdf5_parts.root_passes(source, lambda root: "obs" in root and "var" in root)


def objects(source: Source, findings: Findings) -> list[StoredObject | Extra]:
    @cache  # the layers share the tables of X
    def table(path: str, count: int) -> Labels:
        with hdf5.opened(source) as root:
            return read_frame(source, _at(root, path), path, count, of_genes=path != "obs")

    def labels(genes: str, shape: Shape) -> LabelPair:
        return table("obs", shape[0]), table(genes, shape[1])

    found = []
    with hdf5.opened(source) as root:
        for name, node, genes in _matrices(root):
            stored = _stored_object(source, node, name)
            aliases = (name.removeprefix(LAYERS),) if name != RAW else ("raw",)
            stored = replace(stored, labels=partial(labels, genes), is_main=name == "X", aliases=aliases)
            if name != "X":
                stored = replace(stored, role=Role.ANNOTATION, axes=ALONG_ROWS if name == RAW else BOTH_AXES)
            found.append(stored)
        return [*found, *_extras(source, root)]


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


def _extras(source: Source, root: Any) -> Iterator[Extra]:
    accounted: dict[str, tuple[str, ...] | None] = {"/": _MARKS, "/raw": _MARKS}
    accounted |= {f"/{path}": _MARKS for path in _GROUPS if hdf5.is_group(_at(root, path))}
    for _, node, _ in _matrices(root):
        accounted[node.name] = _MATRIX_ATTRIBUTES
        accounted |= {f"{node.name}/{array}": _MARKS for array in ("data", "indices", "indptr")}
    for path, axes in _TABLES.items():
        if (node := _at(root, path)) is not None:
            accounted[f"/{path}"] = None
            yield from frame_extras(source, node, path, axes, of_genes=path != "obs")
    if (node := _at(root, "X")) is not None:  # it may only say that there is none
        accounted["/X"] = _MATRIX_ATTRIBUTES
    for extra in hdf5_extras.named_only(hdf5_extras.unaccounted(source, root, accounted)):
        group = extra.name.rpartition("/")[0] or extra.name
        yield replace(extra, axes=_GROUPS.get(group, NO_AXES))
