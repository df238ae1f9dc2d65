"""The npz files that are not SciPy's: Binsparse's, pydata/sparse's, and arrays that someone gave to `np.savez`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.binary import named_arrays
from spio_cli.codecs.binary.binsparse_description import Description
from spio_cli.codecs.binary.computed_arrays import constant, section
from spio_cli.codecs.binary.layout_description import shape_of
from spio_cli.codecs.formats.npz.members import Members
from spio_cli.codecs.objects import StoredObject, stored_layout
from spio_cli.core import limits
from spio_cli.core.errors import InputError
from spio_cli.core.rules import Rule
from spio_cli.layouts.coo import Coo
from spio_cli.layouts.csc import Csc
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.dense import Dense
from spio_cli.layouts.shared.scanning import Entries, Reading, Scan, stretches
from spio_cli.matrix.band import Shape

_INDEX_NAMES = (("indptr", "indices"), ("row", "col"), ("rows", "cols"), ("coords",))


def other_objects(members: Members, base: int | None) -> list[StoredObject | Extra]:
    if "binsparse" in members:
        text = str(members["binsparse"].small(limits.LINE_BYTES))
        group = Description(text, "/", lambda name: members[name].flat() if name in members else None)
        return [group.stored_object(), *group.foreign_keys()]
    names = members.names()
    found: list[StoredObject | Extra] = []
    for prefix in [name.removesuffix("data") for name in names if name.endswith("data")]:
        indices = next((own for own in _INDEX_NAMES if all(prefix + name in members for name in own)), None)
        if indices:
            found.append(replace(_SparseArrays(members, prefix, base).stored(indices), name=prefix.strip("_.") or None))
    if found:
        return found
    if any(name.endswith(("indptr", "indices")) for name in names):
        raise named_arrays.refusal("this holds a sparse matrix, but not under SciPy's names", members.arrays())
    return [_dense(members, name) if _is_dense(members, name) else Extra(name, "array") for name in names]


def _is_dense(members: Members, name: str) -> bool:
    return len(members[name].shape) in (1, 2) and members[name].dtype.kind not in "SU"


def _dense(members: Members, name: str) -> StoredObject:
    sides = members[name].shape
    values = members[name].flat(len(sides))
    if values.dtype.kind == "b":
        values = section(values, 0, len(values), np.int8)
    shape, is_vector = shape_of(list(sides))
    return stored_layout(Dense(shape=shape, values=values), name=name, is_vector=is_vector)


def _scan_with_hint(scan: Scan, coo: Coo, reading: Reading) -> Iterator[Entries]:
    try:
        yield from scan(reading)
    except InputError as error:
        pieces = (
            (indices[start:stop], side)
            for indices, side in zip((coo.rows, coo.cols), coo.shape, strict=True)
            for start, stop in stretches(len(indices), reading.limit)
        )
        if error.rule is Rule.INVALID_INDEX and all(1 <= part.min() <= part.max() <= side for part, side in pieces):
            error.hint = "no index is 0; --input-base 1 counts them from 1"
        raise


class _SparseArrays:
    """The arrays whose names start with one prefix."""

    def __init__(self, members: Members, prefix: str, base: int | None) -> None:
        self._base = base
        self._members = members
        self._prefix = prefix

    def stored(self, index_names: tuple[str, ...]) -> StoredObject:
        if fill := self._small("fill_value"):
            message = f"the fill value is {fill} and not 0, so this is no ordinary sparse matrix"
            raise InputError(message, rule=Rule.INVALID_HEADER, hint="subtract it, or save todense() with np.save")
        sides = self._small("shape")
        if isinstance(sides, list) and len(sides) > 2:
            message = f"this is a tensor of {len(sides)} dimensions, where a matrix has 2"
            raise InputError(message, rule=Rule.INVALID_HEADER, hint="reshape it, or save one slice")
        if sides is None:
            raise self._undecided("the shape is not saved")
        shape, is_vector = shape_of(sides)
        values = self._flat("data")
        if index_names == ("coords",):
            rows, cols = self._members[self._prefix + "coords"].coordinates(is_vector)
        elif "indptr" not in index_names:
            rows, cols = map(self._flat, index_names)
        elif is_vector:  # pydata/sparse compresses no axis of a vector
            rows = cols = self._flat("indices")
        else:
            return self._compressed(shape, values)
        base = self._base or 0
        if is_vector:
            cols = constant(base, rows.dtype, len(rows))
        coo = Coo(shape=shape, base=base, rows=rows, cols=cols, values=values)
        stored = stored_layout(coo, is_vector=is_vector)
        return stored if base else replace(stored, scan=partial(_scan_with_hint, stored.scan, coo))

    def _compressed(self, shape: Shape, values: Any) -> StoredObject:
        pointers = self._flat("indptr")
        indices = self._flat("indices")
        if not len(pointers):
            message = "indptr is empty, but must have one element more than the matrix has rows"
            raise InputError(message, rule=Rule.COUNT_MISMATCH, hint="save the matrix with scipy.sparse.save_npz")
        compressed = len(pointers) - 1
        axes = self._small("compressed_axes")
        by_columns = axes == [1] if axes else compressed != shape[0]
        if not axes and shape[0] == shape[1]:
            raise self._undecided("nothing says whether this square matrix is CSR or CSC")
        layout_class = Csc if by_columns else Csr
        base = int(pointers[:1][0] == 1) if self._base is None else self._base
        return stored_layout(layout_class(shape=shape, base=base, pointers=pointers, indices=indices, values=values))

    def _undecided(self, cause: str) -> InputError:
        return named_arrays.refusal(cause, self._members.arrays())

    def _flat(self, name: str) -> Any:
        return self._members[self._prefix + name].flat()

    def _small(self, name: str) -> Any:
        return self._members[self._prefix + name].small() if self._prefix + name in self._members else None
