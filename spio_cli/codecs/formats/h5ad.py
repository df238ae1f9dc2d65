"""AnnData in HDF5."""

import posixpath
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any

import h5py
import numpy as np

from spio_cli.codecs.anndata.reader import read_anndata
from spio_cli.codecs.anndata.trees import marks
from spio_cli.codecs.anndata.writer import can_follow, write_anndata
from spio_cli.codecs.beside import Extra
from spio_cli.codecs.binary import hdf5, hdf5_extras, hdf5_parts, hdf5_writing
from spio_cli.codecs.contract import Codec, Output, Writing
from spio_cli.codecs.objects import StoredObject
from spio_cli.core.arrays import Array, DType
from spio_cli.core.findings import Findings
from spio_cli.files.sinks import Sink
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.plan import Plan
from spio_cli.matrix.texts import Texts

_MOST_LINKS = 8


class _Hdf5Tree:
    def __init__(self, source: Source) -> None:
        self.source = source

    def opened(self) -> AbstractContextManager[Any]:
        return hdf5.opened(self.source)

    def child(self, group: Any, name: str, links_left: int = _MOST_LINKS) -> Any:
        """A soft link is followed a step at a time, so that it cannot lead to another file."""
        if not hdf5.is_group(group) or not name:
            return None
        link = group.get(name, getlink=True)
        if not (isinstance(link, h5py.SoftLink) and links_left):
            return hdf5.child(group, name)
        node = group.file
        for step in filter(None, posixpath.normpath(posixpath.join(group.name, link.path)).split("/")):
            node = self.child(node, step, links_left - 1)
        return node

    def names(self, group: Any) -> list[str]:
        return list(group)

    def is_group(self, node: Any) -> bool:
        return hdf5.is_group(node)

    def is_text(self, node: Any) -> bool:
        return hdf5_parts.holds_text(node)

    def word(self, node: Any, attribute: str) -> str | None:
        return hdf5.text_attribute(node, attribute)

    def texts(self, node: Any, what: str, count: int | None = None, field: str = "") -> Texts:
        return hdf5_parts.read_texts(self.source, node, what, count, field)

    def flat(self, node: Any, what: str) -> Any:
        return hdf5.flat_array(self.source, node, what)

    def block(self, node: Any, where: Any) -> Array | None:
        if node.shape is None:
            return None
        hdf5.require_stored(self.source, node, node.name)
        if self.is_text(node):
            return np.asarray(node.asstr(errors="replace")[where], object)
        data = np.asarray(node[where])
        if not data.dtype.names:
            return data
        fields = {name: _decoded(data[name]) for name in data.dtype.names}
        records = np.empty(
            data.shape, [(name, field.dtype, field.shape[data.ndim :]) for name, field in fields.items()]
        )
        for name, field in fields.items():
            records[name] = field
        return records

    def stands_alone(self, node: Any) -> bool:
        return hdf5_extras.can_be_copied(node)


class _NewHdf5Tree:
    """h5py only lays the matrices out. Their arrays go straight to their places, once it has closed the file."""

    def __init__(self, root: Any) -> None:
        self._root = root
        self.placed: list[tuple[Plan, dict[str, int]]] = []

    def group(self, path: str, attributes: Mapping[str, Any]) -> None:
        _set(self._root.create_group(path) if path else self._root, attributes)

    def array(self, path: str, attributes: Mapping[str, Any], shape: tuple[int, ...] | None, dtype: DType) -> Any:
        if shape is None or attributes.get("encoding-type") == "null":
            _set(self._root.create_dataset(path, data=h5py.Empty("f")), attributes)
            return {}
        dataset = self._root.create_dataset(path, shape, _storable(dtype), track_times=False)
        _set(dataset, attributes)
        return _Assigned(dataset)

    def texts(self, path: str, texts: Texts) -> None:
        _set(hdf5_parts.write_texts(self._root, path, texts, h5py.string_dtype()), marks("string-array"))

    def place(self, plan: Plan, paths: Mapping[str, str], attributes: Mapping[str, Any]) -> None:
        starts = {}
        for name, path in paths.items():
            spec = plan.arrays[name]
            starts[name] = hdf5_writing.reserve(
                self._root, path, spec.dtype, plan.shape if plan.layout == "dense" else (spec.size,)
            )
            _set(self._root[path], attributes)
        self.placed.append((plan, starts))

    def copy_natively(self, node: Any, path: str) -> bool:
        if isinstance(node, h5py.HLObject):
            self._root.copy(node, path)
        return isinstance(node, h5py.HLObject)


class _Assigned:
    """HDF5 has no type for NumPy's own strings."""

    def __init__(self, dataset: Any) -> None:
        self._dataset = dataset

    def __setitem__(self, where: Any, block: Array) -> None:
        if block.size:
            self._dataset[where] = block.astype(self._dataset.dtype)


def _storable(dtype: DType) -> DType:
    if dtype.names:
        return np.dtype([(name, _storable(dtype[name])) for name in dtype.names])
    return h5py.string_dtype() if dtype.kind in "OUT" else dtype


def _decoded(field: Array) -> Array:
    if field.dtype.kind not in "SO":
        return field
    texts = [text.decode(errors="replace") if isinstance(text, bytes) else text for text in field.ravel().tolist()]
    return np.array(texts, str).reshape(field.shape)


def _set(node: Any, attributes: Mapping[str, Any]) -> None:
    for name, value in attributes.items():
        is_text = isinstance(value, list) and value and isinstance(value[0], str)
        node.attrs[name] = np.array(value, h5py.string_dtype()) if is_text else value


def recognise(source: Source) -> bool:
    return hdf5_parts.root_passes(source, lambda root: "obs" in root and "var" in root)


def objects(source: Source, findings: Findings) -> list[StoredObject | Extra]:
    return read_anndata(_Hdf5Tree(source))


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    with sink.seekable() as file:
        with h5py.File(file, "w") as root:
            new = _NewHdf5Tree(root)
            write_anndata(new, outputs, writing)
        for plan, starts in new.placed:
            hdf5_writing.fill(file, plan, starts)


CODEC = Codec(recognise=recognise, objects=objects, write=write, can_follow=can_follow)
