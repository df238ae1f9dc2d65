"""A matrix with all that belongs to it. No entry is read until a member is asked for its matrix."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from spio_cli.codecs.beside import BOTH_AXES, Axes, Extra, Role
from spio_cli.codecs.contents import Contents
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.context import Context
from spio_cli.core.lookup import reached_by, rows_of
from spio_cli.matrix import derive
from spio_cli.matrix.band import Shape
from spio_cli.matrix.matrix import Matrix
from spio_cli.transforms.shared.effects import Effect


class Origin(NamedTuple):
    """How a member was stored."""

    codec: CodecSpec | None  # inside an archive the member's own; None for what was joined from several files
    stored: StoredObject
    assemble: Callable[..., Matrix]  # takes a stored object, and perhaps a `watcher`; as the reading options say
    path: str | None = None  # if a further command could read the same object from it
    words: Sequence[str] = ()  # the options that it would need


@dataclass(frozen=True, eq=False, repr=False)
class Member:
    """A matrix or a vector of a dataset."""

    read: Callable[[], Matrix]
    shape: Shape | None  # None while only the entries could tell
    name: str | None = None
    position: int = 0  # among the objects of its file; no step changes it
    role: Role = Role.MATRIX
    axes: Axes = BOTH_AXES
    is_vector: bool = False  # it is n × 1, and should be stored as a vector
    origin: Origin | None = None
    is_as_stored: bool = False
    original: Any = None  # what its codec needs to copy it as it is now

    @classmethod
    def of(cls, matrix: Matrix, *, is_vector: bool = False) -> "Member":
        return cls(lambda: matrix, matrix.shape, name=matrix.notes.name, is_vector=is_vector)

    @property
    def label(self) -> str:
        return self.name or f"object {self.position}"

    @property
    def header(self) -> Header | None:
        return self.origin.stored.header if self.origin else None

    @property
    def is_placeholder(self) -> bool:
        """It gives the axes and their labels, in a file that has no main matrix."""
        return self.origin is not None and self.origin.stored.is_placeholder

    @property
    def is_dense(self) -> bool:
        return self.header is not None and self.header.layout == "dense"

    def holding(self, matrix: Matrix) -> "Member":
        return replace(self, read=lambda: matrix, shape=matrix.shape, is_as_stored=False, original=None)

    def then(self, change: Callable[[Matrix], Matrix], shape: Shape | None) -> "Member":
        """The change waits until the matrix is asked for. `shape` is the one that it gives."""
        return replace(self, read=lambda: change(self.read()), shape=shape, is_as_stored=False, original=None)

    def transposed(self) -> "Member":
        turned = self.then(derive.transpose_of, self.shape and self.shape[::-1])
        if self.origin and self.is_as_stored and self.shape:  # swapped as they are read, entries are sorted only once
            return replace(turned, read=partial(self.origin.assemble, self.origin.stored.transposed()))
        return turned

    @contextmanager
    def blamed(self, changes: Sequence[str]) -> Iterator[None]:
        """A refusal inside that names a row gets the command that shows it, after these changes."""
        if self.origin is None:
            yield
            return
        with rows_of(self.origin.path, self.origin.words, self.origin.stored.header.base), reached_by(changes):
            yield


class Stale(NamedTuple):
    """A companion that a step has made meaningless."""

    member: Member
    cause: str
    hint: str | None = None
    is_needed: bool = False  # it may be the right-hand side, so an output with room for it cannot do without it


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    main: Member | None
    context: Context
    companions: tuple[Member, ...] = ()
    extras: tuple[Extra, ...] = ()
    name: str | None = None  # of the one file that it was loaded from
    contents: Contents | None = None  # of that file, which is still open
    paths: tuple[str, ...] = ()  # of all files that it comes from, that one first
    passed_over: tuple[str, ...] = ()  # what those hold besides, if --object has picked one object
    axis_names: tuple[str, str] | None = None  # what the rows and the columns are, where the format says
    is_numbered_by_spio: bool = False  # only the labels say which row is which
    stale: tuple[Stale, ...] = ()
    effects: tuple[Effect, ...] = ()  # of the steps so far
    has_several_systems: bool = False  # each had effects of its own, and these are the first one's
    remarks: tuple[str, ...] = ()  # for the summary
    words: tuple[str, ...] = ()  # those steps, as on a command line

    @property
    def members(self) -> list[Member]:
        """Those that the options are about come first."""
        subjects = self.subjects
        return [*subjects, *(member for member in self.companions if self.main or member.role is not Role.MATRIX)]

    @property
    def subjects(self) -> list[Member]:
        """What the options are about: the main matrix, or without one every matrix."""
        return [self.main] if self.main else [member for member in self.companions if member.role is Role.MATRIX]

    @property
    def lead(self) -> Member:
        """The matrix whose rows and columns are the dataset's axes. Its entries decide an order or a scaling."""
        return next(member for member in self.subjects if member.axes == BOTH_AXES)

    @property
    def first_matrix(self) -> Member:
        """What `info` describes, and a manifest pins as the main one."""
        if (self.main and not self.main.is_placeholder) or not self.companions:
            return self.require_main()
        return min(self.companions, key=lambda member: (member.is_vector, member.position))

    def require_main(self) -> Member:
        if self.main is None or self.main.is_placeholder:
            assert self.contents
            raise self.contents.no_main_matrix()
        return self.main

    def matrix(self) -> Matrix:
        """Reads the main one."""
        return self.require_main().read()

    def alone(self) -> "Dataset":
        """For a job that has no use for what lies beside the main matrix."""
        return replace(self, main=self.require_main(), companions=(), extras=())

    def at(self, position: int) -> Member:
        return next(member for member in self.members if member.position == position)

    def with_members(self, change: Callable[[Member], Member]) -> "Dataset":
        return replace(self, main=self.main and change(self.main), companions=tuple(map(change, self.companions)))
