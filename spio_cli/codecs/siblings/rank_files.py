"""hypre's names for the files of one matrix: NAME.00000, NAME.00001 and so on, with .bin after a binary one's."""

import os
import re
from typing import NamedTuple

from spio_cli.codecs.registry import RANKED_NAME


class RankName(NamedTuple):
    stem: str
    rank: int
    ending: str

    @classmethod
    def of(cls, path: str) -> "RankName | None":
        parts = re.fullmatch(RANKED_NAME, path)
        return cls(parts[1], int(parts[2]), parts[3]) if parts else None

    def path(self, rank: int) -> str:
        return f"{self.stem}.{rank:05}{self.ending}"

    def ranks_present(self) -> list[int]:
        folder, stem = os.path.split(self.stem)
        try:
            names = map(RankName.of, os.listdir(folder or os.curdir))
        except OSError:
            return []
        return sorted(name.rank for name in names if name and (name.stem, name.ending) == (stem, self.ending))


def first_sibling(path: str) -> str | None:
    """The file of rank 0, if this name has a later rank and that file is there."""
    name = RankName.of(path)
    return name.path(0) if name and name.rank and os.path.isfile(name.path(0)) else None
