"""An output that is a folder of files.

A folder that exists is never replaced or removed, since it has its own permissions and may be a shell's working
folder. Only the files of the matrix in it are exchanged.
"""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from spio_cli.core.context import Context
from spio_cli.core.errors import OutputError, RequestError
from spio_cli.files import compression, replacing
from spio_cli.files.locks import locked
from spio_cli.files.sinks import FileSink, Sink, is_stream


class FolderFormat(NamedTuple):
    description: str  # the file that a reader opens first
    own_files: Callable[[str], Collection[str]]  # the names that spio wrote; no other is ever replaced or removed


class FolderSink:
    def __init__(self, name: str, context: Context, folder: str, stack: ExitStack) -> None:
        self.name = name
        self.context = context
        self._folder = folder
        self._stack = stack
        self._sinks: list[Sink] = []

    def file(self, name: str) -> Sink:
        file = self._stack.enter_context(open(os.path.join(self._folder, name), "x+b", buffering=0))  # noqa: SIM115
        self._sinks.append(FileSink(name, self.context, file))
        return self._sinks[-1]

    @property
    def file_bytes(self) -> int:
        return sum(sink.size for sink in self._sinks)


@contextmanager
def open_folder(
    path: str, context: Context, form: FolderFormat, sync: bool = False, check: replacing.Check | None = None
) -> Iterator[FolderSink]:
    """Like `open_sink`. An existing folder must hold nothing but what spio wrote, both now and at the end."""
    if is_stream(path) or compression.of_name(path)[1]:
        raise RequestError("this format is a folder, which cannot be piped or compressed", file=path)
    target = os.path.realpath(path)
    description = os.path.join(target, form.description)
    with replacing.reported(path), ExitStack() as stack:
        home = os.path.dirname(target)
        if os.path.exists(target):
            _require_writable_folder(path, target)
            with locked(description, context.findings):
                _replaceable_files(path, target, form)
            home = target  # it may be a mount point, which no rename can cross
        temporary = stack.enter_context(replacing.temporary_in(home))
        os.mkdir(temporary)
        with ExitStack() as files:
            yield FolderSink(path, context, temporary, files)
        if sync and hasattr(os, "sync"):
            os.sync()
        if check:
            check(temporary)
        if not os.path.exists(target):
            os.rename(temporary, target)
            return
        _require_writable_folder(path, target)
        with locked(description, context.findings):
            exchange(target, _replaceable_files(path, target, form), temporary, form.description)


def _require_writable_folder(path: str, target: str) -> None:
    if not os.path.isdir(target):
        raise OutputError("it exists, and is no folder", file=path, hint="name a new or empty folder")
    replacing.require_writable(target)


def _replaceable_files(path: str, target: str, form: FolderFormat) -> list[str]:
    own = form.own_files(target)
    names = sorted(name for name in os.listdir(target) if not replacing.is_temporary(name))
    for name in names:
        file = os.path.join(target, name)
        if name not in own or os.path.islink(file) or not os.path.isfile(file):
            message = f"it exists, and holds more than a matrix: {name}"
            raise OutputError(message, file=path, hint="name a new or empty folder")
        replacing.require_writable(file, what=name)
    return names


def exchange(target: str, old_names: list[str], temporary: str, description: str) -> None:
    """The description leaves first and arrives last, so that it never describes a mix of old and new arrays."""
    aside = replacing.temporary_name(target)
    leaving = sorted(old_names, key=lambda name: name != description)
    arriving = sorted(os.listdir(temporary), key=lambda name: name == description)
    for name in arriving:
        predecessor = name if name in leaving else description
        replacing.copy_access(os.path.join(target, predecessor), os.path.join(temporary, name))
    moves = [(os.path.join(target, name), os.path.join(aside, name)) for name in leaving]
    moves += [(os.path.join(temporary, name), os.path.join(target, name)) for name in arriving]
    os.mkdir(aside)
    try:
        for source, destination in moves:
            os.rename(source, destination)
    except BaseException:
        for source, destination in reversed(moves):
            if not os.path.exists(source):
                os.rename(destination, source)
        os.rmdir(aside)
        raise
    replacing.remove(aside)
