"""The tables `obs` and `var` as labels, in each form that anndata has given them. Columns of text come along."""

from typing import Any, NamedTuple

import h5py
import numpy as np

from spio_cli.codecs.binary import hdf5, hdf5_parts
from spio_cli.core.errors import InputError
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.matrix.labels import Labels

SCANPY_NAMES = {"name": "gene_symbols", "type": "feature_types"}
"""What scanpy calls the columns of 10x's features."""


class Frame(NamedTuple):
    labels: Labels
    left: list[str]  # the columns that hold anything but text, or have gaps
    like_10x: list[str]  # those that happen to have the name of a column of 10x's


def read_frame(source: Source, node: Any, what: str, count: int, *, of_genes: bool) -> Frame:
    if hdf5.is_group(node):
        ids, columns = _from_group(source, node, what, count)
    elif node is not None and getattr(node.dtype, "names", None):
        ids, columns = _from_records(source, node, what, count)
    else:
        raise InputError(f"the table {what} is missing", rule=Rule.INVALID_HEADER, hint="write the file again")
    held = {name: texts for name, texts in columns.items() if texts is not None}
    if of_genes:
        if held.get("gene_ids") == ids:
            del held["gene_ids"]
        own_names = {theirs: own for own, theirs in SCANPY_NAMES.items() if own not in held}
        held = {own_names.get(name, name): texts for name, texts in held.items()}
    return Frame(
        labels=Labels(ids, held),
        left=[name for name, texts in columns.items() if texts is None],
        like_10x=[own for own, theirs in SCANPY_NAMES.items() if of_genes and columns.get(own) and theirs not in held],
    )


def _from_records(source: Source, dataset: Any, what: str, count: int) -> tuple[list[str], dict[str, list[str] | None]]:
    """Version 0.6."""
    names = dataset.dtype.names
    index = "index" if "index" in names else names[0]
    columns: dict[str, list[str] | None] = {name: None for name in names if name != index}
    for name in columns:
        if h5py.check_string_dtype(dataset.dtype[name]):
            columns[name] = hdf5_parts.read_texts(source, dataset, what, count, field=name)
    return hdf5_parts.read_texts(source, dataset, what, count, field=index), columns


def _from_group(source: Source, group: Any, what: str, count: int) -> tuple[list[str], dict[str, list[str] | None]]:
    index, members = _members(source, group, what)
    node = hdf5.child(group, index)
    if hdf5.is_group(node):
        ids = _column(source, group, index, count)
    else:
        ids = hdf5_parts.read_texts(source, node, f"{what}/{index}", count)
    if ids is None:
        raise InputError(f"the index of {what} has gaps, or is no text", rule=Rule.INVALID_ENTRY)
    return ids, {name: _column(source, group, member, count) for name, member in members.items() if member != index}


def _members(source: Source, group: Any, what: str) -> tuple[str, dict[str, str]]:
    """The member that holds the index, and the one that holds each column."""
    if "df:index" in group.attrs:  # version 0.3.0 numbers them
        names = hdf5_parts.read_texts(source, hdf5.child(group, "columns"), f"{what}/columns")
        index = f"column_{int(np.ravel(group.attrs['df:index'])[0])}"
        return index, {name: f"column_{position}" for position, name in enumerate(names)}
    order = [_text(name) for name in np.ravel(group.attrs.get("column-order", []))]
    return hdf5.text_attribute(group, "_index") or "_index", {name: name for name in order}


def _text(name: Any) -> str:
    return name.decode(errors="replace") if isinstance(name, bytes) else str(name)


def _column(source: Source, frame: Any, name: str, count: int) -> list[str] | None:
    node = hdf5.child(frame, name)
    what = f"{frame.name}/{name}"
    if hdf5_parts.holds_text(node):
        return hdf5_parts.read_texts(source, node, what, count)
    if not hdf5.is_group(node):
        categories = hdf5.child(frame, "__categories")  # version 0.7 keeps them apart
        if node is not None and hdf5.is_group(categories) and name in categories:
            return _decoded(source, node, _column_of_any_length(source, categories, name), what, count)
        return None
    if "codes" in node:
        categories = _column_of_any_length(source, node, "categories")
        return _decoded(source, hdf5.child(node, "codes"), categories, what, count)
    return _unmasked(source, node, count)


def _column_of_any_length(source: Source, group: Any, name: str) -> list[str] | None:
    node = hdf5.child(group, name)
    if hdf5.is_group(node):
        return _unmasked(source, node, count=None)
    return hdf5_parts.read_texts(source, node, node.name) if hdf5_parts.holds_text(node) else None


def _unmasked(source: Source, group: Any, count: int | None) -> list[str] | None:
    values = hdf5.child(group, "values")
    if not hdf5_parts.holds_text(values):
        return None
    mask = hdf5.flat_array(source, hdf5.child(group, "mask"), f"{group.name}/mask")
    return None if mask[:].any() else hdf5_parts.read_texts(source, values, group.name, count)


def _decoded(source: Source, dataset: Any, categories: list[str] | None, what: str, count: int) -> list[str] | None:
    if categories is None:
        return None
    codes = hdf5.flat_array(source, dataset, what)[:]
    if codes.dtype.kind not in "iu" or len(codes) != count or (codes >= len(categories)).any():
        raise InputError(f"the codes of {what} do not fit its categories or the matrix", rule=Rule.INVALID_ENTRY)
    return None if (codes < 0).any() else np.array(categories, object)[codes].tolist()
