"""The control groups that bound this process, in either version of Linux's interface."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

MEMBERSHIP = "/proc/self/cgroup"
ROOT = "/sys/fs/cgroup"


class ControlGroup(NamedTuple):
    folder: str
    version: int

    def read(self, name: str) -> str:
        with open(f"{self.folder}/{name}") as file:
            return file.read()


def groups(controller: str, membership: str, root: str) -> Iterator[ControlGroup]:
    """The process's own group and every one above it, since the limits of all of them hold."""
    try:
        with open(membership) as file:
            lines = [line.rstrip("\n").split(":", 2) for line in file]
    except OSError:
        return
    for _, controllers, path in lines:
        if not controllers:
            top = ControlGroup(root, version=2)
        elif controller in controllers.split(","):
            top = ControlGroup(f"{root}/{controller}", version=1)
        else:
            continue
        names = [name for name in path.split("/") if name]
        for depth in range(len(names) + 1):
            yield top._replace(folder="/".join([top.folder, *names[:depth]]))


def core_quotas(membership: str = MEMBERSHIP, root: str = ROOT) -> Iterator[int]:
    """How many cores each group with a quota can keep busy."""
    for group in groups("cpu", membership, root):
        with suppress(OSError, ValueError):  # "max" is no limit
            if group.version == 2:
                quota, period = map(int, group.read("cpu.max").split())
            else:
                quota = int(group.read("cpu.cfs_quota_us"))
                period = int(group.read("cpu.cfs_period_us"))
            if quota > 0:
                yield math.ceil(quota / period)
