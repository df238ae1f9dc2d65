"""What the user adds to a file's matrix in any codec: a symmetry that the file does not mark, and labels."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from spio_cli.codecs.contents import Contents
from spio_cli.codecs.objects import EITHER_TRIANGLE, StoredObject
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.text.label_tables import read_label_table
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, Place, RequestError, UsageError, naming
from spio_cli.files.sources import open_source
from spio_cli.layouts.shared.scanning import Entries, Reading, Scan
from spio_cli.matrix.band import Shape
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import LabelPair

_NOUNS = ("rows", "columns")


def amended(contents: Contents, options: ReadOptions, beside: dict[int, str]) -> Contents:
    given = {axis: path for axis, path in enumerate((options.row_labels, options.col_labels)) if path}
    picked = contents.pick(options.object)
    changed = picked
    if options.input_symmetry:
        changed = _with_symmetry(changed, options.input_symmetry)
    if given or beside:
        changed = replace(changed, labels=partial(_labels, picked, given, beside, contents.source.context))
    changed = replace(changed, original=None)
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


def _labels(
    stored: StoredObject, given: dict[int, str], beside: dict[int, str], context: Context, shape: Shape
) -> LabelPair:
    labels = list(stored.labels(shape))
    for axis, path in beside.items():
        if labels[axis] is None:
            hint = "it is taken for the labels of the matrix beside it; rename or remove it if it is not"
            labels[axis] = _from_file(path, shape[axis], _NOUNS[axis], context, hint)
    for axis, path in given.items():
        hint = "give one label a line and no header, for the input's own rows or columns"
        new = _from_file(path, shape[axis], _NOUNS[axis], context, hint)
        _refuse_shuffled(labels[axis], new, path, axis)
        labels[axis] = new
    return labels[0], labels[1]


def _from_file(path: str, count: int, noun: str, context: Context, hint: str) -> Labels:
    with naming(path), open_source(path, context) as source:
        labels = read_label_table(source, count, "the file of labels")
        if len(labels) > count:  # a line of blanks is a label only if it is needed as one
            labels = labels.taken([at for at, label in enumerate(labels) if not label.isspace()])
        if len(labels) != count:
            raise InputError(f"there are {len(labels):,} labels for {count:,} {noun}", hint=hint)
    return labels


def _refuse_shuffled(own: Labels | None, new: Labels, path: str, axis: int) -> None:
    """The names would move and the entries stay, so that each name would stand for another row."""
    if own is None or not set(own).issuperset(new):
        return
    moved = next((at for at, (old, name) in enumerate(zip(own, new, strict=True)) if name != old), None)
    if moved is not None:
        message = (
            f"these are the input's own names of its {_NOUNS[axis]} in another order, starting with {new[moved][:40]!r}"
        )
        hint = f"to put the {_NOUNS[axis]} in this order, pass --{('rows', 'cols')[axis]} @{path} instead"
        raise RequestError(message, file=path, place=Place(line=moved + 1), hint=hint)
