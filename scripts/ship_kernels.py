"""Compile the kernels of the usual jobs for every level of this processor: `python -m scripts.ship_kernels FOLDER`.

They also go into the kernel cache, for this machine's level.
"""

import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from spio_cli.commands.warming import exercise_kernels
from spio_cli.native import cache, kernels, processor, shipped


def _compile(folder: Path, module: str, name: str, types: dict[str, str]) -> bytes:
    key = kernels.cache_key(module, name, types)
    if entry := cache.fetch(name, key):
        return entry
    by_level = kernels.entries_for(module, name, types, processor.family())
    for level, entry in by_level.items():
        level_key = kernels.shipping_key(module, name, types, level)
        with open(folder / cache.file_name(name, level_key), "xb") as file:
            file.write(cache.sealed(level_key, entry))
    cache.store(name, key, by_level[processor.instruction_set()])
    return by_level[processor.instruction_set()]


def ship(folder: Path) -> None:
    if shipped.are_present():
        sys.exit("this spio carries kernels already; build from a checkout")
    if any(name.startswith("NUMBA_") for name in os.environ):
        sys.exit("unset NUMBA_*, since every user of the wheel would get those settings")
    folder.mkdir(parents=True)
    kept_in = cache.directory() if cache.is_usable() else None
    # Only a kernel that the cache lacks is seen.
    with tempfile.TemporaryDirectory() as empty:
        os.environ["SPIO_CACHE_DIR"] = empty
        exercise_kernels(partial(_compile, folder))
        count = len(cache.entries())
        if kept_in:
            for entry in cache.entries():
                shutil.copy(entry, kept_in)
    sizes = [path.stat().st_size for path in folder.iterdir()]
    levels = len(processor.family())
    if len(sizes) != count * levels:
        sys.exit(f"{count} kernels were called, and {len(sizes) / levels:g} compiled for every level")
    print(f"{count} kernels, {sum(sizes) / levels / 1e6:.2f} MB for each of {levels} levels", file=sys.stderr)


if __name__ == "__main__":
    ship(Path(sys.argv[1]).absolute())
