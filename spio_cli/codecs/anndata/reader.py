"""X, its layers, the raw matrix and the arrays along its axes are objects, the tables labels, and all else extras."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from spio_cli.codecs.anndata.copying import Element
from spio_cli.codecs.anndata.frames import frame_extras, read_frame, row_count
from spio_cli.codecs.anndata.trees import KIND, VERSION, Tree, at, items
from spio_cli.codecs.beside import ALONG_COLS, ALONG_ROWS, ANNDATA_GROUPS, BOTH_AXES, NO_AXES, RAW, Axes, Extra, Role
from spio_cli.codecs.binary.computed_arrays import section
from spio_cli.codecs.objects import StoredObject, placeholder, stored_layout
from spio_cli.core import limits
from spio_cli.core.errors import InputError
from spio_cli.core.rules import Rule
from spio_cli.layouts.csc import Csc
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.dense import Dense
from spio_cli.layouts.shared.validation import shape_from
from spio_cli.matrix.band import Shape
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import LabelPair

ARRAYS = {"pointers": "indptr", "indices": "indices", "values": "data"}
_SPARSE = ("csr_matrix", "csc_matrix", "csr", "csc")
_TABLES: dict[str, Axes] = {"obs": ALONG_ROWS, "var": ALONG_COLS, "raw/var": NO_AXES, "raw.var": NO_AXES}
_TABLE_ALONG = {"rows": "obs", "cols": "var", None: None}


def read_anndata(tree: Tree) -> list[StoredObject | Extra]:
    @cache  # the objects share the tables
    def table(path: str, count: int) -> Labels:
        with tree.opened() as root:
            return read_frame(tree, at(tree, root, path), path, count)

    def labels(paths: tuple[str | None, ...], shape: Shape) -> LabelPair:
        rows, cols = (table(path, side) if path else None for path, side in zip(paths, shape, strict=True))
        return rows, cols

    def labelled(stored: StoredObject, axes: Axes, raw_genes: str | None = None) -> StoredObject:
        return replace(stored, labels=partial(labels, (_TABLE_ALONG[axes[0]], raw_genes or _TABLE_ALONG[axes[1]])))

    with tree.opened() as root:
        main = labelled(_main(tree, root), BOTH_AXES)
        found: list[StoredObject | Extra] = [main]
        for group, axes in ANNDATA_GROUPS.items():
            found += [
                each if isinstance(each, Extra) else labelled(each, axes) for each in _in_group(tree, root, group, axes)
            ]
            if group == "layers":  # the raw matrix comes next, as it always has among the objects
                found += [labelled(raw, ALONG_ROWS, genes) for raw, genes in _raw(tree, root)]
        return [*found, *_other_extras(tree, root)]


def _main(tree: Tree, root: Any) -> StoredObject:
    node = tree.child(root, "X")
    if node is not None and tree.word(node, KIND) != "null":
        return replace(stored_object(tree, node, "X"), is_main=True, aliases=("X",))
    rows, cols = (row_count(tree, tree.child(root, name), name) for name in ("obs", "var"))
    return placeholder((rows, cols), "X")


def _in_group(tree: Tree, root: Any, group: str, axes: Axes) -> Iterator[StoredObject | Extra]:
    members = items(tree, tree.child(root, group))
    if len(members) > limits.OBJECTS:
        raise InputError(f"the file has more than {limits.OBJECTS:,} objects", rule=Rule.LIMIT)
    for key, member in members.items():
        name = f"{group}/{key}"
        path = f"{group}/{member}"
        node = at(tree, root, path)
        original = _element(tree, node, path, axes) if "/" not in key else None
        if axes != NO_AXES and is_matrix(tree, node):
            aliases = (key,) if group == "layers" else ()
            stored = stored_object(tree, node, name)
            yield replace(stored, role=Role.ANNOTATION, axes=axes, aliases=aliases, original=original)
        else:
            kind = "link" if node is None else tree.word(node, KIND) or "element"
            value = tree.block(node, ()) if original and kind in ("string", "numeric-scalar") else None
            yield Extra(name, kind, axes, original, value=None if value is None else value[()])


def _raw(tree: Tree, root: Any) -> Iterator[tuple[StoredObject, str]]:
    """With the path of the table of its own genes."""
    for path, genes in ((RAW, "raw/var"), ("raw.X", "raw.var")):
        node = at(tree, root, path)
        if node is not None and tree.word(node, KIND) != "null":
            stored = stored_object(tree, node, RAW)
            yield replace(stored, role=Role.ANNOTATION, axes=ALONG_ROWS, aliases=("raw",)), genes


def _element(tree: Tree, node: Any, path: str, axes: Axes) -> Element | None:
    if node is None or not tree.stands_alone(node):
        return None
    is_array = not tree.is_group(node) and bool(node.shape) and not node.dtype.names
    is_table = tree.word(node, KIND) == "dataframe" and not any(frame_extras(tree, node, path, axes))
    return Element(tree, path, has_rows=axes[1] is None and (is_array or is_table))


def is_matrix(tree: Tree, node: Any) -> bool:
    if node is None:
        return False
    if tree.is_group(node):
        return _sparse_form(tree, node) in _SPARSE
    return len(node.shape or ()) == 2 and node.dtype.kind in "biufc"


def _sparse_form(tree: Tree, node: Any) -> str:
    return tree.word(node, KIND) or tree.word(node, "h5sparse_format") or ""


def stored_object(tree: Tree, node: Any, name: str) -> StoredObject:
    if not tree.is_group(node):
        values = tree.flat(node, name)
        stored = stored_layout(Dense(shape=shape_from(node.shape, name), values=values), name=name)
        if values.dtype.kind != "b":
            return stored
        counts = Dense(shape=shape_from(node.shape, name), values=section(values, 0, len(values), np.int8))
        return stored_layout(counts, name=name).with_header(own_dtype=values.dtype)
    form = _sparse_form(tree, node)
    if form not in _SPARSE:
        raise InputError(f"{name} is encoded as {form[:40]!r}, which is no matrix", rule=Rule.INVALID_HEADER)
    shape = shape_from(node.attrs.get("shape", node.attrs.get("h5sparse_shape")), name)
    arrays = {array: tree.flat(tree.child(node, member), f"{name}/{member}") for array, member in ARRAYS.items()}
    layout = (Csc if form.startswith("csc") else Csr)(shape=shape, **arrays)
    return replace(stored_layout(layout, name=name), is_slow_to_slice=True)


def _other_extras(tree: Tree, root: Any) -> Iterator[Extra]:
    for path, axes in _TABLES.items():
        if (node := at(tree, root, path)) is not None:
            yield from frame_extras(tree, node, path, axes)
    for key, member in items(tree, at(tree, root, "raw/varm")).items():
        path = f"raw/varm/{member}"
        yield Extra(f"raw/varm/{key}", "array", original=_element(tree, at(tree, root, path), path, NO_AXES))
    known = {
        "X",
        "raw",
        "raw.X",
        *_TABLES,
        *(group for group in ANNDATA_GROUPS if tree.is_group(tree.child(root, group))),
    }
    paths = [name for name in tree.names(root) if name not in known]
    paths += [f"raw/{name}" for name in items(tree, tree.child(root, "raw")) if name not in ("X", "var", "varm")]
    for path in paths:
        is_annotation = path in ANNDATA_GROUPS  # as version 0.6 has them, in one array of records
        original = None if is_annotation else _element(tree, at(tree, root, path), path, NO_AXES)
        yield Extra(path, "element", ANNDATA_GROUPS.get(path, NO_AXES), original)
    for name in root.attrs:
        if name not in (KIND, VERSION):
            yield Extra(f"@{name}", "attribute", original=Element(tree, ""))
