"""Cell Ranger's HDF5: genes × cells in compressed columns. Version 3 has one group, and version 2 one a genome."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice, repeat
from typing import Any

import h5py
import numpy as np

from spio_cli.codecs.beside import ALONG_ROWS, FORM, Extra
from spio_cli.codecs.binary import hdf5, hdf5_extras, hdf5_parts, hdf5_writing
from spio_cli.codecs.contract import Codec, Output, Writing
from spio_cli.codecs.features import as_features, labels_or_numbers
from spio_cli.codecs.objects import StoredObject
from spio_cli.core import limits
from spio_cli.core.findings import Findings
from spio_cli.files.sinks import Sink
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.validation import shape_from
from spio_cli.matrix.band import Shape, index_dtype
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import LabelPair
from spio_cli.matrix.texts import Texts
from spio_cli.matrix.typed_column import Column, TypedColumn

# The dataset of each column of the labels that has another name than that.
_FEATURES = {"name": "name", "type": "feature_type"}
_GENES = {"name": "gene_names"}
_FILTERED = "filtered_barcodes"
_TAGS = "_all_tag_keys"
_INTERPRETED = (
    "data",
    "indices",
    "indptr",
    "shape",
    "barcodes",
    "genes",
    "gene_names",
    "features/id",
    f"features/{_TAGS}",
)


def recognise(source: Source) -> bool:
    return hdf5_parts.root_passes(source, lambda root: bool(_matrix_groups(root)))


def objects(source: Source, findings: Findings) -> list[StoredObject | Extra]:
    with hdf5.opened(source) as root:
        groups = _matrix_groups(root)
        accounted: dict[str, tuple[str, ...]] = {"/": ("filetype", "version")}
        for group in groups:
            columns = [dataset.name for table in _columns_of(group) for dataset in table.values()]
            accounted |= dict.fromkeys([*(f"{group.name}/{path}" for path in _INTERPRETED), *columns], ())
        extras = [_described(extra, root) for extra in hdf5_extras.unaccounted(source, root, accounted)]
        if "matrix/features" not in root:
            extras.append(Extra("the groups of Cell Ranger 2", FORM))
        return [*(_stored_object(source, group) for group in groups), *extras]


def _described(extra: Extra, root: Any) -> Extra:
    """What lies among the features, such as a set of targets, speaks of their numbers."""
    if extra.name.startswith("@") and extra.original:
        return replace(extra, value=root.attrs[extra.name.removeprefix("@")])
    return replace(extra, axes=ALONG_ROWS) if "/features/" in extra.name else extra


def _columns_of(group: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """The datasets with a value for each feature, and those with one for each barcode."""

    def fitting(holder: Any, names: Mapping[str, str], ids: str) -> dict[str, Any]:
        shape = getattr(hdf5.child(holder, ids), "shape", None)
        nodes = {column: hdf5.child(holder, name) for column, name in names.items()}
        return {
            column: node
            for column, node in nodes.items()
            if getattr(node, "shape", ()) == shape and node.dtype.kind in "SObiuf"
        }

    of_barcodes = fitting(group, {_FILTERED: _FILTERED}, "barcodes")
    features = hdf5.child(group, "features")
    if not hdf5.is_group(features):
        return fitting(group, _GENES, "genes"), of_barcodes
    others = [
        name
        for name in ("genome", *islice(features, limits.LABEL_COLUMNS))
        if name not in ("id", _TAGS, *_FEATURES.values())
    ]
    return fitting(features, _FEATURES | {name: name for name in others}, "id"), of_barcodes


def _matrix_groups(root: Any) -> list[Any]:
    nodes = (hdf5.child(root, name) for name in islice(root, limits.OBJECTS))
    return [node for node in nodes if hdf5.is_group(node) and {"barcodes", "indptr", "shape"} <= set(node)]


def _stored_object(source: Source, group: Any) -> StoredObject:
    name = group.name.lstrip("/")
    sides = hdf5.flat_array(source, hdf5.child(group, "shape"), f"{name}/shape")
    shape = shape_from(sides[:3], name)
    stored = hdf5_parts.compressed_object(source, group, shape, name=name, by_columns=True)
    return replace(stored, labels=partial(_labels, source, name))


def _labels(source: Source, name: str, shape: Shape) -> LabelPair:
    def texts(dataset: Any, what: str, count: int) -> Texts:
        stored = hdf5_parts.read_texts(source, dataset, f"{name}/{what}", count)
        return Texts(map(_unescaped, stored), source.context.budget) if stored.has_any(b"&") else stored

    def labels(holder: Any, ids: str, datasets: dict[str, Any], count: int) -> Labels:
        columns: dict[str, Column] = {}
        found = texts(hdf5.child(holder, ids), ids, count)
        for title, dataset in datasets.items():
            if not hdf5_parts.holds_text(dataset):
                columns[title] = TypedColumn(hdf5.flat_array(source, dataset, title)[:])
            elif (cells := texts(dataset, title, count)).longest or title not in (*_FEATURES, "genome"):
                columns[title] = cells
        return Labels(found, columns)

    with hdf5.opened(source) as root:
        group = root[name]
        of_features, of_barcodes = _columns_of(group)
        features = hdf5.child(group, "features")
        holder, ids = (features, "id") if hdf5.is_group(features) else (group, "genes")
        return labels(holder, ids, of_features, shape[0]), labels(group, "barcodes", of_barcodes, shape[1])


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    (output,) = outputs
    plan = output.plan
    row_labels, barcodes = labels_or_numbers(output.matrix)
    features = as_features(row_labels)
    with sink.seekable() as file:
        with h5py.File(file, "w") as root:
            root.attrs["filetype"] = "matrix"
            root.attrs["version"] = 2
            group = root.create_group("matrix")
            group.create_dataset("shape", data=np.array(plan.shape, index_dtype(*plan.shape)), track_times=False)
            _write_texts(group, "barcodes", barcodes.ids)
            table = group.create_group("features")
            columns = {"genome": Texts(repeat("", len(features)))} | features.columns
            columns = {
                title: column for title, column in columns.items() if title not in ("id", _TAGS) and "/" not in title
            }
            _write_texts(table, _TAGS, [title for title in columns if title not in _FEATURES])
            _write_texts(table, "id", features.ids)
            for title, column in columns.items():
                _write_column(table, _FEATURES.get(title, title), column)
            if _FILTERED in barcodes.columns:
                _write_column(group, _FILTERED, barcodes.columns[_FILTERED])
            own = [extra for extra in writing.extras if not extra.name.startswith("uns/")]
            hdf5_extras.copy_into(root, own)
            for extra in (extra for extra in writing.extras if extra not in own):
                root.attrs.setdefault(extra.name.removeprefix("uns/"), extra.value)
            starts = hdf5_parts.reserve_compressed(group, plan)
        hdf5_writing.fill(file, plan, starts)


def _write_column(group: Any, name: str, column: Column) -> None:
    if isinstance(column, TypedColumn) and column.gaps is None and not isinstance(column.values, Texts):
        group.create_dataset(name, data=column.values, track_times=False)
    else:
        _write_texts(group, name, column)


def _unescaped(text: str) -> str:
    return re.sub(r"&#([0-9]{1,6});", lambda match: chr(int(match[1])), text)


def _write_texts(group: Any, name: str, texts: Iterable[str]) -> None:
    """In ASCII with XML's escapes, as Cell Ranger writes them and scanpy expects."""
    texts = Texts(text.replace("&#", "&#38;#").encode("ascii", "xmlcharrefreplace").decode() for text in texts)
    hdf5_parts.write_texts(group, name, texts, f"S{max(texts.longest, 1)}")


CODEC = Codec(recognise=recognise, objects=objects, write=write)
