"""The folder of compiled kernels. It holds code that gets run, so only this user or root may be able to write it."""

import contextlib
import os
import re
import stat
import sys
import zlib

_SUFFIX = ".kernel"
_CHECKSUM_BYTES = 4
_ROOT = 0
_WRITABLE_BY_OTHERS = stat.S_IWGRP | stat.S_IWOTH
_ENTRY_NAME = r"\w+-[0-9a-f]{8}\.kernel(?P<temporary>\.[0-9a-f]{12})?"
_KEY_START = b"spio_cli."  # a key begins with the name of the kernel's module


def directory() -> str:
    if chosen := os.environ.get("SPIO_CACHE_DIR"):
        return chosen
    if sys.platform == "win32":
        root = os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local")
    elif sys.platform == "darwin":
        root = os.path.expanduser("~/Library/Caches")
    else:
        root = os.environ.get("XDG_CACHE_HOME", "")
        if not os.path.isabs(root):
            root = os.path.expanduser("~/.cache")
    return os.path.join(root, "spio")


def fetch(name: str, key: bytes) -> bytes | None:
    """The code stored under exactly this key, or None if it is missing, damaged or not to be trusted."""
    try:
        with open(_path(name, key), "rb") as file:
            if not (_is_trusted(os.fstat(file.fileno())) and _is_trusted(os.stat(directory()))):
                return None
            return unsealed(file.read(), key)
    except OSError:
        return None


def sealed(key: bytes, code: bytes) -> bytes:
    return _checksum(key + code) + key + code


def unsealed(entry: bytes, key: bytes) -> bytes | None:
    """The code, if the entry is whole and has this key."""
    body = entry[_CHECKSUM_BYTES:]
    if not (_is_intact(entry) and body.startswith(key)):
        return None
    return body.removeprefix(key)


def store(name: str, key: bytes, code: bytes) -> None:
    """Add an entry atomically. With nowhere to write, do nothing: the kernel lives in memory."""
    path = _path(name, key)
    temporary = f"{path}.{os.urandom(6).hex()}"
    try:
        if not is_usable():
            return
        with open(temporary, "xb", opener=lambda file, flags: os.open(file, flags, 0o600)) as file:
            file.write(sealed(key, code))
        os.replace(temporary, path)
    except OSError:
        with contextlib.suppress(OSError):
            os.unlink(temporary)


def is_usable() -> bool:
    """Create the folder if need be, and say whether kernels can be kept in it."""
    folder = directory()
    if folder.startswith("~"):  # there is no home to expand it to
        return False
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        return _is_private(os.stat(folder)) and os.access(folder, os.W_OK)
    except OSError:
        return False


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == _ROOT


def share() -> bool:
    """Let every user read root's entries, and say whether they now can.

    A folder that holds other files too keeps its permissions, since opening it could expose them.
    """
    folder = directory()
    own = entries()
    for path in own:
        os.chmod(path, 0o644)
    if len(own) == len(os.listdir(folder)):
        os.chmod(folder, 0o755)
    status = os.stat(folder)
    return _is_roots_alone(status) and bool(status.st_mode & stat.S_IXOTH)


def entries() -> list[str]:
    """The files that spio wrote, left-over temporaries included. The folder may hold a user's own as well."""
    try:
        paths = [os.path.join(directory(), name) for name in os.listdir(directory())]
    except OSError:
        return []
    return [path for path in paths if _was_written_by_spio(path)]


def _was_written_by_spio(path: str) -> bool:
    name = re.fullmatch(_ENTRY_NAME, os.path.basename(path))
    if not name or os.path.islink(path) or not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            entry = file.read()
    except OSError:
        return False
    if not entry:
        return bool(name["temporary"])  # its writer was killed
    # A damaged entry fails its checksum, but still starts like one.
    return _is_intact(entry) or entry.startswith(_KEY_START, _CHECKSUM_BYTES)


def _path(name: str, key: bytes) -> str:
    return os.path.join(directory(), file_name(name, key))


def file_name(name: str, key: bytes) -> str:
    # The whole key is inside the entry, so two keys with one checksum cost a recompile and nothing worse.
    return f"{name}-{_checksum(key).hex()}{_SUFFIX}"


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES, "little")


def _is_intact(entry: bytes) -> bool:
    checksum = entry[:_CHECKSUM_BYTES]
    body = entry[_CHECKSUM_BYTES:]
    return bool(body) and checksum == _checksum(body)


def _is_trusted(status: os.stat_result) -> bool:
    return _is_private(status) or _is_roots_alone(status)


def _is_roots_alone(status: os.stat_result) -> bool:
    return status.st_uid == _ROOT and not status.st_mode & _WRITABLE_BY_OTHERS


def _is_private(status: os.stat_result) -> bool:
    if not hasattr(os, "geteuid"):
        return True
    return status.st_uid == os.geteuid() and not status.st_mode & _WRITABLE_BY_OTHERS
