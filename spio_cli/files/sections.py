"""A stretch of a source as a source of its own."""

from spio_cli.files.sources import FileSource, Source


class _Section(Source):
    def __init__(self, whole: Source, start: int, stop: int) -> None:
        Source.__init__(self, whole.name, whole.context)
        self._whole = whole
        self._start = start
        self._size = stop - start

    def read_into(self, offset: int, buffer: memoryview) -> int:
        return self._whole.read_into(self._start + offset, buffer[: max(self._size - offset, 0)])

    def size_up_to(self, most: int) -> int:
        return min(self._size, most)


class _FileSection(_Section, FileSource):
    """Threads may read it side by side, as they may the file."""


def section_of(source: Source, start: int, stop: int) -> Source:
    """The bytes must be known to be there."""
    section_class = _FileSection if isinstance(source, FileSource) else _Section
    return section_class(source, start, stop)


def make_rereadable(source: Source) -> None:
    """For a reader that goes through a source more than once. What is no file on disk is copied aside."""
    if source.file_bytes is None:
        source.size()
