"""What the module of a format offers. It ends with `CODEC = Codec(...)`, which mypy holds to these signatures."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, TypeAlias

from spio_cli.codecs.beside import Extra, Role
from spio_cli.codecs.objects import StoredObject
from spio_cli.core.arrays import DType
from spio_cli.core.findings import Findings
from spio_cli.files.sinks import Sink
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.plan import Plan
from spio_cli.matrix.band import Shape
from spio_cli.matrix.matrix import Matrix

if TYPE_CHECKING:
    from spio_cli.codecs.binary.named_arrays import Arrays
    from spio_cli.files.folders import FolderFormat, FolderSink

Reader: TypeAlias = "Callable[Concatenate[Source, Findings, ...], Sequence[StoredObject | Extra]]"
"""Lists all that a file holds, from its headers alone. It gets the `read_options` that it declared, by keyword."""

Writer: TypeAlias = "Callable[Concatenate[Sink, list[Output], Writing, ...], None]"
"""Writes finished plans. It gets the `write_options` that it declared, by keyword."""

FolderWriter: TypeAlias = "Callable[Concatenate[FolderSink, list[Output], Writing, ...], None]"


class Output(NamedTuple):
    """One object to write. Unless `symmetry` is general, `matrix` and `plan` hold the lower triangle alone."""

    matrix: Matrix
    plan: Plan
    symmetry: str
    is_vector: bool  # an n × 1 dense layout that should be written as a vector
    full: Matrix  # with both triangles
    role: Role | None = None  # None for the main matrix
    stored_dtype: DType | None = None  # a narrower type than the plan's, which the input had and all values fit
    original: Any = None  # that of its stored object, if it is unchanged and comes from a file of this codec

    @property
    def name(self) -> str | None:
        return self.matrix.notes.name

    @property
    def comments(self) -> Sequence[str]:
        return self.matrix.notes.comments


class Share(NamedTuple):
    """Where one rank's rows lie in the whole matrix."""

    rows: range
    cols: range  # those whose unknowns the rank owns
    shape: Shape  # of the whole
    nnz: int  # of the whole
    base: int  # which a vector's plan does not show


class Candidate(NamedTuple):
    """An object that might be written, before it is read."""

    name: str | None
    role: Role
    shape: Shape | None
    is_vector: bool


class Writing(NamedTuple):
    """What a writer is told besides its outputs."""

    findings: Findings
    remarks: list[str]  # a writer adds a few words on whatever a user of the file must know, for the summary
    variant: str | None = None  # of those that the codec declares
    dialect: str | None = None
    index_type: str | None = None  # as asked for; a dense plan has no array that would show it
    existing: Source | None = None  # with --append, the file whose objects come first
    share: Share | None = None  # for a codec that writes a file a rank
    extras: Sequence[Extra] = ()  # to be copied: they come from a file of this codec, and each has an `original`


def _always(*_: object) -> bool:
    return True


class Codec(NamedTuple):
    objects: "Reader | None" = None
    write: "Writer | None" = None

    recognise: Callable[[Source], bool] = _always
    """A closer look at a file that matches the declared signature."""

    can_follow: Callable[[Candidate, Candidate, list[Candidate]], bool] = _always
    """Whether an object can be written after the main one, and after those that follow it already."""

    names_for: Callable[[list[str | None]], Sequence[str | None]] = list
    """What objects with these names are called once they are written."""

    arrays: "Callable[[Source], Arrays] | None" = None
    """All the arrays of a container, for --input-arrays."""

    shown_base: Callable[[Source], int | None] | None = None
    """For a format that does not record its base: the one that a file's content proves, if any."""

    write_folder: "FolderWriter | None" = None
    folder: "FolderFormat | None" = None
