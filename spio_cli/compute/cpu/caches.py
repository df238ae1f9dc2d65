"""The sizes of one core's caches, where the system tells."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from spio_cli.core.units import parse_size

_USUAL_SECOND = 1 << 20


def largest() -> int | None:
    return max(_by_level().values(), default=None)


def second() -> int:
    return _by_level().get(2, _USUAL_SECOND)


@cache
def _by_level() -> dict[int, int]:
    folders = Path("/sys/devices/system/cpu/cpu0/cache").glob("index*")
    with suppress(OSError):
        return {int((each / "level").read_text()): parse_size((each / "size").read_text()) for each in folders}
    return {}
