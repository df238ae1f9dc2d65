"""Taking turns at an output that several processes change at once.

The lock is a hidden file beside the output, because the output may not exist yet and is replaced by each writer.
"""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from spio_cli.core.findings import Findings
from spio_cli.files.replacing import remove, reported, temporary_name


@contextmanager
def locked(path: str, findings: Findings) -> Iterator[None]:
    """Wait until no other run of spio holds this path."""
    folder, name = os.path.split(os.path.realpath(path))
    lock = temporary_name(folder, token=f"{zlib.crc32(os.fsencode(name)):08x}")
    with reported(path):
        descriptor = _acquire(lock)
    if descriptor is None:
        findings.caution("no_lock", f"{path} cannot be locked here", hint="let only one run at a time write to it")
    try:
        yield
    finally:
        remove(lock)
        if descriptor is not None:
            os.close(descriptor)


def _acquire(lock: str) -> int | None:
    """None where the system or the file system has no locks."""
    try:
        import fcntl
    except ImportError:
        return None
    while True:
        descriptor = _opened(lock)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        except BaseException as error:
            os.close(descriptor)
            if isinstance(error, OSError):
                return None
            raise
        # The run before this one removes the file, and a lock on a file without a name keeps nobody out.
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(descriptor), os.stat(lock)):
                return descriptor
        os.close(descriptor)


def _opened(lock: str) -> int:
    flags = os.O_CREAT | os.O_NOFOLLOW
    try:
        return os.open(lock, flags | os.O_RDWR, 0o666)  # NFS locks only what is open for writing
    except PermissionError:
        return os.open(lock, flags | os.O_RDONLY, 0o666)  # it is another user's
