"""What a file holds beside its main matrix: the words for each object's part, and all that is no object."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeAlias, runtime_checkable

if TYPE_CHECKING:
    from spio_cli.matrix.labels import Labels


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

ANNDATA_GROUPS: dict[str, Axes] = {
    "layers": BOTH_AXES,
    "obsm": ALONG_ROWS,
    "varm": ALONG_COLS,
    "obsp": ("rows", "rows"),
    "varp": ("cols", "cols"),
    "uns": NO_AXES,
}
"""A name such as obsm/X_pca tells an object's axes, in any file."""

RAW = "raw/X"
"""AnnData's matrix with the same cells, and genes of its own."""


@runtime_checkable
class Movable(Protocol):
    """An original whose codec can copy some of its rows."""

    def taken(self, positions: Any) -> "Movable | None": ...

    def held(self) -> "HeldTable | None":
        """In memory, if it is a table."""


class HeldTable(NamedTuple):
    """The original of an extra with a row for each row or column of the matrix, whose ids it shares."""

    labels: "Labels"

    def taken(self, positions: Any) -> "HeldTable":
        return HeldTable(self.labels.taken(positions))

    def held(self) -> "HeldTable":
        return self


@dataclass(frozen=True, eq=False)
class Extra:
    """Something in a file that spio does not interpret. A reader lists these with its objects."""

    name: str
    kind: str  # one noun of the format's own, such as "string", "struct", "group", "attribute" or "column"
    axes: Axes = NO_AXES
    original: Any = None  # what its own codec needs to copy it into a new file; None if that codec cannot
    value: Any = None  # a number, a text or an array of those, which another format may have room for


FORM = "form"
"""The kind of an extra that is no content but a way of storing it, which spio would not write again: MAT 7.3, say."""
