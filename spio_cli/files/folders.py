"""An output that is a folder of files."""

import os
from collections.abc import Callable, Collection
from contextlib import ExitStack
from typing import NamedTuple

from spio_cli.core.context import Context
from spio_cli.core.errors import OutputError
from spio_cli.files import replacing
from spio_cli.files.paths import size_of
from spio_cli.files.sinks import FileSink, Sink


class FolderFormat(NamedTuple):
    description: str  # the file that a reader opens first
    own_files: Callable[[str], Collection[str]]  # the names that spio wrote; no other is ever replaced or removed
    has_subfolders: bool = False


class FolderSink:
    def __init__(self, name: str, context: Context, folder: str, stack: ExitStack) -> None:
        self.name = name
        self.context = context
        self.path = folder  # for a library that writes it by itself
        self._stack = stack

    def file(self, name: str) -> Sink:
        file = self._stack.enter_context(replacing.private_file(os.path.join(self.path, name)))
        return FileSink(name, self.context, file)

    @property
    def file_bytes(self) -> int:
        return size_of(self.path)


def replaceable_files(path: str, form: FolderFormat) -> list[str]:
    """The names in an existing folder, which must all be those of a matrix that spio wrote."""
    own = form.own_files(os.path.realpath(path))
    names = sorted(name for name in os.listdir(path) if not replacing.is_temporary(name))
    for name in names:
        file = os.path.join(path, name)
        if name not in own or os.path.islink(file) or not (form.has_subfolders or os.path.isfile(file)):
            message = f"it exists, and holds more than a matrix: {name}"
            raise OutputError(message, file=path, hint="name a new or empty folder")
        replacing.require_writable(file, what=name)
    return names
