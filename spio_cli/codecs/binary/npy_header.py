"""The header of a `.npy` file, alone or in an npz. An array of objects is refused, so nothing is ever unpickled."""

import io
import warnings

from numpy.lib import format as npy_format

from spio_cli.codecs.binary.cursor import Cursor
from spio_cli.core.arrays import DType
from spio_cli.core.errors import InputError
from spio_cli.core.rules import Rule

_HEADER_BYTES = 1 << 16
_NUMBER_TYPES = ("b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16")
_LONGEST_WORD = 1 << 22  # Binsparse keeps its whole description in one string


def header(dtype: DType, shape: tuple[int, ...], *, by_columns: bool = False) -> bytes:
    file = io.BytesIO()
    fields = {"descr": dtype.newbyteorder("<").str, "fortran_order": by_columns, "shape": shape}
    npy_format.write_array_header_1_0(file, fields)
    return file.getvalue()


def read_header(cursor: Cursor, name: str) -> tuple[tuple[int, ...], bool, DType]:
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
        raise InputError(
            f"{name} holds pickled objects, which spio never loads",
            rule=Rule.INVALID_HEADER,
            hint="save a sparse matrix with scipy.sparse.save_npz",
        )
    if not _is_readable(dtype) or not all(type(side) is int and 0 <= side < 10**18 for side in shape):
        raise unreadable
    return shape, by_columns, dtype


def _is_readable(dtype: DType) -> bool:
    code = dtype.str[1:]  # without the byte order
    if dtype.kind in "SU":
        return 0 < int(code[1:]) <= _LONGEST_WORD
    return code in _NUMBER_TYPES
