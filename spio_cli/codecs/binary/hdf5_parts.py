"""What 10x's HDF5 and AnnData share: arrays of text, and a group with `data`, `indices` and `indptr`."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import h5py
import numpy as np

from spio_cli.codecs.binary import hdf5
from spio_cli.codecs.binary.hdf5_writing import reserve
from spio_cli.codecs.objects import StoredObject, stored_layout
from spio_cli.codecs.text.lines.encoding import as_bytes
from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, RequestError
from spio_cli.core.integers import ceil_div
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.layouts.csc import Csc
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.shared.plan import Plan
from spio_cli.layouts.shared.scanning import stretches
from spio_cli.matrix.band import Shape
from spio_cli.matrix.texts import BATCH, Texts, require_label_limits

_BATCH_BYTES = 1 << 20
_DATASETS = {"pointers": "indptr", "indices": "indices", "values": "data"}


def root_passes(source: Source, test: Callable[[Any], bool]) -> bool:
    """For recognising. A damaged file fails, and is left to the codec that takes all other HDF5."""
    with suppress(InputError), hdf5.opened(source) as root:
        return "binsparse" not in root.attrs and test(root)
    return False


def compressed_object(source: Source, group: Any, shape: Shape, *, name: str, by_columns: bool) -> StoredObject:
    arrays = {
        array: hdf5.flat_array(source, hdf5.child(group, dataset), f"{name}/{dataset}")
        for array, dataset in _DATASETS.items()
    }
    layout_class = Csc if by_columns else Csr
    return stored_layout(layout_class(shape=shape, **arrays), name=name)


def holds_text(node: Any) -> bool:
    return isinstance(node, h5py.Dataset) and h5py.check_string_dtype(node.dtype) is not None


def read_texts(source: Source, dataset: Any, what: str, count: int | None = None, field: str = "") -> Texts:
    """Strings of any kind, or whole numbers, which older files have for labels. `field` is one of a record's."""
    if not isinstance(dataset, h5py.Dataset) or dataset.shape is None or len(dataset.shape) != 1:
        raise InputError(f"the labels {what} are missing, or are no list", rule=Rule.INVALID_HEADER)
    if count is not None and len(dataset) != count:
        message = f"{what} has {len(dataset):,} labels, where the matrix needs {count:,}"
        raise InputError(message, rule=Rule.COUNT_MISMATCH, hint="write the file again")
    hdf5.require_stored(source, dataset, what)
    dtype = dataset.dtype[field] if field else dataset.dtype
    if dtype.kind not in "iu" and not h5py.check_string_dtype(dtype):
        raise InputError(f"the labels {what} are no text", rule=Rule.INVALID_HEADER)
    require_label_limits(count=len(dataset), longest=dtype.itemsize)
    if dataset.chunks and dataset.id.get_num_chunks() < ceil_div(len(dataset), dataset.chunks[0]):
        raise InputError(f"the labels {what} were never written", rule=Rule.TRUNCATED, hint="write the file again")
    texts = Texts(budget=source.context.budget)
    stored = dataset.fields(field) if field else dataset
    # A packed chunk is unpacked whole for each read.
    step = max(min(BATCH, _BATCH_BYTES // dtype.itemsize), *dataset.chunks or (1,))
    if (size := min(step, len(dataset)) * dataset.dtype.itemsize) > limits.LINE_BYTES:
        source.context.budget.require(size, f"unpacking {what}")
    for start, stop in stretches(len(dataset), step):
        items = stored[start:stop]
        for first, last in stretches(len(items), BATCH):
            texts.extend(_decoded(items[first:last]))
    return texts


def _decoded(items: Array) -> list[str]:
    if items.dtype.kind in "iu":
        return list(map(str, items.tolist()))
    raw = items.tolist()
    try:
        texts = b"\0".join(raw).decode().split("\0")  # far quicker than one by one
    except UnicodeDecodeError as error:
        raise InputError("a label is not UTF-8", rule=Rule.INVALID_ENTRY, hint="save the labels in UTF-8") from error
    return texts if len(texts) == len(raw) else list(map(bytes.decode, raw))


def write_texts(group: Any, name: str, texts: Texts, dtype: Any) -> Any:
    if texts.has_any(b"\0"):
        raise RequestError("HDF5 cannot hold a label with a NUL character", hint="give others with --row-labels")
    dataset = group.create_dataset(name, (len(texts),), dtype, track_times=False)
    done = 0
    for batch in texts.batches():
        dataset[done : done + len(batch)] = np.array(list(map(as_bytes, batch)), dtype)
        done += len(batch)
    return dataset


def reserve_compressed(group: Any, plan: Plan) -> dict[str, int]:
    return {name: reserve(group, _DATASETS[name], spec.dtype, (spec.size,)) for name, spec in plan.arrays.items()}
