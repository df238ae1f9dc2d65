"""The numbers that say what each object of a PETSc file is."""

from typing import Any, NamedTuple

VECTOR = 1211214
MATRIX = 1211216
INDEX_SET = 1211218
CLASS_IDS = range(1211211, 1211226)

DENSE = -1  # in place of a matrix's count of entries


class IndexSet(NamedTuple):
    """The original of one. PETSc loads objects in order, so its place matters."""

    objects_before: int
    indices: Any
