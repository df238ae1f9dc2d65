"""Options that name rows or columns. Their values are typed, so that an array from Python is never spelt and parsed."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from spio_cli.core.errors import UsageError
from spio_cli.core.options.conditions import Condition
from spio_cli.core.options.declaring import Option
from spio_cli.core.options.kinds import absolute

OF_ENTRIES = ("nnz", "sum")
OWN_PREFIX = "own:"
LABEL_PREFIX = "label:"
"""These two say what a key means where a column of the labels is itself called nnz, sum or id."""
"""The keys of a condition that are no labels."""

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


class Criteria(NamedTuple):
    """Of the places named, or else of all, those that meet every condition."""

    places: Slices | Listing | None = None
    conditions: tuple[Condition, ...] = ()

    @property
    def reads_entries(self) -> bool:
        listed = self.places.items if isinstance(self.places, InMemory) and isinstance(self.places.items, list) else ()
        conditions = (*self.conditions, *conditions_in(listed))
        return any(condition.key.removeprefix(OWN_PREFIX) in OF_ENTRIES for condition in conditions)


class _Words(tuple[str, ...]):
    """The values of a repeated flag. Any other sequence of strings is a Python caller's list."""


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
    repeats = True

    def from_words(self, words: tuple[str, ...]) -> Any:
        return _Words(words) if words else None

    def checked(self, value: Any) -> Criteria:
        if isinstance(value, Criteria):
            return value
        parts = [self._part(each) for each in (value if isinstance(value, _Words) else [value])]
        places = [part for part in parts if not isinstance(part, Condition)]
        if len(places) > 1:
            hint = "a list such as 3,7,10:20 names several; only conditions may be repeated"
            raise UsageError(f"{self.flag} names places twice, as {places[0]} and as {places[1]}", hint=hint)
        return Criteria(places[0] if places else None, tuple(part for part in parts if isinstance(part, Condition)))

    def words(self, value: Criteria) -> list[str]:
        parts = value.conditions if value.places is None else (value.places, *value.conditions)
        return [word for part in parts for word in (self.flag, str(part))]

    def path_in(self, value: Criteria) -> str | None:
        return super().path_in(value.places)

    def with_absolute_path(self, value: Any) -> Any:
        made_absolute = super().with_absolute_path
        return _Words(map(made_absolute, value)) if isinstance(value, _Words) else made_absolute(value)

    def _part(self, value: Any) -> Slices | Listing | Condition:
        if part := _as_slices(value) or self._listing(value) or (isinstance(value, str) and Condition.spelt_in(value)):
            return part
        hint = "for example 0:100 or 3,7,10:20, from 0; 'nnz>=200' in quotes; id=a,b; @FILE with an index or id a line"
        raise self.refusal("a slice, a list, a condition or @FILE", value, hint)


class Ordering(_Listed):
    annotation = "str | Listing"

    def checked(self, value: Any) -> OrderingMethod | Listing:
        if isinstance(value, str) and (match := re.fullmatch(_METHOD, value)):
            return OrderingMethod(match[1] or match[2], parts=int(match[3] or 0))
        if listing := self._listing(value):
            return listing
        raise self.refusal("rcm, degree, random, nd, partition:K or @FILE", value)


def conditions_in(items: Sequence[Any]) -> tuple[Condition, ...]:
    """None unless each item spells one."""
    conditions = []
    for item in items:
        if not (condition := isinstance(item, str) and Condition.spelt_in(item)):
            return ()
        conditions.append(condition)
    return tuple(conditions)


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
