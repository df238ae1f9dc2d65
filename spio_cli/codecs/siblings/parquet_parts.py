"""A folder of Parquet parts, as Spark, Dask and Arrow write one table. No NumPy here."""

import os
import re
from urllib.parse import unquote

from spio_cli.files.input_folders import InputFolder

_PART = r"part|[0-9a-f]{32}-\d"
_NULL = "__HIVE_DEFAULT_PARTITION__"


def parts_in(folder: InputFolder, *, is_one_input: bool = False, keys: tuple[str, ...] = ()) -> list[str]:
    """Their paths in it, in order. None if the folder holds anything else, or if its files may be tables of their own.

    `keys` are those of the partitions, such as day=1, that the folder lies in.
    """
    every = folder.names()
    if "_delta_log" in every:  # only that log knows which parts are still valid
        return []
    is_marked = is_one_input or "_SUCCESS" in every or folder.path.rstrip("/").endswith(".parquet")
    parts = []
    for name in sorted(name for name in every if not name.startswith((".", "_"))):
        key, is_partition, _ = name.partition("=")
        if name.endswith(".parquet") and (is_marked or re.match(_PART, name)) and folder.has(name):
            parts.append(name)
        elif is_partition and key not in keys and (inner := InputFolder.at(folder.path_of(name))):
            found = parts_in(inner, is_one_input=is_marked, keys=(*keys, key))
            if not found and inner.names():
                return []
            parts += [os.path.join(name, part) for part in found]
        else:
            return []
    return parts


def partition_of(part: str) -> dict[str, str | None]:
    """The cells that a part's folders give to each of its rows."""
    pairs = (name.split("=", 1) for name in part.split(os.sep)[:-1])
    return {unquote(key): None if cell == _NULL else unquote(cell) for key, cell in pairs}
