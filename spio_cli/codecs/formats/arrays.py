"""A matrix whose arrays lie in an HDF5, NetCDF-4, npz, npy or MAT file, under the names that --input-arrays gives."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from spio_cli.codecs.beside import FORM, Extra
from spio_cli.codecs.binary import named_arrays, saved_shapes
from spio_cli.codecs.binary.computed_arrays import computed_array, constant, section
from spio_cli.codecs.binary.named_arrays import Arrays, NamedArray
from spio_cli.codecs.contract import Codec
from spio_cli.codecs.objects import StoredObject, stored_layout
from spio_cli.codecs.registry import CODECS
from spio_cli.codecs.text.tables.extents import Extents
from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, UsageError
from spio_cli.core.findings import Findings
from spio_cli.core.names import VALUE_TYPES
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.layouts.coo import Coo
from spio_cli.layouts.csc import Csc
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.dense import Dense
from spio_cli.layouts.shared.scanning import stretches
from spio_cli.layouts.shared.validation import require_shape, require_size
from spio_cli.matrix.band import Shape

_CONTAINERS = ("mat", "binsparse", "npz", "npy")  # MAT 7.3 is HDF5 too
_FORMS = (
    "csr:POINTERS,INDICES,VALUES, csc:… or coo:ROWS,COLS,VALUES, or coo:NAME for a 2 × E array; VALUES may be left out"
)
_AT_ONCE = 1 << 20


def objects(
    source: Source,
    findings: Findings,
    *,
    input_arrays: str | None,
    input_base: int | None,
    input_shape: Shape | str | None,
) -> list[StoredObject | Extra]:
    arrays = _arrays_in(source, findings)
    if not input_arrays:
        raise named_arrays.refusal("nothing says which arrays make the matrix", arrays)
    kind, _, listed = input_arrays.partition(":")
    names = [name.strip().strip("/") for name in listed.split(",")]
    if kind not in ("csr", "csc", "coo") or not listed or not (1 if kind == "coo" else 2) <= len(names) <= 3:
        raise UsageError(f"--input-arrays cannot be {input_arrays!r}", hint=f"give {_FORMS}")
    if len(arrays) == 1 and len(names) == 1:  # that of an npy file has no name
        names = list(arrays)
    for name in set(names).difference(arrays):
        raise UsageError(named_arrays.refusal(f"there is no array {name!r}", arrays).message)
    is_paired = kind == "coo" and not arrays[names[0]].is_flat
    flat = (
        [*_pair(arrays[names[0]]), *(_flat(arrays, name) for name in names[1:])]
        if is_paired
        else [_flat(arrays, name) for name in names]
    )
    if len(flat) not in (2, 3):
        raise UsageError(f"--input-arrays names {len(flat)} arrays", hint=f"give {_FORMS}")
    first, second = (
        _integers(array, name) for array, name in zip(flat, [names[0], names[not is_paired]], strict=False)
    )
    values = flat[2] if len(flat) > 2 else constant(True, bool, len(second))
    require_size("the values", values, len(second))
    unnamed = {name: each for name, each in arrays.items() if name not in names}
    is_graph = is_paired and ("edge" in listed.lower() or len(arrays) == 1)
    shape = input_shape or named_arrays.declared_shape(unnamed, names[0])
    if not shape and len(first) and (sides := saved_shapes.possible_sides(unnamed, names[0], len(second))):
        least = _least_shape(kind, first, second, input_base)
        least = (max(least), max(least)) if is_graph else least
        saved_shapes.refuse_larger(sides, least, fixed_axis={"csr": 0, "csc": 1}.get(kind), is_graph=is_graph)
    if kind == "coo":
        require_size(names[0], first, len(second))
        shape, base = _extent(first, second, shape or ("square" if is_graph else None), input_base)
        stored = stored_layout(Coo(shape=shape, base=base, rows=first, cols=second, values=values))
    else:
        stored = _compressed(first, second, values, shape, input_base, by_columns=kind == "csc")
    others = [_beside(name, each, stored) for name, each in unnamed.items() if each.size > 2]
    return [replace(stored, is_main=True), *others, Extra("arrays under names of their own", FORM)]


def _beside(name: str, array: NamedArray, main: StoredObject) -> StoredObject | Extra:
    """Numbers that run along the rows or the columns are an object, which may be the right-hand side."""
    shape = (array.size, 1) if array.is_flat else array.shape
    if len(shape) != 2 or shape[0] not in (main.header.shape or ()) or array.dtype.name not in VALUE_TYPES:
        return Extra(name, "array")
    opened = cache(array.opened)
    values = computed_array(array.dtype, array.size, lambda start, stop: opened()[start:stop])
    return stored_layout(Dense(shape=(shape[0], shape[1]), values=values), name=name, is_vector=array.is_flat)


def _arrays_in(source: Source, findings: Findings) -> Arrays:
    head = source.read(0, 1024)
    name = next((name for name in _CONTAINERS if re.match(CODECS[name].signature or b"", head, re.DOTALL)), None)
    if name is None:
        raise UsageError("--input-arrays is for HDF5, NetCDF-4, npz, npy and MAT files, and this is none")
    code = CODECS[name].code
    if code.arrays:
        return code.arrays(source)
    assert code.objects
    return named_arrays.dense_among(code.objects(source, findings), source)


def _flat(arrays: Arrays, name: str) -> Any:
    if not arrays[name].is_flat and arrays[name].size:
        raise UsageError(f"{name} has the shape {arrays[name].shape}, where a list of numbers is needed")
    return arrays[name].opened()


def _pair(array: NamedArray) -> tuple[Any, Any]:
    """The rows and the columns in a 2 × E or an E × 2 array."""
    if len(array.shape) != 2 or 2 not in array.shape:
        raise UsageError(f"an array of the shape {array.shape} holds no pairs of indices", hint=f"give {_FORMS}")
    numbers = array.opened()
    count = array.size // 2
    if array.shape[0] == 2:
        return section(numbers, 0, count), section(numbers, count, count)
    return (
        computed_array(numbers.dtype, count, lambda start, stop: numbers[2 * start : 2 * stop][0::2]),
        computed_array(numbers.dtype, count, lambda start, stop: numbers[2 * start : 2 * stop][1::2]),
    )


def _integers(array: Any, name: str) -> Any:
    """MATLAB keeps indices in doubles."""
    if array.dtype.kind in "iu":
        return array

    def read(start: int, stop: int) -> Array:
        numbers = array[start:stop]
        if numbers.dtype.kind != "f" or not ((abs(numbers) <= 2**53) & (numbers == np.floor(numbers))).all():
            raise InputError(f"{name} holds numbers that are no indices", rule=Rule.INVALID_INDEX)
        return numbers

    return computed_array(np.int64, len(array), read)


def _least_shape(kind: str, first: Any, second: Any, base: int | None) -> Shape:
    """An open base counts as 1 if it can be."""
    if base is None:
        base = int(all(piece.all() for array in (first, second) for piece in _pieces(array)))
    if kind == "coo":
        return _reach(first, base), _reach(second, base)
    sides = (len(first) - 1, _reach(second, base))
    return sides if kind == "csr" else sides[::-1]


def _reach(indices: Any, base: int) -> int:
    return max((int(piece.max()) + 1 - base for piece in _pieces(indices)), default=0)


def _pieces(array: Any) -> Iterator[Array]:
    return (array[start:stop] for start, stop in stretches(len(array), _AT_ONCE))


def _extent(rows: Any, cols: Any, shape: Shape | str | None, base: int | None) -> tuple[Shape, int]:
    extents = Extents(shape, base)
    found = extents.add(np.empty(0), np.empty(0))
    if base is None or not isinstance(shape, tuple):
        for pieces in zip(_pieces(rows), _pieces(cols), strict=True):
            found = extents.add(*(piece.astype(np.int64) - (base or 0) for piece in pieces))
    extents.require_settled()
    require_shape(found)
    return found, base or 0


def _compressed(
    pointers: Any, indices: Any, values: Any, shape: Shape | str | None, base: int | None, *, by_columns: bool
) -> StoredObject:
    """The first pointer shows the base."""
    if not len(pointers):
        raise InputError("there are no pointers", rule=Rule.COUNT_MISMATCH)
    base = int(pointers[:1][0] == 1) if base is None else base
    if not isinstance(shape, tuple):
        length = len(pointers) - 1
        reach = _reach(indices, base)
        fit = (reach, length) if by_columns else (length, reach)
        if reach < length and shape is None:
            choices = [Alternative({"input_shape": "fit"}, "just large enough"), Alternative({"input_shape": "square"})]
            raise UndecidedError("the shape is not saved, and the indices do not show it", choices)
        shape = (length, length) if shape == "square" else fit
    require_shape(shape)
    layout = Csc if by_columns else Csr
    return stored_layout(layout(shape=shape, base=base, pointers=pointers, indices=indices, values=values))


CODEC = Codec(objects=objects)
