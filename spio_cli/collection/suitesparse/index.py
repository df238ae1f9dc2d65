"""The collection's index, `ssstats.csv`, and choosing matrices from it."""

import csv
import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import NamedTuple, get_type_hints

from spio_cli.core.errors import InputError, Place, UsageError
from spio_cli.core.options.conditions import Condition

# What may become the name of a file or a part of an address.
SAFE_NAME = r"[A-Za-z0-9_][A-Za-z0-9_-]{0,199}"
_HEAD_LINES = 2  # the number of matrices, and a date
_LEAST_COLUMNS = 12
_BYTES_AN_ENTRY = 12
_BYTES_A_ROW = 4


class Listing(NamedTuple):
    """One line of the index. The fields are the keys of --where."""

    id: int
    group: str
    name: str
    rows: int
    cols: int
    nnz: int
    real: bool
    binary: bool
    spatial: bool  # from a 2D or 3D problem
    positive_definite: bool
    pattern_symmetry: float
    numerical_symmetry: float
    kind: str

    @property
    def full_name(self) -> str:
        return f"{self.group}/{self.name}"

    @property
    def csr_bytes(self) -> int:
        """With float64 values. The index does not say how large the download is."""
        return _BYTES_AN_ENTRY * self.nnz + _BYTES_A_ROW * self.rows


def parse_conditions(texts: Iterable[str]) -> list[Condition]:
    return [Condition.parsed(text, get_type_hints(Listing)) for text in texts]


def parse_index(data: bytes, address: str) -> list[Listing]:
    def fault(message: str, line: int) -> InputError:
        hint = "the server may have sent an error page; SPIO_COLLECTION_URL names a mirror"
        return InputError(
            f"this is not the collection's index: {message}", file=address, place=Place(line=line), hint=hint
        )

    lines = data.decode("utf-8-sig", errors="replace").strip().splitlines()
    if not lines or not re.fullmatch(r"\s*[0-9]{1,9}\s*", lines[0]):
        raise fault("it must start with the number of matrices", 1)
    listings = []
    for number, line in enumerate(lines[_HEAD_LINES:], 1):
        try:
            listings.append(_listing(number, next(csv.reader([line]))))
        except (ValueError, csv.Error) as error:
            raise fault(str(error)[:200], number + _HEAD_LINES) from error
    if len(listings) != int(lines[0]):
        raise fault(f"it announces {int(lines[0]):,} matrices, and lists {len(listings):,}", 1)
    return listings


def _listing(number: int, cells: list[str]) -> Listing:
    if len(cells) < _LEAST_COLUMNS:
        raise ValueError(f"a line has {len(cells)} of its {_LEAST_COLUMNS} columns")
    group, name, rows, cols, nnz, real, binary, spatial, definite, in_pattern, in_values, kind = cells[:_LEAST_COLUMNS]
    for word in (group, name):
        if not re.fullmatch(SAFE_NAME, word):
            raise ValueError(f"{word!r} cannot be the name of a group or a matrix")
    # A further column, which older indexes lack, counts the stored zeros too.
    stored = "".join(cells[_LEAST_COLUMNS : _LEAST_COLUMNS + 1]).strip()
    return Listing(
        id=number,
        group=group,
        name=name,
        rows=int(rows),
        cols=int(cols),
        nnz=int(stored or nnz),
        real=real == "1",
        binary=binary == "1",
        spatial=spatial == "1",
        positive_definite=definite == "1",
        pattern_symmetry=float(in_pattern),
        numerical_symmetry=float(in_values),
        kind=kind,
    )


def select(index: list[Listing], names: Sequence[str], conditions: Sequence[Condition]) -> list[Listing]:
    """Those that are named, or else all, as far as every condition holds."""
    candidates = dict.fromkeys(_named(index, name) for name in names) if names else index
    return [each for each in candidates if all(condition.holds_for(each._asdict()) for condition in conditions)]


def _named(index: list[Listing], name: str) -> Listing:
    """The case counts only where it has to."""
    found = [each for each in index if name in (each.name, each.full_name)]
    found = found or [each for each in index if name.lower() in (each.name.lower(), each.full_name.lower())]
    if len(found) > 1:
        choices = ", ".join(each.full_name for each in found)
        raise UsageError(f"{len(found)} matrices are called {name}: {choices}", hint="name one with its group")
    if not found:
        raise UsageError(f"the collection has no matrix called {name!r}", hint=_suggestion(index, name))
    return found[0]


def _suggestion(index: list[Listing], name: str) -> str:
    group = name.rstrip("/")
    if any(each.group == group for each in index):
        return f"{group} is a group; --where group={group} selects all of it"
    if name.isdigit():
        return f"--where id={name} selects by the number"
    by_name = {each.name: each.full_name for each in index}
    close = get_close_matches(name.rpartition("/")[2], by_name, n=1)
    return f"did you mean {by_name[close[0]]}?" if close else "--list --where 'name~WORD' searches the names"
