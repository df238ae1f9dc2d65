"""The `.npy` members of an npz. Only numbers and short words are read, so nothing is ever unpickled."""

import math
import re
from typing import Any

import numpy as np

from spio_cli.codecs.binary.computed_arrays import computed_array
from spio_cli.codecs.binary.cursor import Cursor
from spio_cli.core.arrays import DType
from spio_cli.core.errors import InputError
from spio_cli.files.arrays import FileArray
from spio_cli.files.sources import Source
from spio_cli.files.zip_archive import Zip

_MAGIC = b"\x93NUMPY"
_HEADER_BYTES = 1 << 16
_SMALL_BYTES = 1024
_DESCR = re.compile(rb"descr['\"]: *['\"]([<>|=]?(?:b1|[iu][1248]|f[248]|c8|c16|[SU][1-9][0-9]?))['\"]")
_ORDER = re.compile(rb"fortran_order['\"]: *(True|False)")
_SHAPE = re.compile(rb"shape['\"]: *\(((?:[0-9]{1,18}L?, *){0,8}(?:[0-9]{1,18}L?)?)\)")


def header(dtype: DType, shape: tuple[int, ...]) -> bytes:
    text = f"{{'descr': '{dtype.newbyteorder('<').str}', 'fortran_order': False, 'shape': {shape}, }}"
    text += " " * (-(len(text) + 11) % 64) + "\n"
    return _MAGIC + b"\1\0" + len(text).to_bytes(2, "little") + text.encode()


class Npy:
    """One member. Only its header is read at first."""

    def __init__(self, source: Source, archive: Zip, name: str) -> None:
        self._archive, self._name, self._size = archive, name, archive.members[name].file_size
        self._stored_at = archive.stored_at(name)
        self._source = archive.open(name) if self._stored_at is None else source
        cursor = Cursor(self._source, self._stored_at or 0)
        magic, version = cursor.unpack("6sBx", name)
        (length,) = cursor.unpack("<H" if version == 1 else "<I", name)
        text = cursor.take(length, name) if magic == _MAGIC and length < _HEADER_BYTES else b""
        descr, order, shape = (pattern.search(text) for pattern in (_DESCR, _ORDER, _SHAPE))
        if b"|O" in text:
            raise InputError(f"{name} holds pickled objects, which spio never loads", rule="invalid_header")
        if not (descr and order and shape):
            raise InputError(f"{name} is no array of a type that spio reads", rule="invalid_header")
        self.dtype, self._by_columns = np.dtype(descr[1].decode()), order[1] == b"True"
        self.shape = tuple(int(side) for side in re.findall(rb"[0-9]+", shape[1]))
        self._start, self.size = cursor.offset, math.prod(self.shape)
        if self._start - (self._stored_at or 0) + self.size * self.dtype.itemsize != self._size:
            message = f"{name} has {self._size:,} bytes, which does not suit its shape {self.shape}"
            raise InputError(message, rule="count_mismatch", hint="fetch or write the file again")

    def check(self) -> None:
        """See that all the bytes are there and sound. This comes before any slicing."""
        if self._stored_at is not None:
            self._archive.check_stored(self._name, self._stored_at)
        elif self._source.size_up_to(self._size + 1) != self._size:
            raise InputError(f"{self._name} is shorter than the directory says", rule="truncated")

    def flat(self, dimensions: int = 1) -> Any:
        """The numbers in C order, read when they are sliced."""
        if self.dtype.kind in "SU" or len(self.shape) != dimensions:
            raise InputError(f"{self._name} must be a {dimensions}-D array of numbers", rule="invalid_header")
        stored = FileArray(self._source, self._start, self.dtype, self.size)
        if dimensions == 1 or not self._by_columns:
            return stored
        return computed_array(
            stored.dtype, self.size, lambda start, stop: stored[:].reshape(self.shape[::-1]).T.ravel()[start:stop]
        )

    def small(self) -> Any:
        """A number, a word or a short list, as Python has it."""
        if self.size * self.dtype.itemsize > _SMALL_BYTES or len(self.shape) > 1:
            raise InputError(f"{self._name} is too large for what it describes", rule="invalid_header")
        self.check()
        data = self._source.read(self._start, self.size * self.dtype.itemsize)
        if self.dtype.kind in "SU":
            return data.replace(b"\0", b"").decode(errors="replace")
        return np.frombuffer(data, self.dtype).reshape(self.shape).tolist()
