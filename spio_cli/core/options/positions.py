"""Options that name rows or columns. Their values are typed, so that an array from Python is never spelt and parsed."""

import re
from typing import Any, NamedTuple, TypeAlias

from spio_cli.core.options.declaring import Option
from spio_cli.core.options.kinds import absolute

_METHOD = r"(rcm|degree|random|nd)|(partition):([1-9][0-9]{0,8})"
_INDEX = r"\s*(-?[0-9]{1,18})?\s*"
_SLICE = rf"{_INDEX}(?::{_INDEX}(?::{_INDEX})?)?"
_MOST_SPELT = 20  # a longer array stands in a command line as a file would


class Slices(NamedTuple):
    """As in 3,7,10:20."""

    parts: tuple[int | slice, ...]

    def __str__(self) -> str:
        return ",".join(map(_spelt, self.parts))


class InFile(NamedTuple):
    """An index or a label on each line."""

    path: str

    def __str__(self) -> str:
        return f"@{self.path}"


class InMemory(NamedTuple):
    """A Python caller's indices, labels or mask."""

    items: Any

    def __str__(self) -> str:
        are_indices = len(self.items) <= _MOST_SPELT and all(re.fullmatch(r"-?\d+", str(item)) for item in self.items)
        return (",".join(map(str, self.items)) or "0:0") if are_indices else "@FILE"


class OrderingMethod(NamedTuple):
    name: str
    parts: int = 0  # of a partition

    def __str__(self) -> str:
        return f"{self.name}:{self.parts}" if self.parts else self.name


Listing: TypeAlias = InFile | InMemory


class _Listed(Option[Any]):
    def is_given(self, value: Any) -> bool:
        """An empty list names no row."""
        return value is not None

    def path_in(self, value: Any) -> str | None:
        return value.path if isinstance(value, InFile) else None

    def with_absolute_path(self, value: Any) -> Any:
        return f"@{absolute(value[1:])}" if str(value).startswith("@") else value

    def _listing(self, value: Any) -> Listing | None:
        if isinstance(value, str):
            return InFile(value[1:]) if re.match("(?s)@.", value) else None
        if not hasattr(value, "__iter__") or isinstance(value, bytes):
            return None
        return InMemory(value if hasattr(value, "__array__") else list(value))


class Selection(_Listed):
    annotation = "str | slice | Listing"
    metavar = "SEL"

    def checked(self, value: Any) -> Slices | Listing:
        if selection := _as_slices(value) or self._listing(value):
            return selection
        hint = "count from 0, as in Python: 0:100 or ::2 or 3,7,10:20; @FILE has an index or a label a line"
        raise self.refusal("a slice, a list or @FILE", value, hint)


class Ordering(_Listed):
    annotation = "str | Listing"

    def checked(self, value: Any) -> OrderingMethod | Listing:
        if isinstance(value, str) and (match := re.fullmatch(_METHOD, value)):
            return OrderingMethod(match[1] or match[2], parts=int(match[3] or 0))
        if listing := self._listing(value):
            return listing
        raise self.refusal("rcm, degree, random, nd, partition:K or @FILE", value)


def parse_slices(text: str) -> Slices | None:
    parts: list[int | slice] = []
    for word in text.split(","):
        match = re.fullmatch(_SLICE, word)
        if not (match and word.strip()):
            return None
        start, stop, step = (int(number) if number else None for number in match.groups())
        if step == 0:
            return None
        parts.append(slice(start, stop, step) if ":" in word else int(word))
    return Slices(tuple(parts))


def _as_slices(value: Any) -> Slices | None:
    if isinstance(value, str):
        return parse_slices(value)
    if isinstance(value, range):
        # A range that counts down to 0 stops at -1, which in a slice would be the last row.
        stop = None if value and value.stop < 0 <= value[-1] else value.stop
        return Slices((slice(value.start, stop, value.step),))
    if isinstance(value, slice):
        are_whole = all(bound is None or _is_index(bound) for bound in (value.start, value.stop, value.step))
        return Slices((value,)) if are_whole and value.step != 0 else None
    return Slices((int(value),)) if _is_index(value) else None


def _is_index(value: Any) -> bool:
    return hasattr(value, "__index__") and not hasattr(value, "__len__") and not isinstance(value, bool)


def _spelt(part: int | slice) -> str:
    if isinstance(part, int):
        return str(part)
    bounds = ("" if bound is None else str(bound) for bound in (part.start, part.stop, part.step))
    return ":".join(bounds).removesuffix(":")
