"""A file is written under a temporary name, and takes its own only when it is whole."""

import errno
import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from spio_cli.core.errors import OutputError

Check = Callable[[str], None]
"""Looks at the finished output, under its temporary name, and raises to keep it from its place."""

_ANY_WRITE_BIT = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_UNCHANGED = -1  # for chown
_HINTS = {
    errno.ENOENT: "create its folder first",
    errno.ENOSPC: "free some space, or write to another disk",
    errno.EBUSY: "mount its folder instead, or write to - and redirect that into the file",
}

_unfinished: set[str] = set()


@contextmanager
def replacing(target: str, sync: bool, check: Check | None) -> Iterator[BinaryIO]:
    if os.path.isdir(target):
        raise OSError(errno.EISDIR, "it is a folder")
    require_writable(target)
    with temporary_in(os.path.dirname(target)) as temporary:
        with open(temporary, "x+b", buffering=0) as file:
            copy_access(target, temporary)
            yield file
            if sync:
                os.fsync(file.fileno())
        if check:
            check(temporary)
        try:
            os.replace(temporary, target)
        except OSError as error:
            if error.errno not in (errno.EBUSY, errno.EXDEV):
                raise
            raise OSError(errno.EBUSY, "it is mounted on its own, so a finished file cannot take its name") from error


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
    with suppress(OSError):
        os.chmod(new, stat.S_IMODE(status.st_mode))


def temporary_name(folder: str, token: str | None = None) -> str:
    """`token` is hexadecimal, and random by default."""
    return os.path.join(folder, f".spio-{token or os.urandom(6).hex()}.tmp")


def is_temporary(name: str) -> bool:
    return bool(re.fullmatch(r"\.spio-[0-9a-f]+\.tmp", name))


@contextmanager
def temporary_in(folder: str) -> Iterator[str]:
    """A free name. Whatever still has it at the end is removed."""
    name = temporary_name(folder)
    _unfinished.add(name)
    try:
        yield name
    finally:
        remove(name)
        _unfinished.discard(name)


def discard_unfinished() -> None:
    """For a process that is about to end without unwinding."""
    for name in list(_unfinished):
        remove(name)


def remove(temporary: str) -> None:
    if os.path.isdir(temporary):
        import shutil

        shutil.rmtree(temporary, ignore_errors=True)
    with suppress(OSError):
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
