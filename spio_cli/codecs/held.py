"""A Python caller's matrix, in the place of a file."""

from dataclasses import dataclass

from spio_cli.codecs.contents import Contents
from spio_cli.codecs.objects import StoredObject
from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.context import Context
from spio_cli.files.sources import Source

_NAME = "<matrix>"
_CODEC = CodecSpec("memory", "arrays in memory", extensions=())


class _NoBytes(Source):
    def read_into(self, offset: int, buffer: memoryview) -> int:
        return 0

    def size_up_to(self, most: int) -> int:
        return 0


@dataclass(frozen=True)
class Held:
    stored: StoredObject
    is_layout: bool  # and no array of SciPy's or NumPy's

    def __str__(self) -> str:
        return _NAME

    def contents(self, context: Context) -> Contents:
        codec = _CODEC._replace(any_order=not self.is_layout)  # SciPy allows unsorted and repeated entries
        return Contents(codec, _NoBytes(_NAME, context), [self.stored])
