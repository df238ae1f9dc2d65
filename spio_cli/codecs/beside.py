"""What a file holds beside its main matrix: the words for each object's part, and all that is no object."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any, Literal, TypeAlias


class Role(StrEnum):
    """What an object is to the main matrix."""

    RHS = auto()
    SOLUTION = auto()
    GUESS = auto()
    VECTOR = auto()  # one of those three, and nothing tells which
    ANNOTATION = auto()  # facts about the rows or columns, which go where those go and keep their values
    MATRIX = auto()  # an operator of its own, such as the M of K x = λ M x


Axis: TypeAlias = Literal["rows", "cols"]
Axes: TypeAlias = tuple[Axis | None, Axis | None]
"""For the rows and the columns of an object, the axis of the main matrix that each runs along, if any."""

NO_AXES: Axes = (None, None)
ALONG_ROWS: Axes = ("rows", None)
ALONG_COLS: Axes = ("cols", None)
BOTH_AXES: Axes = ("rows", "cols")


@dataclass(frozen=True, eq=False)
class Extra:
    """Something in a file that spio does not interpret. A reader lists these with its objects."""

    name: str
    kind: str  # one noun of the format's own, such as "string", "struct", "group", "attribute" or "column"
    axes: Axes = NO_AXES
    original: Any = None  # what its own codec needs to copy it into a new file; None if that codec cannot


FORM = "form"
"""The kind of an extra that is no content but a way of storing it, which spio would not write again: MAT 7.3, say."""
