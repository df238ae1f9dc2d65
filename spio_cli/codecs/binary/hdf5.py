"""Reading HDF5 through h5py, for every format that lives in it. Nothing outside the file is ever followed."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import h5py
import numpy as np

from spio_cli.codecs.binary.computed_arrays import computed_array
from spio_cli.codecs.binary.hdf5_heaps import USUAL_LENGTH_BYTES, HeapCheckingFile
from spio_cli.core import limits
from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import InputError, missing_extra
from spio_cli.core.integers import ceil_div
from spio_cli.core.rules import Rule
from spio_cli.files.library_errors import library_errors
from spio_cli.files.sources import Source

_DEEPEST = 8
_NODES_PER_OBJECT = 4  # a group and three datasets
_EXPANSION = 1100  # a little more than deflate can reach


@contextmanager
def opened(source: Source) -> Iterator[Any]:
    """The root group. A file is opened for each use, since one left open would outlive its source."""
    stream = HeapCheckingFile(source)
    with library_errors("the HDF5 data"), h5py.File(stream, "r") as file:
        _, length_bytes = file.id.get_create_plist().get_sizes()
        stream.checks_heaps = length_bytes == USUAL_LENGTH_BYTES
        yield file


def child(group: Any, name: str) -> Any:
    """A member of a group, or None if there is none or it is a link to elsewhere."""
    return group[name] if isinstance(group.get(name, getlink=True), h5py.HardLink) else None


def walk(root: Any) -> Iterator[Any]:
    """The root, and each group and dataset below it once, apart from MATLAB's own "#refs#"."""
    waiting = [(root, 0)]
    seen = set()
    while waiting:
        node, depth = waiting.pop()
        if node is None or node.id in seen:
            continue
        seen.add(node.id)
        if len(seen) > _NODES_PER_OBJECT * limits.OBJECTS:
            raise InputError(f"the file has more than {limits.OBJECTS:,} objects", rule=Rule.LIMIT)
        yield node
        if is_group(node) and depth < _DEEPEST:
            names = [name for name in node if not name.startswith("#")]
            waiting += [(child(node, name), depth + 1) for name in reversed(names)]


def is_group(node: Any) -> bool:
    return isinstance(node, h5py.Group)


def text_attribute(node: Any, name: str) -> str | None:
    """A string attribute, of fixed or of variable length."""
    if name not in node.attrs:
        return None
    attribute = node.attrs.get_id(name)
    if attribute.get_type().get_class() != h5py.h5t.STRING or attribute.shape not in ((), (1,)):
        return None
    value = np.ravel(node.attrs[name])[0]
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return text.rstrip("\0")


def flat_array(source: Source, dataset: Any, what: str) -> Any:
    """A dataset of one or two dimensions in C order, read when it is sliced."""
    if not isinstance(dataset, h5py.Dataset) or dataset.shape is None or len(dataset.shape) > 2:
        raise InputError(f"the dataset {what} is missing, or is no array", rule=Rule.INVALID_HEADER)
    dtype = _dtype(dataset.dtype, what)
    path = dataset.name
    size = math.prod(dataset.shape)
    width = dataset.shape[1] if len(dataset.shape) == 2 else 1
    require_stored(source, dataset, what)

    def read(start: int, stop: int) -> Array:
        with opened(source) as file:
            stored = file[path]
            rows = slice(start // width, ceil_div(stop, width))
            data = np.ravel(stored[rows] if stored.shape else stored[()])
        if data.dtype.names:
            parts = data
            data = np.empty(len(parts), dtype)
            data.real = parts["real"]
            data.imag = parts["imag"]
        return data[start % width :][: stop - start]

    return computed_array(dtype, size, read)


def require_stored(source: Source, dataset: Any, what: str) -> None:
    """Check what a dataset claims against the file, before any room is made for it."""
    size = math.prod(dataset.shape)
    if dataset.is_virtual or dataset.external:
        raise InputError(f"the dataset {what} is kept in another file", rule=Rule.INVALID_HEADER)
    _require_filters(dataset, what)
    room = limits.SLACK_BYTES + _EXPANSION * source.size() if dataset.chunks else source.size()
    if max(size, math.prod(dataset.chunks or ())) * dataset.dtype.itemsize > room:
        raise InputError(f"the dataset {what} claims more than the file could hold", rule=Rule.TRUNCATED)
    if size and not dataset.chunks and dataset.id.get_storage_size() < size * dataset.dtype.itemsize:
        raise InputError(f"the dataset {what} was never written", rule=Rule.TRUNCATED)


def _require_filters(dataset: Any, what: str) -> None:
    """h5py brings only deflate and a few others. Importing hdf5plugin adds zstd, Blosc and LZ4."""
    settings = dataset.id.get_create_plist()
    codes = [settings.get_filter(position)[0] for position in range(settings.get_nfilters())]
    if not all(map(h5py.h5z.filter_avail, codes)):
        try:
            import_module("hdf5plugin")
        except ImportError as error:
            raise missing_extra(f"the compression of {what}", "hdf5-filters") from error


def _dtype(stored: DType, what: str) -> DType:
    if stored.names == ("real", "imag") and all(stored[part].kind in "iuf" for part in stored.names):
        return np.dtype(np.complex64 if stored["real"] == np.float32 else np.complex128)
    if stored.kind not in "biufc":
        raise InputError(f"the dataset {what} holds no numbers", rule=Rule.INVALID_HEADER)
    return np.dtype(stored.name)
