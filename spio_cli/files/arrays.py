"""An array that still lies in a file: slicing it reads that part."""

from typing import Any, Protocol

import numpy as np

from spio_cli.core.arrays import Array, DTypeLike
from spio_cli.files.offsets import byte_view
from spio_cli.files.scratch import Scratch
from spio_cli.files.sources import FileSource, Source

_BYTES_FOR_AN_ENTRYS_WORK = 32  # copying is so quick that a few megabytes are not worth a second thread


class _Readable(Protocol):
    def read_into(self, offset: int, buffer: memoryview) -> int: ...


class FileArray:
    """Stands in for a 1-D array in a layout as stored. Slices come back in this machine's byte order."""

    def __init__(self, file: _Readable, offset: int, dtype: DTypeLike, count: int) -> None:
        self._file = file
        self._offset = offset
        self._stored = np.dtype(dtype)
        self.dtype = self._stored.newbyteorder("=")
        self.size = count
        self.itemsize = self.dtype.itemsize
        self.nbytes = count * self.itemsize

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, part: slice) -> Array:
        start, stop, _ = part.indices(self.size)
        array = np.empty(max(stop - start, 0), self.dtype)
        self.read_into(start, array)
        return array

    def read_into(self, start: int, array: Array) -> None:
        def read(first: int, last: int) -> None:
            self._file.read_into(self._offset + (start + first) * self.itemsize, byte_view(array[first:last]))
            if not self._stored.isnative:
                array[first:last].byteswap(inplace=True)

        if isinstance(self._file, FileSource | Scratch):
            self._file.context.threads.split(read, len(array), work=array.nbytes // _BYTES_FOR_AN_ENTRYS_WORK)
        else:
            read(0, len(array))


def file_array(source: Source, offset: int, dtype: DTypeLike, count: int, what: str) -> Any:
    """A FileArray whose bytes are known to be there. It is typed Any so that it can fill a layout's field."""
    source.require(offset, count * np.dtype(dtype).itemsize, what)
    return FileArray(source, offset, dtype, count)


def save_array(scratch: Scratch, array: Array) -> FileArray:
    offset = scratch.append(np.ascontiguousarray(array).view(np.uint8))
    return FileArray(scratch, offset, array.dtype, len(array))
