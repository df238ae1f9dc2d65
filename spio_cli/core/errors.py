"""The errors that spio raises, each with its exit code, and the places that they point at."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from spio_cli.core.rules import Rule
from spio_cli.native.errors import KernelError

EXIT_CHECK_FAILED = 1
EXIT_INTERRUPTED = 130


class Place(NamedTuple):
    """Somewhere in a file or a matrix. Lines count from 1, bytes and positions from 0, row and col from `base`."""

    line: int | None = None
    byte: int | None = None
    array: str | None = None
    position: int | None = None
    row: int | None = None
    col: int | None = None
    base: int | None = None

    def __str__(self) -> str:
        parts = [
            f"line {self.line}" if self.line is not None else "",
            f"byte {self.byte}" if self.byte is not None else "",
            f"{self.array}[{self.position}]" if self.position is not None else self.array,
            f"entry ({self.row}, {self.col}) counting from {self.base}" if self.col is not None else "",
            f"row {self.row} counting from {self.base}" if self.row is not None and self.col is None else "",
        ]
        return ", ".join(filter(None, parts))

    def counted_from(self, base: int) -> "Place":
        shift = base - (self.base or 0)
        row, col = (None if index is None else index + shift for index in (self.row, self.col))
        return self._replace(row=row, col=col, base=base)


def entry_place(row: int, col: int, base: int = 0) -> Place:
    """The place of the entry whose indices, counted from 0, are `row` and `col`."""
    return Place(row=int(row) + base, col=int(col) + base, base=base)


class SpioError(Exception):
    """Anything that spio refuses. `message` gives the cause and `hint` the way out."""

    exit_code = EXIT_CHECK_FAILED

    def __init__(
        self,
        message: str,
        *,
        hint: str | None = None,
        file: str | None = None,
        place: Place | None = None,
        excerpt: tuple[str, int] | None = None,
        rule: Rule | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.file = file
        self.place = place
        self.excerpt = excerpt  # a line of the file, and the column to point at
        self.first_lines: list[str] = []  # of a file that fits several readings
        self.rule = rule  # what `verify` calls this fault; None if the file could not be opened or recognised
        self.file_base: int | None = None  # what the text counts rows from, where `place` has another base
        self.changes: list[str] | None = None  # the options that made the matrix which `place` is in

    def __str__(self) -> str:
        place = self.place
        if place and self.file_base is not None:
            place = place.counted_from(self.file_base)
        return located(self.file, place, self.message)


class CheckError(SpioError):
    """A check or a comparison failed."""


class UsageError(SpioError):
    """The options are wrong or contradict each other."""

    exit_code = 2


class InputError(SpioError):
    """The input cannot be read, or is malformed."""

    exit_code = 3


class RequestError(SpioError):
    """The request cannot be met: it would lose something, is too large, or needs what is not installed."""

    exit_code = 4


class OutputError(SpioError):
    """The output could not be written."""

    exit_code = 5


class InternalError(SpioError):
    """A fault in spio itself."""

    exit_code = 70


class SpioWarning(UserWarning):
    """A notice from `read`, which has no report to put it in."""


def as_spio_error(error: Exception, file: str | None) -> SpioError:
    """Any failure as one that has a message and an exit code."""
    if isinstance(error, SpioError):
        return error
    if isinstance(error, KernelError):
        return RequestError(str(error), hint=error.hint)
    if isinstance(error, MemoryError) or "can't start new thread" in str(error):
        return RequestError("out of memory", file=file, hint="a lower --memory-limit makes spio use temporary files")
    hint = "this is a bug in spio; SPIO_DEBUG=1 prints a traceback to report"
    return InternalError(f"{type(error).__name__}: {error}", file=file, hint=hint)


def located(file: str | None, place: Place | None, message: str) -> str:
    """`file:line: message`, as compilers write it."""
    if file and place and place.line is not None:
        return f"{file}:{place.line}: {message}"
    return ": ".join(filter(None, [file, str(place or ""), message]))


def missing_extra(purpose: str, extra: str) -> RequestError:
    return RequestError(
        f"{purpose} needs the optional extra '{extra}'",
        hint=f"pip install 'spio-cli[{extra}]', or in a clone: pip install '.[{extra}]'",
    )


def unknown_name(what: str, name: object, known: Iterable[Any]) -> UsageError:
    from difflib import get_close_matches

    names = [str(choice) for choice in known]
    close = get_close_matches(str(name).lower(), names, n=1)
    suggestion = f"did you mean {close[0]}? " if close else ""
    return UsageError(f"unknown {what} {name!r}", hint=f"{suggestion}The choices are {', '.join(names)}")


@contextmanager
def naming(path: str) -> Iterator[None]:
    """Any error inside that names no file is about this one."""
    try:
        yield
    except SpioError as error:
        error.file = error.file or ("<stdin>" if path == "-" else path)
        raise
