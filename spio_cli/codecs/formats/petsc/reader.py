"""List the objects of a PETSc file, and work out their scalar type from their lengths."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from spio_cli.codecs.beside import ALONG_ROWS, FORM, Extra, Role
from spio_cli.codecs.binary.computed_arrays import computed_array
from spio_cli.codecs.binary.cursor import Cursor
from spio_cli.codecs.formats.petsc.classes import CLASS_IDS, DENSE, INDEX_SET, MATRIX, VECTOR, IndexSet
from spio_cli.codecs.formats.petsc.quad import rounded_to_doubles
from spio_cli.codecs.objects import StoredObject, stored_layout
from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError, Place, UsageError
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.dense import Dense
from spio_cli.matrix.band import prefix_sums

_SIZES = {"float32": 4, "float64": 8, "complex128": 16, "complex64": 8, "float128": 16}
_COMPLEX_QUAD_BYTES = 32
_LOOKALIKES = {"float64": "complex64", "complex128": "float128"}
# A complex build can write real vectors after its matrix.
_HALVES = {"complex128": "float64", "complex64": "float32"}
_STRIDE = 1 << 20


def objects(source: Source, findings: Findings, *, input_dtype: str | None) -> list[StoredObject | Extra]:
    if input_dtype not in (None, *_SIZES):
        raise UsageError(f"PETSc has no scalars of type {input_dtype}", hint=f"it has {', '.join(_SIZES)}")
    found = list(_PetscReader(source, input_dtype, findings).objects())
    stored_objects = [each for each in found if isinstance(each, StoredObject)]
    extras = [each for each in found if isinstance(each, Extra)]
    first = next((at for at, stored in enumerate(stored_objects) if not stored.header.is_vector), None)
    if first is None:
        return found
    main = stored_objects[first] = replace(stored_objects[first], is_main=True)
    for position in range(first + 1, len(stored_objects)):
        if stored_objects[position].header.is_vector:
            stored_objects[position] = stored_objects[position].in_role(Role.RHS, main.header.shape)
            break
    if first:
        extras.append(Extra("vectors before the matrix", FORM))
    if input_dtype == "float128":
        extras.append(Extra("quad precision", FORM))
    return [*stored_objects, *extras]


class _PetscReader:
    def __init__(self, source: Source, scalar: str | None, findings: Findings) -> None:
        self._cursor = Cursor(source)
        self._findings = findings
        is_wide = source.read(0, 4) == bytes(4)  # the upper half of the first class id
        self._integer = np.dtype(">i8" if is_wide else ">i4")
        self._scalar = scalar
        self._is_told = scalar is not None
        self._has_values = False

    def objects(self) -> Iterator[StoredObject | Extra]:
        cursor = self._cursor
        index_sets = 0
        for position in range(limits.OBJECTS + 1):
            class_id = self._class_id_at(cursor.offset)
            if class_id is None:
                cursor.expect_end(self._findings)
                return
            if class_id not in (MATRIX, VECTOR, INDEX_SET):
                yield Extra(f"class {class_id} and all after byte {cursor.offset:,}", "object")
                return
            try:
                if class_id == MATRIX:
                    rows, cols, nnz = self._sizes(3)
                    yield self._matrix(rows, cols, nnz)
                elif class_id == VECTOR:
                    (size,) = self._sizes(1)
                    yield stored_layout(Dense(shape=(size, 1), values=self._values(size)), is_vector=True)
                else:
                    (size,) = self._sizes(1)
                    original = IndexSet(position - index_sets, cursor.array(self._integer, size, "an index set"))
                    index_sets += 1
                    yield Extra(f"index set {index_sets}", "index set", ALONG_ROWS, original)
            except InputError as error:
                self._findings.fail_with(error)
                return

    def _class_id_at(self, offset: int) -> int | None:
        word = self._cursor.source.read(offset, self._integer.itemsize)
        number = int.from_bytes(word, "big")
        return number if len(word) == self._integer.itemsize and number in CLASS_IDS else None

    def _sizes(self, count: int) -> list[int]:
        sizes: list[int] = self._cursor.array(self._integer, count + 1, "an object's header")[1:].tolist()
        if min(sizes[:2]) < 0 or sizes[-1] < DENSE:
            message = f"the sizes {', '.join(map(str, sizes))} are impossible"
            raise self._cursor.error(message, back=count * self._integer.itemsize)
        return sizes

    def _matrix(self, rows: int, cols: int, nnz: int) -> StoredObject:
        if nnz == DENSE:
            return stored_layout(Dense(shape=(rows, cols), values=self._values(rows * cols)))
        pointers = _pointers(self._cursor.array(self._integer, rows, "the row lengths"))
        if nnz == limits.INT32_MAX:  # what a 32-bit build writes when the count does not fit
            nnz = int(pointers[rows:][0])
        indices = self._cursor.array(self._integer, nnz, "the column indices")
        csr = Csr(shape=(rows, cols), pointers=pointers, indices=indices, values=self._values(nnz))
        return stored_layout(csr).with_header(pointer_type=indices.dtype.name)

    def _values(self, count: int) -> Any:
        scalar = self._scalar_of(count) if count else (self._scalar or "float64")
        if scalar != "float128":
            return self._cursor.array(np.dtype(scalar).newbyteorder(">"), count, f"the values (taken as {scalar})")
        self._findings.note("assumed", "quad-precision values are rounded to float64")
        words = self._cursor.array(">u8", 2 * count, "the values")
        return computed_array(np.float64, count, lambda start, stop: rounded_to_doubles(words[2 * start : 2 * stop]))

    def _scalar_of(self, count: int) -> str:
        """The type of the `count` values at the cursor."""
        is_first = not self._has_values
        self._has_values = True
        if not self._scalar:
            self._scalar = self._guessed_scalar(count)
        if is_first:
            return self._scalar
        # What was guessed to be float64 may be complex64, which has the same size.
        may_be_complex = self._scalar == "float64" and not self._is_told
        half = _HALVES.get("complex64" if may_be_complex else self._scalar)
        if half and not self._fits(count * _SIZES[self._scalar]) and self._fits(count * _SIZES[half]):
            self._findings.detail("assumed", f"objects with values of half the size are read as {half}")
            return half
        return self._scalar

    def _fits(self, size: int) -> bool:
        """Whether the file ends, or another object starts, `size` bytes from the cursor."""
        end = self._cursor.offset + size
        return self._cursor.source.size_up_to(end + 1) == end or self._class_id_at(end) is not None

    def _guessed_scalar(self, count: int) -> str:
        found = next((name for name, size in _SIZES.items() if self._fits(count * size)), None)
        if found is None:
            start = self._cursor.offset
            if self._fits(count * _COMPLEX_QUAD_BYTES):
                message = "complex quad-precision values are not supported"
                raise InputError(message, rule=Rule.INVALID_HEADER, place=Place(byte=start))
            # The file is damaged, and the nearer type only words the error.
            present = self._cursor.source.size_up_to(start + 16 * count) - start
            return "complex128" if present > 12 * count else "float64"
        other = f"; the other reading is --input-dtype {_LOOKALIKES[found]}" if found in _LOOKALIKES else ""
        self._findings.detail("assumed", f"PETSc does not record the scalar type; by its length it is {found}{other}")
        return found


def _pointers(lengths: Any) -> Any:
    """Row lengths as offsets. Their totals at every _STRIDE rows let a slice start anywhere."""

    @cache
    def totals() -> Array:
        starts = range(0, len(lengths), _STRIDE)
        sums = [lengths[start : start + _STRIDE].sum(dtype=np.int64) for start in starts]
        return prefix_sums(np.array(sums, np.int64))

    def read(start: int, stop: int) -> Array:
        stride, within = divmod(start, _STRIDE)
        from_stride = prefix_sums(lengths[start - within : stop - 1].astype(np.int64))
        return from_stride[within:] + totals()[stride]

    return computed_array(np.int64, len(lengths) + 1, read)
