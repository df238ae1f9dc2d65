"""What the user adds to a file's matrix in any codec: a symmetry that the file does not mark, and labels."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from spio_cli.codecs.contents import Contents
from spio_cli.codecs.objects import EITHER_TRIANGLE, StoredObject
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.text.label_text import read_labels
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, UsageError, naming
from spio_cli.files.sources import open_source
from spio_cli.layouts.shared.scanning import Entries, Reading, Scan
from spio_cli.matrix.band import Shape
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import LabelPair


def amended(contents: Contents, options: ReadOptions) -> Contents:
    picked = contents.pick(options.object)
    changed = picked
    if options.input_symmetry:
        changed = _with_symmetry(changed, options.input_symmetry)
    if options.row_labels or options.col_labels:
        changed = replace(changed, labels=partial(_labels, picked, options, contents.source.context))
    return contents._replace(objects=[changed if stored is picked else stored for stored in contents.objects])


def _with_symmetry(stored: StoredObject, symmetry: str) -> StoredObject:
    header = stored.header
    if symmetry == "hermitian" and header.dtype.kind != "c":
        symmetry = "symmetric"
    if header.symmetry == symmetry:
        return stored
    if symmetry == "general":
        return stored.with_header(symmetry=symmetry)
    if header.symmetry != "general":
        raise UsageError(f"the file says that the matrix is {header.symmetry}", hint="leave out --input-symmetry")
    if symmetry == "skew" and header.dtype.kind == "b":
        raise UsageError("a pattern cannot be skew-symmetric")
    if header.shape is None:
        stored = replace(stored, scan=partial(_square_scan, stored.scan))
    else:
        _require_square(header.shape)
    return stored.with_header(symmetry=symmetry, triangle=EITHER_TRIANGLE)


def _square_scan(scan: Scan, reading: Reading) -> Iterator[Entries]:
    """The mirrors of the entries so far need room before the last line has shown the shape."""
    shape = (0, 0)
    for part in scan(reading):
        assert part.extent
        shape = part.extent.shape
        yield part._replace(extent=part.extent._replace(shape=(max(shape), max(shape))))
    _require_square(shape)


def _require_square(shape: Shape) -> None:
    if shape[0] != shape[1]:
        message = f"the matrix is {shape[0]:,} × {shape[1]:,}, and only a square one has a symmetry"
        raise UsageError(message, hint="leave out --input-symmetry")


def _labels(stored: StoredObject, options: ReadOptions, context: Context, shape: Shape) -> LabelPair:
    row_labels, col_labels = stored.labels(shape)
    if options.row_labels:
        row_labels = _from_file(options.row_labels, shape[0], "rows", context)
    if options.col_labels:
        col_labels = _from_file(options.col_labels, shape[1], "columns", context)
    return row_labels, col_labels


def _from_file(path: str, count: int, axis: str, context: Context) -> Labels:
    with naming(path), open_source(path, context) as source:
        labels = read_labels(source, count, "the file of labels")
        if len(labels) != count:
            hint = "give one label a line and no header, for the input's own rows or columns"
            raise InputError(f"there are {len(labels):,} labels for {count:,} {axis}", hint=hint)
    return labels
