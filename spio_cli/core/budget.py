"""How much memory a job may use, and where it spills the rest."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from spio_cli.core import limits
from spio_cli.core.errors import RequestError
from spio_cli.core.units import entries, format_size

# The interpreter, NumPy, and the chunks of text in flight.
_OVERHEAD = 96 << 20
# In memory an entry is held as read, as sorted and as laid out.
_COPIES = 3


class Budget:
    def __init__(self, limit: int | None = None, temp_dir: str | None = None, shared_by: int = 1) -> None:
        self.is_given = limit is not None
        self.limit = (available_memory() if limit is None else limit) // shared_by
        self.usable = max(self.limit - _OVERHEAD, self.limit // 4)
        self.temp_dir = temp_dir

    def capacity(self, entry_bytes: int) -> int:
        """The most entries that are worked on as one band."""
        return max(self.usable // (_COPIES * entry_bytes), 1024)

    def band_entries(self, entry_bytes: int) -> int:
        """The entries of a band when there are several. Larger bands would be no faster."""
        return min(max(self.capacity(entry_bytes) // 3, 512), 1 << 22)

    @property
    def chunks_in_flight(self) -> int:
        return self.usable >> 25

    def require(self, size: int, what: str, hint: str | None = None) -> None:
        if size > self.usable:
            raise self.refusal(size, what, hint)

    def refusal(self, size: int, what: str, hint: str | None = None) -> RequestError:
        needed = min(size + _OVERHEAD, 4 * size)
        return RequestError(
            f"{what} needs about {format_size(needed)} of memory, and the limit is {format_size(self.limit)}",
            hint=hint or "raise --memory-limit if the machine has more",
        )

    def refusal_to_hold(self, count: int, entry_bytes: int, what: str, hint: str | None = None) -> RequestError:
        return self.refusal(_COPIES * count * entry_bytes, what, hint)

    def require_extent(self, extent: int, nnz: int, what: str) -> None:
        """Refuse work for each row or column when the header alone asks for billions of them."""
        if extent > limits.FREE_EXTENT + limits.EXTENT_PER_ENTRY * nnz and not (
            self.is_given and 8 * extent <= self.limit
        ):
            raise RequestError(
                f"an array over {extent:,} {what} would take {format_size(4 * extent)} or more for {entries(nnz)}",
                hint=f"--format coo has no such array; to go ahead, pass --memory-limit {8 * extent // 2**30 + 1}G",
            )


@cache
def available_memory() -> int:
    """The least of what the machine, the control groups and `ulimit -v` leave to this process."""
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
