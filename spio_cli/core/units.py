"""Sizes, counts and lists, as people write and read them."""

import re
from collections.abc import Sequence

from spio_cli.core.errors import UsageError

_PREFIXES = "kmgtpe"
_MOST_NAMED = 10


def parse_size(text: str) -> int:
    """Bytes from "512M", "1.5GB" or "2GiB". As in coreutils, only "MB" and its kin are powers of 1000."""
    match = re.fullmatch(rf"(\d+\.?\d*|\.\d+) *(?:([{_PREFIXES}])(i?b?)|b?)", text.strip().lower())
    if not match:
        raise UsageError(f"{text!r} is not a size", hint="write it like 512M, 4GiB or 2GB")
    power = _PREFIXES.index(match[2]) + 1 if match[2] else 0
    return int(float(match[1]) * (1000 if match[3] == "b" else 1024) ** power)


def format_size(size: float) -> str:
    if size < 1000:
        return f"{size:.0f} B"
    for prefix in "kMGTPE":
        size /= 1000
        if size < 999.5 or prefix == "E":
            break
    return f"{size:.3g} {prefix}B"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def entries(count: int) -> str:
    return counted(count, "entry", "entries")


def listed(names: Sequence[str]) -> str:
    """The first few, and dots if there are more."""
    more = ", …" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
