"""Write AnnData: the first object as X, with the layers and the raw matrix that came with it."""

from typing import Any

import h5py
import numpy as np

from spio_cli.codecs.binary import hdf5_parts, hdf5_writing
from spio_cli.codecs.binary.placing import in_order
from spio_cli.codecs.contract import Candidate, Output, Writing
from spio_cli.codecs.features import labels_or_numbers
from spio_cli.codecs.formats.h5ad.frames import SCANPY_NAMES
from spio_cli.codecs.formats.h5ad.reader import LAYERS, RAW
from spio_cli.core.errors import UsageError
from spio_cli.files.sinks import Sink
from spio_cli.layouts.shared.plan import Plan
from spio_cli.matrix.labels import Labels

_INDEX = "_index"


def can_follow(main: Candidate, other: Candidate, following: list[Candidate]) -> bool:
    return main.name == "X" and _has_place(other.name)


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    main, *others = outputs
    for other in others:
        _require_fit(other, main)
    plans = [in_order(output.plan, "row") if output.plan.layout == "dense" else output.plan for output in outputs]
    cells, genes = labels_or_numbers(main.matrix)
    with sink.seekable() as file:
        with h5py.File(file, "w") as root:
            _mark(root, "anndata", "0.1.0")
            _write_frame(root, "obs", cells)
            _write_frame(root, "var", _in_scanpy_words(genes))
            _mark(root.create_group("layers"), "dict", "0.1.0")
            offsets = [_lay_out(root, "X", plans[0])]
            for other, plan in zip(others, plans[1:], strict=True):
                if other.name == RAW:
                    _mark(root.create_group("raw"), "raw", "0.1.0")
                    _write_frame(root, "raw/var", _in_scanpy_words(labels_or_numbers(other.matrix)[1]))
                offsets.append(_lay_out(root, str(other.name), plan))
        for plan, starts in zip(plans, offsets, strict=True):
            hdf5_writing.fill(file, plan, starts)


def _has_place(name: str | None) -> bool:
    return name == RAW or (name or "").startswith(LAYERS)


def _require_fit(other: Output, main: Output) -> None:
    """The layers follow only reshaping, so a change such as --transpose sets them apart from X."""
    if not _has_place(other.name):
        raise UsageError("an h5ad file has one main matrix, and the input has several", hint="pick one with --object")
    shared_axes = 1 if other.name == RAW else 2
    has_same_sides = other.plan.shape[:shared_axes] == main.plan.shape[:shared_axes]
    has_same_labels = other.matrix.notes.labels[:shared_axes] == main.matrix.notes.labels[:shared_axes]
    if not (has_same_sides and has_same_labels):
        raise UsageError(f"{other.name} no longer lines up with X", hint="--object X writes X alone")


def _in_scanpy_words(genes: Labels) -> Labels:
    """Genes that have names and still go by their ids get those as a column too, as from scanpy."""
    names = {own: theirs for own, theirs in SCANPY_NAMES.items() if theirs not in genes.columns}
    columns = {names.get(name, name): texts for name, texts in genes.columns.items()}
    if "name" in genes.columns and "gene_ids" not in genes.columns:
        columns = {"gene_ids": genes.ids} | columns
    return Labels(genes.ids, columns)


def _mark(node: Any, kind: str, version: str) -> None:
    node.attrs["encoding-type"] = kind
    node.attrs["encoding-version"] = version


def _write_frame(root: Any, path: str, labels: Labels) -> None:
    group = root.create_group(path)
    _mark(group, "dataframe", "0.2.0")
    group.attrs["_index"] = _INDEX
    # A slash would make a group of the name.
    columns = {name.replace("/", "_"): texts for name, texts in labels.columns.items() if name != _INDEX}
    group.attrs["column-order"] = np.array(list(columns), h5py.string_dtype()) if columns else np.empty(0)
    for name, texts in ({_INDEX: labels.ids} | columns).items():
        _mark(hdf5_parts.write_texts(group, name, texts, h5py.string_dtype()), "string-array", "0.2.0")


def _lay_out(root: Any, path: str, plan: Plan) -> dict[str, int]:
    if plan.layout == "dense":
        start = hdf5_writing.reserve(root, path, plan.arrays["values"].dtype, plan.shape)
        _mark(root[path], "array", "0.2.0")
        return {"values": start}
    group = root.create_group(path)
    _mark(group, f"{plan.layout}_matrix", "0.1.0")
    group.attrs["shape"] = np.array(plan.shape, np.int64)
    return hdf5_parts.reserve_compressed(group, plan)
