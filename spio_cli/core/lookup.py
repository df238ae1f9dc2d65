"""A message that blames a row comes with the command that shows that row."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from spio_cli.core.errors import Place, RequestError
from spio_cli.core.findings import Finding


def as_argument(path: str) -> str:
    """A name that starts with a dash would be taken for an option."""
    return f"./{path}" if path.startswith("-") and path != "-" else path


def with_lookup(hint: str | None, place: Place, path: str, words: Sequence[str]) -> str:
    """`words` are the options that give the matrix which the place is in."""
    row = (place.row or 0) - (place.base or 0)
    command = shlex.join(["spio", "info", as_argument(path), *words, "--entries", f"{row},:"])
    return "; ".join(filter(None, [hint, f"to see row {place.row}: {command}"]))


def with_lookups(findings: list[Finding], path: str, words: Sequence[str]) -> list[Finding]:
    def amended(finding: Finding) -> Finding:
        if not finding.places or finding.places[0].row is None:
            return finding
        own = ["--object", finding.object.removeprefix("object ")] if finding.object else []
        return replace(finding, hint=with_lookup(finding.hint, finding.places[0], path, [*words, *own]))

    return list(map(amended, findings))


@contextmanager
def reached_by(words: Sequence[str]) -> Iterator[None]:
    """A row that is blamed inside is one of the matrix after these changes, unless an inner block has said so."""
    try:
        yield
    except RequestError as error:
        if error.changes is None:
            error.changes = list(words)
        raise


@contextmanager
def rows_of(path: str | None, words: Sequence[str], base: int) -> Iterator[None]:
    """A row that is blamed inside is told in this file's base. `path` is None if it cannot be read again."""
    try:
        yield
    except RequestError as error:
        if error.place and error.place.row is not None and error.file_base is None:
            error.file_base = base
            if path:
                error.hint = with_lookup(
                    error.hint, error.place.counted_from(base), path, [*words, *(error.changes or ())]
                )
        raise
