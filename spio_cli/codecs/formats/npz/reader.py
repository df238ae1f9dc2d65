"""Read an npz that `scipy.sparse.save_npz` or spio wrote, or any other that holds matrices."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from spio_cli.codecs.beside import FORM, Extra
from spio_cli.codecs.binary import layout_description
from spio_cli.codecs.binary.named_arrays import Arrays
from spio_cli.codecs.formats.npz.members import Members
from spio_cli.codecs.formats.npz.npy import Npy
from spio_cli.codecs.formats.npz.others import other_objects
from spio_cli.codecs.objects import Header, StoredObject, stored_layout
from spio_cli.core.errors import InputError
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.files.zip_archive import Zip
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.layouts.shared.scanning import Entries, Reading, in_array, stretches, through
from spio_cli.layouts.shared.validation import require_size
from spio_cli.matrix.band import Triplets, index_dtype
from spio_cli.matrix.values import is_not_fill

VERSION_KEY = "spio_version"


def recognise(source: Source) -> bool:
    """One whose directory is damaged is left for the plain ZIP reader to refuse."""
    with suppress(InputError):
        names = Zip(source).members.keys()
        is_numpys = bool(names) and all(name.endswith(".npy") and "/" not in name for name in names)
        return is_numpys or not names.isdisjoint(["format.npy", f"{VERSION_KEY}.npy"])
    return False


def arrays(source: Source) -> Arrays:
    return Members(source).arrays()


def objects(source: Source, findings: Findings, *, input_base: int | None) -> list[StoredObject | Extra]:
    members = Members(source)

    def checked_scan(stored_object: StoredObject, reading: Reading) -> Iterator[Entries]:
        for member in members.opened.values():
            member.check()
        return stored_object.scan(reading)

    found = _unchecked_objects(members, input_base)
    sparse = [each.header for each in found if isinstance(each, StoredObject) and each.header.layout != "dense"]
    if input_base is not None and any(header.base != input_base for header in sparse):
        findings.note("option_unused", "--input-base does not apply to an npz file that has its own, and is ignored")
    checked = [each if isinstance(each, Extra) else replace(each, scan=partial(checked_scan, each)) for each in found]
    return [*checked, *members.unread()]


def _unchecked_objects(members: Members, base: int | None) -> list[StoredObject | Extra]:
    if VERSION_KEY in members:
        return [_own_object(members)]
    if "format" in members and "fill_value" not in members:
        return [_scipy_object(members)]
    return [*other_objects(members, base), Extra("arrays under other names than SciPy's", FORM)]


def _own_object(members: Members) -> StoredObject:
    layout_description.require_version(members[VERSION_KEY].small())
    description = {name: members[name].small() for name in ("layout", "shape", "nnz")}
    spec = LAYOUTS.get(str(description["layout"]))
    field_names = spec.layout_class.__dataclass_fields__ if spec else ()
    arrays = {}
    for name in field_names:
        if name in members and name not in description:
            if members[name].shape:
                arrays[name] = members[name].flat()
            else:
                description[name] = members[name].small()
    return layout_description.described_object(description, arrays)


def _scipy_object(members: Members) -> StoredObject:
    layout = members["format"].small()
    shape, is_vector = layout_description.shape_of(members["shape"].small())
    if layout not in ("csr", "csc", "bsr", "coo", "dia"):
        raise InputError(f"SciPy's format {layout!r:.20} is unknown", rule=Rule.INVALID_HEADER)
    data = members["data"]
    if layout == "dia":
        return _diagonals(shape, members["offsets"].flat(), data)
    fields: dict[str, Any] = {"values": data.flat(3 if layout == "bsr" else 1)}
    if layout == "coo":
        fields["rows"], fields["cols"] = _coordinates(members, is_vector)
    else:
        fields |= {"pointers": members["indptr"].flat(), "indices": members["indices"].flat()}
    if layout == "bsr":
        fields |= {"block_rows": data.shape[1], "block_cols": data.shape[2]}
    # SciPy stores a 1-D array as one row, which is the same as one compressed column.
    if is_vector and layout == "csr":
        layout = "csc"
    return stored_layout(LAYOUTS[layout].layout_class(shape=shape, **fields), is_vector=is_vector)


def _coordinates(members: Members, is_vector: bool) -> tuple[Any, Any]:
    if "coords" in members:
        return members["coords"].coordinates(is_vector)
    rows = members["row"].flat()
    cols = members["col"].flat()
    return (cols, rows) if is_vector else (rows, cols)


def _diagonals(shape: tuple[int, int], offsets: Any, data: Npy) -> StoredObject:
    values = data.flat(2)
    require_size("offsets", offsets, data.shape[0])
    if offsets.dtype.kind not in "iu":
        raise InputError(f"offsets holds {offsets.dtype}, not integers", rule=Rule.INVALID_HEADER)
    header = Header("dia", shape, values.dtype, len(values), index_type=offsets.dtype.name)
    return StoredObject(header, partial(_scan_diagonals, shape, offsets, values, data.shape[1]))


def _scan_diagonals(
    shape: tuple[int, int], offsets: Any, data: Any, length: int, reading: Reading
) -> Iterator[Entries]:
    """SciPy goes along a diagonal by column, and lets slots outside the matrix hold anything."""
    offsets = offsets[:].astype(np.int64)
    index = index_dtype(*shape)
    for start, stop in stretches(len(data), reading.limit):
        values = data[start:stop]
        kept = np.flatnonzero(is_not_fill(values))
        diagonals, cols = np.divmod(kept + start, length)
        rows = cols - offsets[diagonals]
        inside = (rows >= 0) & (rows < shape[0]) & (cols < shape[1])
        entries = Triplets(rows.astype(index), cols.astype(index), values[kept]).select(inside)
        yield Entries(entries, through(kept[inside], in_array("data", start)))
