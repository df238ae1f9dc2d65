"""How much memory the machine, its control groups and `ulimit` leave to this process."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from spio_cli.native import control_groups

_LEAST_BYTES = 16 << 20
_GUESSED_BYTES = 4 << 30  # where the system does not tell
# Libraries, thread stacks and malloc arenas take addresses without taking memory.
_IDLE_ADDRESSES = 768 << 20
_NO_LIMIT = 1 << 62  # or more, in the first version of control groups


class _Names(NamedTuple):
    """A control group's files, and the fields of its statistics."""

    limits: tuple[str, ...]
    usage: str
    cached: str
    shared: str


_NAMES = {
    1: _Names(("memory.limit_in_bytes",), usage="memory.usage_in_bytes", cached="total_cache", shared="total_shmem"),
    2: _Names(("memory.max", "memory.high"), usage="memory.current", cached="file", shared="shmem"),
}


def available_memory() -> int:
    """As it is now: a process that lives long asks again for each job."""
    free = min([_free_on_machine(), *_free_in_control_groups(), *_free_address_space()])
    return max(free, _LEAST_BYTES)


def _free_on_machine() -> int:
    with suppress(OSError, KeyError):
        return _fields("/proc/meminfo")["MemAvailable:"] * 1024
    with suppress(AttributeError, ValueError, OSError):
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    return _GUESSED_BYTES


def _free_in_control_groups(
    membership: str = control_groups.MEMBERSHIP, root: str = control_groups.ROOT
) -> Iterator[int]:
    for group in control_groups.groups("memory", membership, root):
        names = _NAMES[group.version]
        for name in names.limits:
            with suppress(OSError, ValueError):  # "max" is no limit
                limit = int(group.read(name))
                if limit >= _NO_LIMIT:
                    continue
                free = limit - int(group.read(names.usage))
                statistics = _fields(f"{group.folder}/memory.stat")
                # Shared memory and tmpfs are counted among the cached files, but cannot be dropped as those can.
                yield free + statistics.get(names.cached, 0) - statistics.get(names.shared, 0)


def _free_address_space() -> Iterator[int]:
    if sys.platform != "win32":
        import resource

        limit = resource.getrlimit(resource.RLIMIT_AS)[0]
        if limit != resource.RLIM_INFINITY:
            yield max(limit - _IDLE_ADDRESSES, limit // 4)


def _text(path: str) -> str:
    with open(path) as file:
        return file.read()


def _fields(path: str) -> dict[str, int]:
    return {words[0]: int(words[1]) for words in map(str.split, _text(path).splitlines())}
