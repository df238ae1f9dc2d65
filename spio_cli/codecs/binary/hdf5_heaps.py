"""HDF5 keeps strings of variable length in heaps, and its library loops for ever over some damaged ones.

It reads through the file object here, which walks each heap before the library can.
"""

import io
from typing import Any

import numpy as np

from spio_cli.core.errors import InputError, Place
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.native.kernels import Kernels

kernels = Kernels("spio_cli.codecs.binary.heap_kernels")

USUAL_LENGTH_BYTES = 8

_SIGNATURE = b"GCOL\x01"
_SIZE_FIELD = slice(8, 16)


class HeapCheckingFile(io.BufferedReader):
    def __init__(self, source: Source) -> None:
        super().__init__(source.seekable().detach())  # type: ignore[attr-defined]
        self._source = source
        self.checks_heaps = False

    def readinto(self, buffer: Any) -> int:
        offset = self.tell()
        count = super().readinto(buffer)
        start = bytes(memoryview(buffer)[: min(count, _SIZE_FIELD.stop)])
        if self.checks_heaps and start.startswith(_SIGNATURE):
            self._check_heap(offset, size=int.from_bytes(start[_SIZE_FIELD], "little"))
        return count

    def _check_heap(self, offset: int, size: int) -> None:
        heap = np.frombuffer(self._source.read_exactly(offset, size, "a heap of strings"), np.uint8)
        if not kernels.is_sound(heap=heap, size=size):
            hint = "fetch or write the file again"
            raise InputError("a heap of strings is damaged", rule=Rule.DAMAGED, place=Place(byte=offset), hint=hint)
