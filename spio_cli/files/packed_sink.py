"""A compressed file inside a folder that is being written."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from spio_cli.files import compression, offsets
from spio_cli.files.folders import FolderSink
from spio_cli.files.sinks import Sink


class _PackedSink(Sink):
    """It only appends."""

    def __init__(self, file: Sink, kind: compression.Compression) -> None:
        super().__init__(file.name, file.context)
        self._packer = compression.Packer(kind, file.write)

    def write_at(self, offset: int, data: Any) -> None:
        view = offsets.byte_view(data)
        assert offset + len(view) == self.size
        self._packer.add(view)

    def finish(self) -> None:
        self._packer.finish()


@contextmanager
def packed_file(folder: FolderSink, name: str) -> Iterator[Sink]:
    """The name's ending picks the compression."""
    _, kind = compression.of_name(name)
    assert kind
    sink = _PackedSink(folder.file(name), kind)
    yield sink
    sink.finish()
