"""What a reader finds in a file: objects, each with a header and a way to go through its entries."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple, NoReturn

import numpy as np

from spio_cli.codecs.beside import ALONG_COLS, ALONG_ROWS, NO_AXES, Axes, Role
from spio_cli.core.arrays import DType
from spio_cli.core.errors import InputError
from spio_cli.core.findings import Findings
from spio_cli.core.names import RHS_NAME
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.layouts.shared.base import (
    Layout,
    arrays_of,
    index_types,
    parameters_of,
    scan_layout,
    slots_of,
    value_dtype,
)
from spio_cli.layouts.shared.scanning import Reading, Scan, swapped
from spio_cli.matrix.band import Shape
from spio_cli.matrix.matrix import NO_LABELS, LabelPair, Notes

EITHER_TRIANGLE = "either"
_OTHER_TRIANGLE = {"lower": "upper", "upper": "lower", EITHER_TRIANGLE: EITHER_TRIANGLE}


class Header(NamedTuple):
    """What a file claims of one object. What only the entries can tell comes back from reading them."""

    layout: str
    shape: Shape | None
    dtype: DType
    stored: int | None  # entries as stored; for a padded layout, slots
    base: int = 0
    symmetry: str = "general"  # anything else means that one triangle is stored
    triangle: str = "lower"  # the one that the format prescribes
    index_type: str | None = None
    pointer_type: str | None = None
    parameters: Mapping[str, Any] = MappingProxyType({})
    is_vector: bool = False  # the file calls it one; its shape is n × 1
    own_dtype: DType | None = None  # the file's, if it is read as another: truth values in a table are numbers
    is_assembled: bool = True  # if not, repeated positions are terms of a sum, and no fault
    repeats: str = "sum"  # what the format's owner makes of a repeated position: "sum", "min", "first" or "error"

    @property
    def nnz(self) -> int | None:
        """The entries of the full matrix, where the header alone tells (taking it to hold no duplicates)."""
        if self.layout == "dense" and self.shape:
            return self.shape[0] * self.shape[1]
        is_plain = self.symmetry == "general" and self.is_assembled and not LAYOUTS[self.layout].padded
        return self.stored if is_plain else None


def no_labels(shape: Shape) -> LabelPair:
    return NO_LABELS


@dataclass(frozen=True, eq=False, repr=False)
class StoredObject:
    """A matrix or a vector in a file. `scan` yields its entries as stored, noting each fault and repairing none."""

    header: Header
    scan: Scan
    name: str | None = None
    comments: Sequence[str] = ()
    is_main: bool = False  # the format says that this object is the matrix
    role: Role | None = None  # beside the main matrix, where the format says
    axes: Axes = NO_AXES  # likewise
    original: Any = None  # what its own codec needs to copy it, unchanged, into a new file
    aliases: tuple[str, ...] = ()  # other names that --object accepts
    member_codec: str | None = None  # inside an archive
    is_placeholder: bool = False  # it stands for a main matrix that the file lacks, and is none of its objects
    is_slow_to_slice: bool = False  # so its arrays are best read in large parts
    is_held: bool = False  # its entries have been read already, and wait in memory for the first scan
    holds_bounds: bool = False  # so an infinity is an ordinary value
    remark: str | None = None  # for the summary line of a conversion
    may_be_half: bool = False  # it lies in one triangle, and the format does not say whether that stands for both
    axis_names: tuple[str, str] | None = None  # what its rows and columns are, where its codec cannot say
    fault: InputError | None = None  # why not even its header could be read
    labels: Callable[[Shape], LabelPair] = no_labels
    """Reads the labels, and checks them against the final shape. Without a shape in the header, a scan comes first."""
    find_base: Callable[[], int] | None = None  # where only the entries show what the file counts from
    scan_with_repeats: Scan | None = None  # where `scan` leaves out the entries that the format's owner replaces

    def notes(self, shape: Shape, findings: Findings) -> Notes:
        labels = NO_LABELS if findings.damaged else self.labels(shape)
        return Notes(name=self.name, comments=self.comments, is_placeholder=self.is_placeholder).with_labels(labels)

    def with_header(self, **claims: Any) -> "StoredObject":
        return replace(self, header=self.header._replace(**claims))

    def with_all_repeats(self) -> "StoredObject":
        """For a user whose own rule for repeated positions overrides the format's."""
        if self.scan_with_repeats is None:
            return self
        return replace(self.with_header(is_assembled=True), scan=self.scan_with_repeats)

    def in_role(self, role: Role, main: Shape | None) -> "StoredObject":
        """As a vector of the system, or as facts about its rows. One of another length is left without a role."""
        is_unknowns = role in (Role.SOLUTION, Role.GUESS)
        if main and self.header.shape and self.header.shape[0] != main[1 if is_unknowns else 0]:
            return self
        aliases = (*self.aliases, RHS_NAME, "rhs") if role is Role.RHS else self.aliases
        return replace(self, role=role, axes=ALONG_COLS if is_unknowns else ALONG_ROWS, aliases=aliases)

    def transposed(self) -> "StoredObject":
        """For a file that holds the arrays of the transpose."""
        assert self.header.shape
        turned = self.with_header(shape=self.header.shape[::-1], triangle=_OTHER_TRIANGLE[self.header.triangle])

        def labels(shape: Shape) -> LabelPair:
            return self.labels(shape[::-1])[::-1]

        return replace(turned, scan=lambda reading: swapped(self.scan(reading)), labels=labels)


def unreadable(fault: InputError, name: str | None = None) -> StoredObject:
    """It keeps the place of a damaged object, so that --object can still reach the others."""

    def scan(reading: Reading) -> NoReturn:
        raise fault

    return StoredObject(Header("coo", shape=None, dtype=np.dtype(np.float64), stored=None), scan, name, fault=fault)


def placeholder(shape: Shape, name: str) -> StoredObject:
    header = Header("csr", shape, np.dtype(np.float32), stored=0)
    return StoredObject(header, lambda reading: iter(()), name, is_placeholder=True)


def stored_layout(layout: Layout, *, name: str | None = None, is_vector: bool = False) -> StoredObject:
    """The object for a layout as stored. Its arrays need only `dtype`, `len` and slicing, so they can stay on disk."""
    arrays = arrays_of(layout)
    index_type, pointer_type = index_types(arrays)
    parameters = parameters_of(layout)
    if "row_order" in arrays:
        parameters["reorder_rows"] = True
    header = Header(
        layout=layout.name,
        shape=layout.shape,
        dtype=value_dtype(layout),
        stored=slots_of(layout),
        base=layout.base,
        index_type=index_type,
        pointer_type=pointer_type,
        parameters=parameters,
        is_vector=is_vector,
    )
    return StoredObject(header, partial(scan_layout, layout), name=name)
