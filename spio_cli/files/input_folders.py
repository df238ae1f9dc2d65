"""A folder whose files belong together, such as those of a 10x matrix. Codecs reach them here, by name."""

import os
import weakref
from contextlib import AbstractContextManager
from typing import NamedTuple

from spio_cli.core.context import Context
from spio_cli.core.errors import InputError
from spio_cli.files.sources import FileSource, Source, open_source


def file_name(path: str) -> str:
    """Without its folder."""
    return os.path.basename(path)


class InputFolder(NamedTuple):
    path: str  # empty for the working folder

    @classmethod
    def at(cls, path: str) -> "InputFolder | None":
        return cls(path) if os.path.isdir(path) else None

    @classmethod
    def around(cls, file: str) -> "InputFolder":
        return cls(os.path.dirname(file))

    def path_of(self, name: str) -> str:
        return os.path.join(self.path, name)

    def has(self, name: str) -> bool:
        """Whether a file of this name lies in the folder itself."""
        return file_name(name) == name and os.path.isfile(self.path_of(name))

    def names(self) -> list[str]:
        """In no order, and none if the folder cannot be listed."""
        try:
            return os.listdir(self.path or os.curdir)
        except (OSError, ValueError):
            return []

    def stamp(self) -> object:
        """It changes when a name in the folder does."""
        try:
            status = os.stat(self.path or os.curdir)
        except (OSError, ValueError):
            return None
        return status.st_dev, status.st_ino, status.st_ctime_ns, status.st_size, status.st_nlink

    def opened(self, name: str, context: Context) -> AbstractContextManager[Source]:
        return open_source(self.path_of(name), context)

    def bare(self, name: str, context: Context) -> Source:
        """The bytes as they are, even if they look compressed. The file stays open for as long as the source lives."""
        path = self.path_of(name)
        try:
            file = open(path, "rb")  # noqa: SIM115
        except OSError as error:
            raise InputError(f"cannot open: {error.strerror}", file=path) from error
        source = FileSource(path, context, file)
        weakref.finalize(source, file.close)
        return source
