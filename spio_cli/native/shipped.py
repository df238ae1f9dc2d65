"""The kernels that a wheel of `scripts/build-wheel` carries. They are trusted as the rest of the package is."""

import os

from spio_cli.native import cache

FOLDER = os.path.join(os.path.dirname(__file__), "kernels.d")


def fetch(name: str, key: bytes) -> bytes | None:
    """None if this installation has none under exactly this key, or a damaged one."""
    try:
        with open(os.path.join(FOLDER, cache.file_name(name, key)), "rb") as file:
            return cache.unsealed(file.read(), key)
    except OSError:
        return None


def are_present() -> bool:
    return os.path.isdir(FOLDER)
