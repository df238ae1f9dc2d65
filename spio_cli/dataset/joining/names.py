"""Names that tell the inputs, and what comes from them, apart."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import chain, count

from spio_cli.codecs.names import stem_of

_NO_NAMES = re.compile(r"outs|matrix|(filtered|raw)_(feature|gene|peak)_bc_matri(x|ces)")


def short_names(paths: Sequence[str]) -> list[str]:
    """The files' stems; or, if those do not tell them apart, the parts of their paths that do."""
    steps = [stem_of(os.path.abspath(path)).split(os.sep) for path in paths]
    steps = [[part for part in parts if not _NO_NAMES.fullmatch(part)] for parts in steps]
    names = [parts[-1] for parts in steps]
    if len(set(names)) < len(set(map(tuple, steps))):
        shared = set(steps[0]).intersection(*steps[1:])
        names = ["_".join(part for part in parts if part not in shared) or parts[-1] for parts in steps]
    taken: set[str] = set()
    return [claimed(name, taken) for name in names]


def numbered(name: str) -> Iterator[str]:
    return chain([name], (f"{name}_{number}" for number in count(2)))


def claimed(name: str, taken: set[str]) -> str:
    free = next(each for each in numbered(name) if each not in taken) if name in taken else name
    taken.add(free)
    return free
