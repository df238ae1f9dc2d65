"""A compressed file inside a folder that is being written."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from spio_cli.files import compression, offsets
from spio_cli.files.folders import FolderSink
from spio_cli.files.sinks import Sink

_BLOCK_BYTES = 1 << 19


class _PackedSink(Sink):
    """It only appends. Blocks have one size, so that the bytes do not depend on how the work was cut."""

    def __init__(self, file: Sink, kind: compression.Compression) -> None:
        super().__init__(file.name, file.context)
        self._file = file
        self._compressor = kind.compressor()
        self._waiting = bytearray()

    def write_at(self, offset: int, data: Any) -> None:
        view = offsets.byte_view(data)
        assert offset + len(view) == self.size
        self._waiting += view
        while len(self._waiting) >= _BLOCK_BYTES:
            self._file.write(self._compressor.compress(self._waiting[:_BLOCK_BYTES]))
            del self._waiting[:_BLOCK_BYTES]

    def finish(self) -> None:
        self._file.write(self._compressor.compress(self._waiting) + self._compressor.flush())


@contextmanager
def packed_file(folder: FolderSink, name: str) -> Iterator[Sink]:
    """The name's ending picks the compression."""
    _, kind = compression.of_name(name)
    assert kind
    sink = _PackedSink(folder.file(name), kind)
    yield sink
    sink.finish()
