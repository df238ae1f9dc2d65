"""Cell Ranger's HDF5: genes × cells in compressed columns. Version 3 has one group, and version 2 one a genome."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import islice, repeat
from typing import Any

import h5py
import numpy as np

from spio_cli.codecs.beside import ALONG_COLS, ALONG_ROWS, FORM, Extra
from spio_cli.codecs.binary import hdf5, hdf5_extras, hdf5_parts, hdf5_writing
from spio_cli.codecs.contract import Codec, Output, Writing
from spio_cli.codecs.features import as_features, labels_or_numbers
from spio_cli.codecs.objects import StoredObject
from spio_cli.core import limits
from spio_cli.core.findings import Findings
from spio_cli.files.sinks import Sink
from spio_cli.files.sources import Source
from spio_cli.matrix.band import Shape, index_dtype
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import LabelPair
from spio_cli.matrix.texts import Texts

# The dataset of each column of the labels.
_FEATURES = {"name": "name", "type": "feature_type", "genome": "genome"}
_GENES = {"name": "gene_names"}
_INTERPRETED = (
    *("data", "indices", "indptr", "shape", "barcodes", "genes", *_GENES.values()),
    *(f"features/{name}" for name in ("id", "_all_tag_keys", *_FEATURES.values())),
)


def recognise(source: Source) -> bool:
    return hdf5_parts.root_passes(source, lambda root: bool(_matrix_groups(root)))


def objects(source: Source, findings: Findings) -> list[StoredObject | Extra]:
    with hdf5.opened(source) as root:
        groups = _matrix_groups(root)
        accounted: dict[str, tuple[str, ...]] = {"/": ("filetype", "version")}
        for group in groups:
            accounted |= {f"{group.name}/{path}": () for path in _INTERPRETED}
        extras = list(map(_along_its_axis, hdf5_extras.named_only(hdf5_extras.unaccounted(source, root, accounted))))
        if "matrix/features" not in root:
            extras.append(Extra("the groups of Cell Ranger 2", FORM))
        return [*(_stored_object(source, group) for group in groups), *extras]


def _along_its_axis(extra: Extra) -> Extra:
    if extra.kind == "dataset" and "/features/" in extra.name:
        return replace(extra, axes=ALONG_ROWS)
    return replace(extra, axes=ALONG_COLS) if extra.name.endswith("/filtered_barcodes") else extra


def _matrix_groups(root: Any) -> list[Any]:
    nodes = (hdf5.child(root, name) for name in islice(root, limits.OBJECTS))
    return [node for node in nodes if hdf5.is_group(node) and {"barcodes", "indptr", "shape"} <= set(node)]


def _stored_object(source: Source, group: Any) -> StoredObject:
    name = group.name.lstrip("/")
    sides = hdf5.flat_array(source, hdf5.child(group, "shape"), f"{name}/shape")
    shape = hdf5_parts.shape_from(sides[:3], name)
    stored = hdf5_parts.compressed_object(source, group, shape, name=name, by_columns=True)
    return replace(stored, labels=partial(_labels, source, name))


def _labels(source: Source, name: str, shape: Shape) -> LabelPair:
    def texts(group: Any, dataset: str, count: int) -> Texts:
        return hdf5_parts.read_texts(source, hdf5.child(group, dataset), f"{group.name}/{dataset}", count)

    rows, cols = shape
    with hdf5.opened(source) as root:
        group = root[name]
        features = hdf5.child(group, "features")
        if hdf5.is_group(features):
            ids = texts(features, "id", rows)
            datasets = _FEATURES
        else:
            features = group
            ids = texts(group, "genes", rows)
            datasets = _GENES
        columns = {
            column: texts(features, dataset, rows)
            for column, dataset in datasets.items()
            if dataset in features and getattr(hdf5.child(features, dataset), "shape", None) != ()
        }
        filled = {column: cells for column, cells in columns.items() if any(cells)}
        return Labels(ids, filled), Labels(texts(group, "barcodes", cols))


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
            _write_texts(table, "_all_tag_keys", ["genome"])
            _write_texts(table, "id", features.ids)
            for column, dataset in _FEATURES.items():
                _write_texts(table, dataset, features.columns.get(column, repeat("", len(features))))
            starts = hdf5_parts.reserve_compressed(group, plan)
        hdf5_writing.fill(file, plan, starts)


def _write_texts(group: Any, name: str, texts: Iterable[str]) -> None:
    texts = Texts.of(texts)
    hdf5_parts.write_texts(group, name, texts, f"S{max(texts.longest, 1)}")


CODEC = Codec(recognise=recognise, objects=objects, write=write)
