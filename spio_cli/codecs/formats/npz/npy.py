"""The `.npy` members of an npz. Only numbers and short words are read, so nothing is ever unpickled."""

import math
from typing import Any

import numpy as np

from spio_cli.codecs.binary.computed_arrays import computed_array, constant, section
from spio_cli.codecs.binary.cursor import Cursor
from spio_cli.codecs.binary.npy_header import read_header
from spio_cli.core.arrays import Array
from spio_cli.core.errors import InputError
from spio_cli.core.rules import Rule
from spio_cli.files.arrays import FileArray
from spio_cli.files.sources import Source
from spio_cli.files.zip_archive import Zip
from spio_cli.layouts.shared.validation import require_size

_SMALL_BYTES = 1024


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
            self.shape, self._by_columns, self.dtype = read_header(cursor, name)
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

    def coordinates(self, is_vector: bool) -> tuple[Any, Any]:
        """The rows and the columns in `coords`, which has a row for each axis."""
        coords = self.flat(2)
        count = self.shape[1]
        require_size("coords", coords, count if is_vector else 2 * count)
        rows = section(coords, 0, count)
        cols = constant(0, coords.dtype, count) if is_vector else section(coords, count, count)
        return rows, cols

    def small(self, most_bytes: int = _SMALL_BYTES) -> Any:
        """A number, a word or a short list, as Python has it."""
        if self.size * self.dtype.itemsize > most_bytes or len(self.shape) > 1:
            raise InputError(f"{self._name} is too large for what it describes", rule=Rule.INVALID_HEADER)
        self.check()
        data = self._source.read(self._start, self.size * self.dtype.itemsize)
        if self.dtype.kind == "U":
            return data.decode("utf-32-be" if self.dtype.byteorder == ">" else "utf-32-le", "replace").replace("\0", "")
        if self.dtype.kind == "S":
            return data.replace(b"\0", b"").decode(errors="replace")
        return np.frombuffer(data, self.dtype).reshape(self.shape).tolist()
