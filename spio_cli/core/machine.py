"""How much memory the machine, its control groups and `ulimit` leave to this process."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress


def available_memory() -> int:
    """As it is now: a process that lives long asks again for each job."""
    return max(min([_free_on_machine(), *_free_in_control_groups(), *_free_address_space()]), 1 << 24)


def _free_on_machine() -> int:
    with suppress(OSError, KeyError):
        return _fields("/proc/meminfo")["MemAvailable:"] * 1024
    with suppress(AttributeError, ValueError, OSError):
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    return 4 << 30


def _free_in_control_groups(membership: str = "/proc/self/cgroup", root: str = "/sys/fs/cgroup") -> Iterator[int]:
    try:
        groups = [line.split(":", 2) for line in _text(membership).splitlines()]
    except OSError:
        return
    for _, controllers, group in groups:
        if not controllers:
            mount, limit, usage, cached = root, "memory.max", "memory.current", "file"
        elif "memory" in controllers.split(","):
            mount, limit, usage = f"{root}/memory", "memory.limit_in_bytes", "memory.usage_in_bytes"
            cached = "total_cache"
        else:
            continue
        names = [name for name in group.split("/") if name]
        for depth in range(len(names) + 1):
            folder = "/".join([mount, *names[:depth]])
            with suppress(OSError, ValueError):  # "max" is no limit
                free = int(_text(f"{folder}/{limit}")) - int(_text(f"{folder}/{usage}"))
                yield free + _fields(f"{folder}/memory.stat").get(cached, 0)


def _free_address_space() -> Iterator[int]:
    if sys.platform != "win32":
        import resource

        limit = resource.getrlimit(resource.RLIMIT_AS)[0]
        if limit != resource.RLIM_INFINITY:
            # Libraries, thread stacks and malloc arenas take addresses without taking memory.
            yield max(limit - (768 << 20), limit // 4)


def _text(path: str) -> str:
    with open(path) as file:
        return file.read()


def _fields(path: str) -> dict[str, int]:
    return {words[0]: int(words[1]) for words in map(str.split, _text(path).splitlines())}
