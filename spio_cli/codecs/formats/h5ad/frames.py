"""The tables `obs` and `var` as labels, in each form that anndata has given them. Columns of text come along."""

from collections.abc import Iterator
from typing import Any

import h5py
import numpy as np

from spio_cli.codecs.beside import FORM, Axes, Extra
from spio_cli.codecs.binary import hdf5, hdf5_parts
from spio_cli.core.budget import Claim
from spio_cli.core.errors import InputError
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.texts import OFFSET_BYTES, Texts, require_label_limits

_UNNAMED = ("_index", "index")
_OWN_ATTRIBUTES = ("encoding-", "_index", "column-order", "df:")
SCANPY_NAMES = {"name": "gene_symbols", "type": "feature_types"}
"""What scanpy calls the columns of 10x's features."""


def read_frame(source: Source, node: Any, what: str, count: int, *, of_genes: bool) -> Labels:
    if hdf5.is_group(node):
        ids, columns = _from_group(source, node, what, count)
    elif node is not None and getattr(node.dtype, "names", None):
        ids, columns = _from_records(source, node, what, count)
    else:
        raise InputError(f"the table {what} is missing", rule=Rule.INVALID_HEADER, hint="write the file again")
    held = {name: texts for name, texts in columns.items() if texts is not None}
    if of_genes:
        if held.get("gene_ids") == ids and held.keys() & {"name", SCANPY_NAMES["name"]}:  # the writer restores it
            del held["gene_ids"]
        own_names = {theirs: own for own, theirs in SCANPY_NAMES.items() if own not in held}
        held = {own_names.get(name, name): texts for name, texts in held.items()}
    return Labels(ids, held)


def frame_extras(source: Source, node: Any, path: str, axes: Axes, *, of_genes: bool) -> Iterator[Extra]:
    """What the labels do not keep of a table. No text is read for this."""
    if not hdf5.is_group(node):
        yield Extra("the tables of anndata 0.6", FORM)
        names = getattr(getattr(node, "dtype", None), "names", None) or ()
        left = [name for name in names[1:] if not h5py.check_string_dtype(node.dtype[name])]
        yield from (Extra(f"{path}/{name}", "column", axes) for name in left)
        return
    index, members = _members(source, node, path)
    if index not in _UNNAMED and "df:index" not in node.attrs:
        yield Extra(f"{path}/{index}", "index name")
    if not hdf5_parts.holds_text(hdf5.child(node, index)):
        yield Extra("an index that is not plain text", FORM)
    for name, member in members.items():
        if member != index:
            yield from _column_extras(source, node, member, f"{path}/{name}", axes)
        if of_genes and name in SCANPY_NAMES and SCANPY_NAMES[name] not in members:
            yield Extra(f"{path}/{name}", "column name")  # it is taken for 10x's, and written under scanpy's name
    listed = {index, *members.values(), "__categories", "columns"}
    yield from (Extra(f"{path}/{name}", "dataset") for name in node if name not in listed)
    yield from (Extra(f"{path}@{name}", "attribute") for name in node.attrs if not name.startswith(_OWN_ATTRIBUTES))


def _column_extras(source: Source, frame: Any, member: str, name: str, axes: Axes) -> Iterator[Extra]:
    node = hdf5.child(frame, member)
    if hdf5_parts.holds_text(node):
        return
    codes, categories = _categorical(frame, member)
    texts = node if codes is None else categories
    if not _is_whole_text(source, texts) or (codes is not None and _numbers(source, codes, name).min(initial=0) < 0):
        yield Extra(name, "column", axes)
    elif codes is None:
        yield Extra("text that may have gaps", FORM)
    else:
        yield Extra(f"{name}/categories", "order of categories")


def _categorical(frame: Any, name: str) -> tuple[Any, Any]:
    """The nodes of a column's codes and of its categories; or None twice."""
    node = hdf5.child(frame, name)
    if hdf5.is_group(node):
        return hdf5.child(node, "codes"), hdf5.child(node, "categories")
    apart = hdf5.child(frame, "__categories")  # as version 0.7 keeps them
    return (node, hdf5.child(apart, name)) if hdf5.is_group(apart) and name in apart else (None, None)


def _is_whole_text(source: Source, node: Any) -> bool:
    """Whether it is text without gaps, be it plain or under a mask."""
    if not hdf5.is_group(node):
        return hdf5_parts.holds_text(node)
    has_text = hdf5_parts.holds_text(hdf5.child(node, "values"))
    return has_text and not _numbers(source, hdf5.child(node, "mask"), f"{node.name}/mask").any()


def _numbers(source: Source, dataset: Any, what: str) -> Any:
    return hdf5.flat_array(source, dataset, what)[:]


def _from_records(source: Source, dataset: Any, what: str, count: int) -> tuple[Texts, dict[str, Texts | None]]:
    """Version 0.6."""
    names = dataset.dtype.names
    index = "index" if "index" in names else names[0]
    columns: dict[str, Texts | None] = {name: None for name in names if name != index}
    for name in columns:
        if h5py.check_string_dtype(dataset.dtype[name]):
            columns[name] = hdf5_parts.read_texts(source, dataset, what, count, field=name)
    return hdf5_parts.read_texts(source, dataset, what, count, field=index), columns


def _from_group(source: Source, group: Any, what: str, count: int) -> tuple[Texts, dict[str, Texts | None]]:
    index, members = _members(source, group, what)
    node = hdf5.child(group, index)
    if hdf5.is_group(node):
        ids = _column(source, group, index, count)
    else:
        ids = hdf5_parts.read_texts(source, node, f"{what}/{index}", count)
    if ids is None:
        raise InputError(f"the index of {what} has gaps, or is no text", rule=Rule.INVALID_ENTRY)
    columns = sum(hdf5_parts.holds_text(hdf5.child(group, member)) for member in members.values() if member != index)
    require_label_limits(columns=columns)
    source.context.budget.claim_labels(Claim(), OFFSET_BYTES * count * columns)  # the least that they will take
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


def _column(source: Source, frame: Any, name: str, count: int) -> Texts | None:
    what = f"{frame.name}/{name}"
    coded, categorised = _categorical(frame, name)
    if coded is None:
        return _texts(source, hdf5.child(frame, name), what, count)
    categories = _texts(source, categorised, what, count=None)
    if categories is None:
        return None
    codes = _numbers(source, coded, what)
    if codes.dtype.kind not in "iu" or len(codes) != count or (codes >= len(categories)).any():
        raise InputError(f"the codes of {what} do not fit its categories or the matrix", rule=Rule.INVALID_ENTRY)
    return None if (codes < 0).any() else categories.taken(codes)


def _texts(source: Source, node: Any, what: str, count: int | None) -> Texts | None:
    if not _is_whole_text(source, node):
        return None
    return hdf5_parts.read_texts(source, hdf5.child(node, "values") if hdf5.is_group(node) else node, what, count)
