"""The `.npy` members of an npz. Only numbers and short words are read, so nothing is ever unpickled."""

import io
import math
import warnings
from typing import Any

import numpy as np
from numpy.lib import format as npy_format

from spio_cli.codecs.binary.computed_arrays import computed_array
from spio_cli.codecs.binary.cursor import Cursor
from spio_cli.core.arrays import Array, DType
from spio_cli.core.errors import InputError
from spio_cli.core.rules import Rule
from spio_cli.files.arrays import FileArray
from spio_cli.files.sources import Source
from spio_cli.files.zip_archive import Zip

_HEADER_BYTES = 1 << 16
_SMALL_BYTES = 1024
_NUMBER_TYPES = ("b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16")
_LONGEST_WORD = 99


def header(dtype: DType, shape: tuple[int, ...]) -> bytes:
    file = io.BytesIO()
    fields = {"descr": dtype.newbyteorder("<").str, "fortran_order": False, "shape": shape}
    npy_format.write_array_header_1_0(file, fields)
    return file.getvalue()


def _read_header(cursor: Cursor, name: str) -> tuple[tuple[int, ...], bool, DType]:
    """The shape, whether the array goes by columns, and its type."""
    unreadable = InputError(f"{name} is no array of a type that spio reads", rule=Rule.INVALID_HEADER)
    magic, version = cursor.unpack("6sBx", name)
    # NumPy would read whatever length the file claims, so it gets the header only once that is checked.
    length_field = cursor.take(2 if version == 1 else 4, name)
    length = int.from_bytes(length_field, "little")
    if magic != npy_format.MAGIC_PREFIX or length >= _HEADER_BYTES:
        raise unreadable
    file = io.BytesIO(length_field + cursor.take(length, name))
    # Version 3 differs from 2 only in how the names of a record's fields are encoded.
    read = npy_format.read_array_header_1_0 if version == 1 else npy_format.read_array_header_2_0
    try:
        with warnings.catch_warnings(action="ignore"):  # NumPy remarks on files from Python 2
            shape, by_columns, dtype = read(file, max_header_size=_HEADER_BYTES)
    except Exception as error:  # Python's parser reads the text, and has many error types
        raise unreadable from error
    if dtype.hasobject:
        raise InputError(f"{name} holds pickled objects, which spio never loads", rule=Rule.INVALID_HEADER)
    if not _is_readable(dtype) or not all(type(side) is int and 0 <= side < 10**18 for side in shape):
        raise unreadable
    return shape, by_columns, dtype


def _is_readable(dtype: DType) -> bool:
    code = dtype.str[1:]  # without the byte order
    if dtype.kind in "SU":
        return 0 < int(code[1:]) <= _LONGEST_WORD
    return code in _NUMBER_TYPES


class Npy:
    """One member. Only its header is read at first."""

    def __init__(self, source: Source, archive: Zip, name: str) -> None:
        self._archive = archive
        self._name = name
        self._size = archive.members[name].file_size
        self._stored_at = archive.stored_at(name)
        self._source = archive.open(name) if self._stored_at is None else source
        origin = self._stored_at or 0
        cursor = Cursor(self._source, origin)
        try:
            self.shape, self._by_columns, self.dtype = _read_header(cursor, name)
        except InputError as error:
            if error.__cause__:  # NumPy cannot parse the header, and damage is the likelier reason
                self.check()
            raise
        self.size = math.prod(self.shape)
        self._start = cursor.offset
        header_bytes = self._start - origin
        if header_bytes + self.size * self.dtype.itemsize != self._size:
            message = f"{name} has {self._size:,} bytes, which does not suit its shape {self.shape}"
            raise InputError(message, rule=Rule.COUNT_MISMATCH, hint="fetch or write the file again")

    def check(self) -> None:
        """See that all the bytes are there and sound. This comes before any slicing."""
        if self._stored_at is not None:
            self._archive.check_stored(self._name, self._stored_at)
        elif self._source.size_up_to(self._size + 1) != self._size:
            raise InputError(f"{self._name} is shorter than the directory says", rule=Rule.TRUNCATED)

    def flat(self, dimensions: int = 1) -> Any:
        """The numbers in C order, read when they are sliced."""
        if self.dtype.kind in "SU" or len(self.shape) != dimensions:
            raise InputError(f"{self._name} must be a {dimensions}-D array of numbers", rule=Rule.INVALID_HEADER)
        stored = FileArray(self._source, self._start, self.dtype, self.size)
        if dimensions == 1 or not self._by_columns:
            return stored

        def read(start: int, stop: int) -> Array:
            by_rows = stored[:].reshape(self.shape[::-1]).T
            return by_rows.ravel()[start:stop]

        return computed_array(stored.dtype, self.size, read)

    def small(self) -> Any:
        """A number, a word or a short list, as Python has it."""
        if self.size * self.dtype.itemsize > _SMALL_BYTES or len(self.shape) > 1:
            raise InputError(f"{self._name} is too large for what it describes", rule=Rule.INVALID_HEADER)
        self.check()
        data = self._source.read(self._start, self.size * self.dtype.itemsize)
        if self.dtype.kind in "SU":
            return data.replace(b"\0", b"").decode(errors="replace")
        return np.frombuffer(data, self.dtype).reshape(self.shape).tolist()
