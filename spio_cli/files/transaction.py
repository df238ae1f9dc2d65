"""The files of one job take their names together or not at all, and only once all of them are whole.

Until then they lie in a private folder beside their places, under their own names, so that they can be read back.
Pipes and devices are written directly.
"""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from spio_cli.core.context import Context
from spio_cli.core.errors import OutputError, RequestError, SpioError
from spio_cli.files import compression, replacing
from spio_cli.files.folders import FolderFormat, FolderSink, replaceable_files
from spio_cli.files.locks import locked
from spio_cli.files.paths import Location, OpenFile, is_standard_output, is_stream, name_of
from spio_cli.files.sinks import FileSink, Sink, StreamSink


class _StagedFolder(NamedTuple):
    path: str
    staged: str
    form: FolderFormat


class Transaction:
    def __init__(self, context: Context, stack: ExitStack) -> None:
        self._context = context
        self._stack = stack
        self._stages: dict[tuple[str, str], str] = {}
        self._staged: dict[str, str] = {}  # by the path as it was given
        self._folders: list[_StagedFolder] = []
        self._locked: set[str] = set()
        self._exchange = replacing.Exchange()

    @contextmanager
    def sink(self, location: Location, *, suffix: str = "", is_key: bool = False) -> Iterator[Sink]:
        """The compression is the one that `suffix` ends in, or else the path.

        A key is the file of a set that a reader needs first. It must never stand beside a mix of old and new files.
        """
        path = str(location)
        kind = compression.of_name(suffix)[1] or (compression.of_name(path)[1] if path is location else None)
        with replacing.reported(path), ExitStack() as stack:
            sink: Sink
            if isinstance(location, OpenFile):
                sink = StreamSink(path, self._context, location.file, kind)
            elif is_stream(path):
                if sys.__stdout__ is None and is_standard_output(path):
                    raise OutputError("standard output is closed", file=path, hint="write to a file")
                stream = sys.stdout.buffer if path == "-" else stack.enter_context(open(path, "ab", buffering=0))
                sink = StreamSink(path, self._context, stream, kind)
            else:
                target = os.path.realpath(path)
                replacing.require_replaceable(target)
                staged = self._stage(path, home=os.path.dirname(target))
                file = stack.enter_context(replacing.private_file(staged))
                self._exchange.add(staged, target, is_key=is_key)
                sink = StreamSink(path, self._context, file, kind) if kind else FileSink(path, self._context, file)
            yield sink
            sink.finish()

    @contextmanager
    def folder(self, location: Location, form: FolderFormat) -> Iterator[FolderSink]:
        """A folder that exists must hold nothing but what spio wrote, both now and at the end."""
        path = str(location)
        if is_stream(location) or compression.of_name(path)[1]:
            raise RequestError("this format is a folder, which cannot be piped or compressed", file=path)
        target = os.path.realpath(path)
        with replacing.reported(path), ExitStack() as files:
            home = os.path.dirname(target)
            if os.path.exists(target):
                with locked(self._key_of(path, form), self._context.findings):
                    replaceable_files(path, form)
                home = target  # it may be a mount point, which no rename can cross
            staged = self._stage(path, home)
            os.mkdir(staged)
            self._folders.append(_StagedFolder(path, staged, form))
            yield FolderSink(path, self._context, staged, files)

    def remove(self, path: str) -> None:
        """The file goes when the others come."""
        with replacing.reported(path):
            replacing.require_replaceable(path)
        self._exchange.remove(os.path.abspath(path))

    def lock(self, path: str) -> None:
        """Wait until no other run holds this path, and keep those that come later waiting until the end."""
        target = os.path.realpath(path)
        if target not in self._locked:
            self._locked.add(target)
            self._stack.enter_context(locked(path, self._context.findings))

    def staged(self, path: str) -> str:
        """Where a file that is written lies for now."""
        return self._staged[path]

    def commit(self, *, sync: bool) -> None:
        if not self._staged:
            return
        self._context.ledger.require_unchanged()
        first = next(iter(self._staged))
        with replacing.reported(first):
            for folder in self._folders:
                self._add_files_of(folder)
            if not self._folders and self._exchange.count > 1:
                self.lock(first)
            self._exchange.run(sync=sync)

    def given_path(self, staged: str) -> str:
        return next((path for path, own in self._staged.items() if own == staged), staged)

    def _stage(self, path: str, home: str) -> str:
        """Files that were named in one folder stay side by side, so that a reader finds them as a set."""
        key = (home, os.path.dirname(os.path.normpath(path)))
        if key not in self._stages:
            self._stages[key] = self._stack.enter_context(replacing.private_folder(home))
        name = name_of(os.path.abspath(path))
        self._staged[path] = os.path.join(self._stages[key], name)
        return self._staged[path]

    def _add_files_of(self, folder: _StagedFolder) -> None:
        """A folder that exists is never replaced, since it has its own permissions and may be a shell's working one."""
        target = os.path.realpath(folder.path)
        if not os.path.exists(target):
            self._exchange.add(folder.staged, target)
            return
        key = self._key_of(folder.path, folder.form)
        self.lock(key)
        old_names = replaceable_files(folder.path, folder.form)
        new_names = os.listdir(folder.staged)
        for name in new_names:
            staged = os.path.join(folder.staged, name)
            if os.path.isfile(staged):  # one that has no predecessor of its own name takes after the key
                replacing.copy_access(key, staged)
            self._exchange.add(staged, os.path.join(target, name), is_key=name == folder.form.description)
        for name in set(old_names).difference(new_names):
            self._exchange.remove(os.path.join(target, name))

    def _key_of(self, path: str, form: FolderFormat) -> str:
        target = os.path.realpath(path)
        if not os.path.isdir(target):
            raise OSError(errno.ENOTDIR, "it exists, and is no folder")
        replacing.require_writable(target)
        return os.path.join(target, form.description)


@contextmanager
def transaction(context: Context, *, sync: bool = False) -> Iterator[Transaction]:
    """It commits unless the body raises. `sync` is for new files whose names a later run trusts."""
    with ExitStack() as stack:
        files = Transaction(context, stack)
        try:
            yield files
        except SpioError as error:
            error.file = error.file and files.given_path(error.file)
            raise
        files.commit(sync=sync)


@contextmanager
def open_sink(path: str, context: Context) -> Iterator[Sink]:
    """For a job that writes one file."""
    with transaction(context) as files, files.sink(path) as sink:
        yield sink
