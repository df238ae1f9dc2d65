"""The size of the processor's cache."""

from contextlib import suppress
from pathlib import Path

from spio_cli.core.units import parse_size


def largest() -> int | None:
    """Of one core, where the system tells."""
    sizes = Path("/sys/devices/system/cpu/cpu0/cache").glob("index*/size")
    with suppress(OSError):
        return max((parse_size(size.read_text()) for size in sizes), default=None)
    return None
