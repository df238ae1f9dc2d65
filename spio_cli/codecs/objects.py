"""What passes between a codec and the rest: items coming in, and outputs going out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from spio_cli.core.arrays import DType
from spio_cli.core.findings import Findings
from spio_cli.files.sources import Source
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.layouts.row_bands import RowBands
from spio_cli.layouts.shared.base import Layout, arrays_of, index_types, parameters_of, value_dtype
from spio_cli.layouts.shared.plan import Plan
from spio_cli.layouts.shared.reading import Entries, Reading, scan


@dataclass(eq=False, repr=False)
class Header:
    """What a file says of one object. A scan fills in what only the entries can tell."""

    layout: str
    shape: tuple[int, int] | None
    dtype: DType | None
    stored: int | None  # entries as stored; for a padded layout, slots
    name: str | None = None
    base: int = 0
    symmetry: str = "general"  # anything else means that one triangle is stored
    triangle: str = "lower"  # the one that the format prescribes
    index_type: str | None = None
    pointer_type: str | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    comments: list[str] = field(default_factory=list)
    is_vector: bool = False  # the file calls it one; its shape is n × 1
    is_main: bool = False  # the format says that this object is the matrix
    is_assembled: bool = True  # if not, repeated positions are terms of a sum, and no fault
    codec: str | None = None  # the member's own, inside an archive
    aliases: tuple[str, ...] = ()  # other names that --object accepts

    @property
    def nnz(self) -> int | None:
        """The entries of the full matrix, where the header alone tells (taking it to hold no duplicates)."""
        if self.layout == "dense" and self.shape:
            return self.shape[0] * self.shape[1]
        is_plain = self.symmetry == "general" and self.is_assembled and not LAYOUTS[self.layout].padded
        return self.stored if is_plain else None


class StoredObject(NamedTuple):
    """One object of a file. `scan` yields its entries as stored, noting each fault and repairing none."""

    header: Header
    scan: Callable[[Reading], Iterator[Entries]]


class Output(NamedTuple):
    """One object to write. Unless `symmetry` is general, `matrix` and `plan` hold the lower triangle alone."""

    matrix: RowBands
    plan: Plan
    name: str | None
    symmetry: str
    comments: list[str]
    is_vector: bool  # an n × 1 dense layout that should be written as a vector
    full: RowBands  # with both triangles


class Writing(NamedTuple):
    findings: Findings
    dialect: str | None = None
    existing: Source | None = None  # with --append, the file whose objects come first
    index_type: str | None = None  # as asked for; a dense plan has no array that would show it


def stored_layout(layout: Layout, /, **header: Any) -> StoredObject:
    """The item for a layout as stored. Its arrays need only `dtype`, `len` and slicing, so they can stay on disk."""
    arrays = arrays_of(layout)
    values = [array for name, array in arrays.items() if name.endswith("values")]
    index_type, pointer_type = index_types(arrays)
    described: dict[str, Any] = {
        "layout": layout.name,
        "shape": layout.shape,
        "dtype": value_dtype(layout),
        "stored": sum(map(len, values)),
        "base": layout.base,
        "index_type": index_type,
        "pointer_type": pointer_type,
        "parameters": parameters_of(layout) | ({"reorder_rows": True} if "row_order" in arrays else {}),
    }
    return StoredObject(Header(**(described | header)), partial(scan, layout))
