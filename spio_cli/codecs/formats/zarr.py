"""AnnData in a local zarr folder, through the zarr package. Versions 2 and 3 are read, and 2 is written."""

import math
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from spio_cli.codecs.anndata.reader import read_anndata
from spio_cli.codecs.anndata.trees import KIND, marks
from spio_cli.codecs.anndata.writer import can_follow, write_anndata
from spio_cli.codecs.beside import FORM, Extra
from spio_cli.codecs.binary.computed_arrays import computed_array
from spio_cli.codecs.contract import Codec, Output, Writing
from spio_cli.codecs.objects import StoredObject
from spio_cli.core import limits
from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import InputError, missing_extra
from spio_cli.core.findings import Findings
from spio_cli.core.integers import ceil_div
from spio_cli.core.rules import Rule
from spio_cli.files.folders import FolderFormat, FolderSink
from spio_cli.files.input_folders import InputFolder, file_name
from spio_cli.files.library_errors import library_errors
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.plan import Plan
from spio_cli.layouts.shared.scanning import stretches
from spio_cli.matrix.texts import BATCH, Texts, require_label_limits

_DESCRIPTIONS = (".zgroup", ".zarray", "zarr.json")
_CHUNK_BYTES = 1 << 22


def _zarr() -> Any:
    try:
        import zarr
    except ImportError as error:
        raise missing_extra("a zarr folder", "zarr") from error
    return zarr


class _ZarrTree:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._zarr = _zarr()
        store = self._zarr.storage.LocalStore(InputFolder.around(source.name).path_of("."), read_only=True)
        with library_errors("the zarr folder"):
            self.root = self._zarr.open(store, mode="r")
            if self.is_group(self.root):  # a summary of the metadata may be older than the arrays
                self.root = self._zarr.open_group(store, mode="r", use_consolidated=False)

    @contextmanager
    def opened(self) -> Iterator[Any]:
        with library_errors("the zarr folder"):
            yield self.root

    def child(self, group: Any, name: str) -> Any:
        return group.get(name) if self.is_group(group) and name not in ("", ".", "..") else None

    def names(self, group: Any) -> list[str]:
        with warnings.catch_warnings(action="ignore"):  # about files that are no part of the hierarchy
            return sorted(group.keys())

    def is_group(self, node: Any) -> bool:
        return isinstance(node, self._zarr.Group)

    def is_text(self, node: Any) -> bool:
        return isinstance(node, self._zarr.Array) and node.dtype.kind in "OUTS"

    def word(self, node: Any, attribute: str) -> str | None:
        value = node.attrs.get(attribute)
        return value if isinstance(value, str) else None

    def texts(self, node: Any, what: str, count: int | None = None, field: str = "") -> Texts:
        if not isinstance(node, self._zarr.Array) or len(node.shape) != 1:
            raise InputError(f"the labels {what} are missing, or are no list", rule=Rule.INVALID_HEADER)
        if count is not None and node.shape[0] != count:
            message = f"{what} has {node.shape[0]:,} labels, where the matrix needs {count:,}"
            raise InputError(message, rule=Rule.COUNT_MISMATCH, hint="write the folder again")
        require_label_limits(count=node.shape[0])
        texts = Texts(budget=self.source.context.budget)
        for start, stop in stretches(node.shape[0], max(BATCH, *node.chunks)):
            items = self._read(node, slice(start, stop))
            texts.extend(map(str, _as_str(items[field] if field else items).tolist()))
        return texts

    def flat(self, node: Any, what: str) -> Any:
        if not isinstance(node, self._zarr.Array) or len(node.shape) not in (1, 2) or node.dtype.kind not in "biufc":
            raise InputError(f"the array {what} is missing, or holds no numbers", rule=Rule.INVALID_HEADER)
        width = math.prod(node.shape[1:])

        def read(start: int, stop: int) -> Array:
            with self.opened():
                rows = self._read(node, slice(start // width, ceil_div(stop, width)))
            return rows.ravel()[start % width :][: stop - start].astype(dtype, copy=False)

        dtype = np.dtype(node.dtype.name)
        return computed_array(dtype, math.prod(node.shape), read)

    def block(self, node: Any, where: Any) -> Array | None:
        data = self._read(node, where)
        return _as_str(data).astype(object) if self.is_text(node) else data

    def stands_alone(self, node: Any) -> bool:
        return True

    def _read(self, node: Any, where: Any) -> Array:
        """A chunk is unpacked whole for each read."""
        if (size := math.prod(node.chunks) * node.dtype.itemsize) > limits.LINE_BYTES:
            self.source.context.budget.require(size, f"unpacking {node.path}")
        return np.asarray(node[where])


class _NewZarrTree:
    def __init__(self, path: str) -> None:
        self._zarr = _zarr()
        self.root = self._zarr.open_group(self._zarr.storage.LocalStore(path), mode="w", zarr_format=2)

    def group(self, path: str, attributes: Mapping[str, Any]) -> None:
        (self.root.create_group(path) if path else self.root).attrs.update(_as_json(attributes))

    def array(self, path: str, attributes: Mapping[str, Any], shape: tuple[int, ...] | None, dtype: DType) -> Any:
        if shape is None:  # anndata's None
            shape, dtype = (), np.dtype(bool)
        row_bytes = max(math.prod(shape[1:]) * dtype.itemsize, 1)
        chunks = (min(max(_CHUNK_BYTES // row_bytes, 1), shape[0]), *shape[1:]) if shape else ()
        return self.root.create_array(
            path,
            shape=shape,
            chunks=tuple(max(side, 1) for side in chunks),
            dtype=str if dtype.kind in "OUT" else dtype,
            attributes=_as_json(attributes),
        )

    def texts(self, path: str, texts: Texts) -> None:
        array = self.array(path, marks("string-array"), (len(texts),), np.dtype(object))
        for start, stop in stretches(len(texts), array.chunks[0]):
            array[start:stop] = np.array(texts[start:stop], object)

    def place(self, plan: Plan, paths: Mapping[str, str], attributes: Mapping[str, Any]) -> None:
        if plan.layout == "dense":
            array = self.array(paths["values"], attributes, plan.shape, plan.dtype)
            array[:] = plan.collect()["values"].reshape(plan.shape)
            return
        arrays = {
            name: self.array(path, attributes, (plan.arrays[name].size,), plan.arrays[name].dtype)
            for name, path in paths.items()
        }
        for name, start, data in plan.pieces():
            arrays[name][start : start + len(data)] = data

    def copy_natively(self, node: Any, path: str) -> bool:
        return False


def _as_str(data: Array) -> Array:
    return np.char.decode(data, errors="replace") if data.dtype.kind == "S" else data


def _as_json(attributes: Mapping[str, Any]) -> dict[str, Any]:
    plain = {
        name: _as_str(np.asarray(value)).tolist() for name, value in attributes.items() if not isinstance(value, dict)
    }
    return dict(attributes) | plain


def recognise(source: Source) -> bool:
    return file_name(source.name) in _DESCRIPTIONS and source.file_bytes is not None


def objects(source: Source, findings: Findings) -> list[StoredObject | Extra]:
    tree = _ZarrTree(source)
    with tree.opened() as root:
        if tree.word(root, KIND) != "anndata" and (tree.child(root, "obs") is None or tree.child(root, "var") is None):
            raise InputError("this is a zarr store, but no AnnData", hint="save an array with np.save")
    forms = [Extra("zarr 3", FORM)] if root.metadata.zarr_format != 2 else []
    return [*read_anndata(tree), *forms]


def write_folder(folder: FolderSink, outputs: list[Output], writing: Writing) -> None:
    new = _NewZarrTree(folder.path)
    write_anndata(new, outputs, writing)
    _zarr().consolidate_metadata(new.root.store)


def _own_files(path: str) -> Collection[str]:
    """The descriptions of a store, and the folders that have one."""
    folder = InputFolder(path)
    if not any(map(folder.has, _DESCRIPTIONS)):
        return ()
    nodes = [name for name in folder.names() if any(map(InputFolder(folder.path_of(name)).has, _DESCRIPTIONS))]
    return [*_DESCRIPTIONS, ".zattrs", ".zmetadata", *nodes]


CODEC = Codec(
    recognise=recognise,
    objects=objects,
    can_follow=can_follow,
    write_folder=write_folder,
    folder=FolderFormat(".zgroup", _own_files, has_subfolders=True),
)
