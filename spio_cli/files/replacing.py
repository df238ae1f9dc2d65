"""Finished files take the places of old ones, with their permissions, and a failure puts the old ones back."""

import errno
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import BinaryIO

from spio_cli.core.errors import OutputError

_ANY_WRITE_BIT = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_UNCHANGED = -1  # for chown
_PRIVATE_FILE = 0o600
_PRIVATE_FOLDER = 0o700
_HINTS = {
    errno.ENOENT: "create its folder first",
    errno.ENOTDIR: "name a new or empty folder",
    errno.ENOSPC: "free some space, or write to another disk",
    errno.EBUSY: "mount its folder instead, or write to - and redirect that into the file",
}

_unfinished: set[str] = set()


class Exchange:
    """Renames that happen all or not at all, unless the process is killed between two of them."""

    def __init__(self) -> None:
        self._arriving: dict[str, str] = {}  # the staged file for each target
        self._keys: list[str] = []
        self._removed: list[str] = []

    @property
    def count(self) -> int:
        return len(self._arriving) + len(self._removed)

    def add(self, staged: str, target: str, *, is_key: bool = False) -> None:
        self._arriving[target] = staged
        if is_key:
            self._keys.append(target)

    def remove(self, target: str) -> None:
        self._removed.append(target)

    def run(self, *, sync: bool) -> None:
        """What replaces a file is always synced, or a power cut could lose the old and the new."""
        keys = self._keys if self.count > 1 else []
        # Keys leave first and arrive last. Without any, the file that was added first arrives last, in one step.
        last, *others = dict.fromkeys([*keys, *self._arriving])
        earlier = others[::-1]
        leaving = [target for target in dict.fromkeys([*keys, *earlier, *self._removed]) if os.path.lexists(target)]
        sync = sync or bool(leaving) or os.path.lexists(last)
        for target, staged in self._arriving.items():
            if sync:
                sync_to_disk(staged)
            copy_access(target, staged)
        asides = {target: temporary_name(os.path.dirname(target)) for target in leaving}
        moves = [*asides.items(), *((self._arriving[target], target) for target in earlier)]
        try:
            for source, destination in moves:
                os.rename(source, destination)
            _replace(self._arriving[last], last)
        except BaseException:
            if os.path.lexists(self._arriving[last]):  # otherwise the interrupt came after the last step
                _undo(moves, asides)
            raise
        if sync:
            for folder in {os.path.dirname(target) for target in (*self._arriving, *leaving)}:
                _sync_one(folder)
        for aside in asides.values():
            remove(aside)


def _replace(staged: str, target: str) -> None:
    try:
        os.replace(staged, target)
    except OSError as error:
        if error.errno not in (errno.EBUSY, errno.EXDEV):
            raise
        raise OSError(errno.EBUSY, "it is mounted on its own, so a finished file cannot take its name") from error


def _undo(moves: list[tuple[str, str]], asides: dict[str, str]) -> None:
    for source, destination in reversed(moves):
        if os.path.lexists(destination) and not os.path.lexists(source):
            try:
                os.rename(destination, source)
            except OSError as error:
                stranded = ", ".join(
                    f"{target} is {aside}" for target, aside in asides.items() if os.path.lexists(aside)
                )
                message = f"cannot put the old files back: {error.strerror}"
                raise OutputError(message, hint=stranded and f"rename them yourself: the old {stranded}") from error


def sync_to_disk(path: str) -> None:
    """A file, or a folder with its files."""
    if os.path.isdir(path):
        for entry in os.scandir(path):
            sync_to_disk(entry.path)
    _sync_one(path)


def _sync_one(path: str) -> None:
    is_folder = os.path.isdir(path)
    # Some systems can neither open nor sync a folder.
    with suppress(OSError) if is_folder else nullcontext():
        descriptor = os.open(path, os.O_RDONLY if is_folder else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def require_replaceable(path: str) -> None:
    if os.path.isdir(path):
        raise OSError(errno.EISDIR, "it is a folder")
    require_writable(path)


def require_writable(path: str, what: str = "it") -> None:
    """A rename would get past the permissions of what it replaces, so they are honoured here."""
    with suppress(FileNotFoundError):
        if not os.stat(path).st_mode & _ANY_WRITE_BIT or not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, f"{what} is read-only")


def copy_access(old: str, new: str) -> None:
    """Give `new` the owner, group and permissions of `old`, if that exists and as far as this user may."""
    try:
        status = os.stat(old)
    except FileNotFoundError:
        return
    if hasattr(os, "chown"):
        # One at a time, since a user who may not give a file away may still keep its group.
        with suppress(OSError):
            os.chown(new, _UNCHANGED, status.st_gid)
        with suppress(OSError):
            os.chown(new, status.st_uid, _UNCHANGED)
    _change_mode(new, stat.S_IMODE(status.st_mode))


def temporary_name(folder: str, token: str | None = None) -> str:
    """`token` is hexadecimal, and random by default."""
    return os.path.join(folder, f".spio-{token or os.urandom(6).hex()}.tmp")


def is_temporary(name: str) -> bool:
    return bool(re.fullmatch(r"\.spio-[0-9a-f]+\.tmp", name))


@contextmanager
def private_folder(home: str) -> Iterator[str]:
    """A new folder in `home`, which is removed at the end with all that is still in it."""
    name = temporary_name(home)
    _unfinished.add(name)
    try:
        os.mkdir(name, _PRIVATE_FOLDER)
        yield name
    finally:
        remove(name)
        _unfinished.discard(name)


@contextmanager
def private_file(path: str) -> Iterator[BinaryIO]:
    """A new file in a private folder. Only once it is whole does it have the permissions of any new file."""
    with open(path, "x+b", buffering=0) as file:
        usual = stat.S_IMODE(os.fstat(file.fileno()).st_mode)
        _change_mode(path, _PRIVATE_FILE)
        yield file
    _change_mode(path, usual)


def _change_mode(path: str, mode: int) -> None:
    with suppress(OSError):  # some file systems have no permissions
        os.chmod(path, mode)


def discard_unfinished() -> None:
    """For a process that is about to end without unwinding."""
    for name in list(_unfinished):
        remove(name)


def remove(temporary: str) -> None:
    """As far as that is possible."""
    with suppress(OSError):
        if os.path.isdir(temporary) and not os.path.islink(temporary):
            for entry in os.scandir(temporary):
                remove(entry.path)
            os.rmdir(temporary)
        else:
            os.unlink(temporary)


@contextmanager
def reported(path: str) -> Iterator[None]:
    """The system's refusals, as errors about the output."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        message = f"cannot write: {error.strerror or error}"
        raise OutputError(message, file=path, hint=_HINTS.get(error.errno or 0)) from error
