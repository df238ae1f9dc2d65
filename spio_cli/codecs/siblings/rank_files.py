"""hypre's names for the files of one matrix: NAME.00000, NAME.00001 and so on, with .bin after a binary one's."""

import re
from typing import NamedTuple

from spio_cli.codecs.registry import RANKED_NAME
from spio_cli.files.input_folders import InputFolder, file_name

RHS_NAMES = ("rhs", "b")
"""The files NAME.rhs.* hold the right-hand side of NAME.*; or else NAME.b.*, where it was called that."""
SOLUTION_NAME = "x"
VECTOR_NAMES = (*RHS_NAMES, SOLUTION_NAME)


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

    def exists(self, rank: int) -> bool:
        return InputFolder.around(self.stem).has(file_name(self.path(rank)))

    def ranks_present(self) -> list[int]:
        stem = file_name(self.stem)
        names = (RankName.of(name) for name in InputFolder.around(self.stem).names() if name.startswith(stem))
        return sorted(name.rank for name in names if name and (name.stem, name.ending) == (stem, self.ending))

    def of_vector(self, vector: str) -> "RankName":
        """Where spio puts a vector of this matrix."""
        return RankName(f"{self.stem}.{vector}", 0, self.ending)


def first_sibling(path: str) -> str | None:
    """The file that stands for this one, if it is there: that of rank 0, and for NAME.rhs that of NAME."""
    name = RankName.of(path)
    if name is None:
        return None
    matrix, _, vector = name.stem.rpartition(".")
    owner = name._replace(stem=matrix) if vector in VECTOR_NAMES else name
    return next((first.path(0) for first in (owner, name) if first.path(0) != path and first.exists(0)), None)
