"""What a path names: a pipe or a file, and whether it is the file that another path names."""

import io
import os
import stat
from dataclasses import dataclass
from typing import Any, BinaryIO, TypeAlias

from spio_cli.core.errors import UsageError

_STDOUT = 1
_NAMED_DESCRIPTORS = {"/dev/stdout": _STDOUT, "/dev/stderr": 2}
_MOST_LINKS = 40
_MOST_DESCRIPTOR_DIGITS = 9


@dataclass(frozen=True)
class OpenFile:
    """A Python caller's binary file object, in the place of a path. It is used as a pipe is, and stays open."""

    file: BinaryIO

    @classmethod
    def checked(cls, file: Any, verb: str) -> "OpenFile":
        if isinstance(file, io.TextIOBase):
            raise UsageError(f"spio cannot {verb} a file that is open as text", hint=f"open it with '{verb[0]}b'")
        return cls(file)

    def __str__(self) -> str:
        name = getattr(self.file, "name", None)
        return name if isinstance(name, str) else "<file>"


Location: TypeAlias = str | OpenFile
"""`str` gives its name. The path "-" is standard input or output."""


def is_stream(location: Location) -> bool:
    if isinstance(location, OpenFile) or _descriptor_of(location) is not None:
        return True
    try:
        mode = os.stat(location).st_mode
    except (OSError, ValueError):
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))


def is_standard_output(path: str) -> bool:
    """By any of its names, or as another descriptor of the same pipe or file."""
    descriptor = _descriptor_of(path)
    if descriptor is None or descriptor == _STDOUT:
        return descriptor == _STDOUT
    try:
        status = os.fstat(descriptor)
        return os.path.samestat(status, os.fstat(_STDOUT)) and not stat.S_ISCHR(status.st_mode)
    except OSError:
        return False


def identity(path: str) -> object:
    """Equal for two paths that name one file, whether it exists or not."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def exists(path: str) -> bool:
    return os.path.exists(path)


def is_folder(path: str) -> bool:
    return os.path.isdir(path)


def size_of(path: str) -> int:
    """The bytes of a file, or of the files below a folder. What is not there has none."""
    try:
        if os.path.isdir(path):
            return sum(size_of(entry.path) for entry in os.scandir(path) if not (entry.is_symlink() and entry.is_dir()))
        return os.path.getsize(path)
    except (OSError, ValueError):
        return 0


def can_create(path: str) -> bool:
    return os.access(os.path.dirname(os.path.realpath(path)), os.W_OK)


def name_of(path: str) -> str:
    """Without the folders in front, and without a separator behind."""
    return os.path.basename(os.path.normpath(path))


def without_last_separator(path: str) -> str:
    return path.rstrip(os.sep) or path


def starting_with(start: str) -> list[str]:
    """The paths in one folder that go on from this one, spelt as it is."""
    folder, name = os.path.split(start)
    try:
        names = os.listdir(folder or os.curdir)
    except OSError:
        return []
    return sorted(start + each.removeprefix(name) for each in names if each.startswith(name))


def _descriptor_of(path: str) -> int | None:
    """The descriptor of this process that a path names, directly or through links."""
    if path == "-":
        return _STDOUT
    for _ in range(_MOST_LINKS):
        path = os.path.normpath(path)
        if path in _NAMED_DESCRIPTORS:
            return _NAMED_DESCRIPTORS[path]
        folder, name = os.path.split(path)
        is_number = name.isascii() and name.isdigit() and len(name) <= _MOST_DESCRIPTOR_DIGITS
        if is_number and folder in ("/dev/fd", "/proc/self/fd", f"/proc/{os.getpid()}/fd"):
            return int(name)
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None
