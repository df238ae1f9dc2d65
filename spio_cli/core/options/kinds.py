"""The kinds of value that an option can take, each with its checks."""

import math
import os
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from spio_cli.core.errors import UsageError, unknown_name
from spio_cli.core.limits import INT32_MAX
from spio_cli.core.options.declaring import Option
from spio_cli.core.units import parse_size

Value = TypeVar("Value")

_LONGEST_NUMBER = 18  # digits that are sure to fit int64


class Switch(Option[bool]):
    annotation = "bool"

    def __init__(self, help: str, **details: Any) -> None:
        super().__init__(help, default=False, **details)

    def checked(self, value: Any) -> bool:
        if value not in (True, False):
            raise self.refusal("True or False", value)
        return bool(value)

    def words(self, value: Any) -> list[str]:
        return [self.flag]


class Text(Option[Value]):
    def checked(self, value: Any) -> Any:
        if not isinstance(value, str):
            raise self.refusal("text", value)
        return value


class Words(Text[str | None]):
    """One of the `choices`, or several with commas between. It stays one text."""

    def __init__(self, help: str, choices: Iterable[str], *, noun: str, **details: Any) -> None:
        super().__init__(help, **details)
        self.choices = tuple(choices)
        self._noun = noun

    def checked(self, value: Any) -> Any:
        for word in super().checked(value).split(","):
            if word.strip() not in self.choices:
                raise unknown_name(self._noun, word.strip(), self.choices)
        return value


class File(Option[str | None]):
    annotation = "Path"
    metavar = "FILE"

    def checked(self, value: Any) -> str:
        if not isinstance(value, str | bytes | os.PathLike):
            raise self.refusal("a path", value)
        return os.fsdecode(value)

    def path_in(self, value: Any) -> str | None:
        return value if isinstance(value, str) else None

    def with_absolute_path(self, value: Any) -> str:
        return absolute(value)


class FileOrObject(File):
    """A file, or the name of an object beside the matrix. Python's functions load a matrix that stands in its place."""

    annotation = "Readable | Matrix"

    def checked(self, value: Any) -> Any:
        return super().checked(value) if isinstance(value, str | bytes | os.PathLike) else value

    def with_absolute_path(self, value: Any) -> str:
        return absolute(value) if os.path.exists(value) else value


class FileOrIds(File):
    """In Python, a matrix with labels or the ids themselves may stand for the file."""

    annotation = "Path | Matrix | Listing"

    def checked(self, value: Any) -> Any:
        return super().checked(value) if isinstance(value, str | bytes | os.PathLike) else value

    def words(self, value: Any) -> list[str]:
        return [self.flag, value if isinstance(value, str) else "FILE"]


class Folder(File):
    metavar = "DIR"


class NameOrIndex(Option[str | int | None]):
    annotation = "str | int"
    metavar = "NAME|INDEX"


class OneOf(Option[Value]):
    """`noun` is what a refusal calls the value. `resolve` accepts more spellings than are listed, or raises."""

    def __init__(
        self,
        help: str,
        choices: Iterable[Any],
        *,
        noun: str | None = None,
        resolve: Callable[[str], object] | None = None,
        **details: Any,
    ) -> None:
        super().__init__(help, **details)
        self.choices = tuple(choices)
        self.annotation = "str" if resolve else f"Literal[{', '.join(map(repr, self.choices))}]"
        self._noun = noun
        self._resolve = resolve

    def checked(self, value: Any) -> Any:
        if value in self.choices:
            return self.choices[self.choices.index(value)]
        if self._resolve and isinstance(value, str):
            self._resolve(value)
            return value
        raise unknown_name(self._noun or f"value of {self.flag}", value, self.choices)


class ValueType(OneOf[str | None]):
    """One of NumPy's names for a type. In Python the type itself will do."""

    metavar = "TYPE"

    def __init__(self, help: str, choices: Iterable[str], **details: Any) -> None:
        super().__init__(help, choices, **details)
        self.annotation = "Any"

    def checked(self, value: Any) -> Any:
        return super().checked(getattr(value, "__name__", str(value)))


class Names(Option[tuple[str, ...]]):
    """The flag may be repeated. Where the `choices` are known, one word may list several with commas."""

    annotation = "Sequence[str]"
    repeats = True

    def __init__(self, help: str, choices: Iterable[str] = (), *, noun: str = "name", **details: Any) -> None:
        super().__init__(help, default=(), **details)
        self.choices = tuple(choices)
        self._noun = noun

    def checked(self, value: Any) -> tuple[str, ...]:
        names = [value] if isinstance(value, str) else list(value)
        if self.choices:
            names = [name.strip() for words in names for name in str(words).split(",")]
            for name in names:
                if name not in self.choices:
                    raise unknown_name(self._noun, name, self.choices)
        return tuple(dict.fromkeys(names))

    def words(self, value: Any) -> list[str]:
        return [word for name in value for word in (self.flag, name)]


class Whole(Option[Value]):
    annotation = "int"
    word_type = int
    metavar = "N"

    def __init__(self, help: str, *, least: int, most: int = INT32_MAX, multiple_of: int = 1, **details: Any) -> None:
        super().__init__(help, **details)
        self._least = least
        self._most = most
        self._multiple_of = multiple_of

    def checked(self, value: Any) -> Any:
        if not _is_whole(value):
            raise self.refusal("a whole number", value)
        if not self._least <= value <= self._most:
            raise UsageError(f"{self.flag} must be from {self._least} to {self._most}, not {value}")
        if value % self._multiple_of:
            raise UsageError(f"{self.flag} must be a multiple of {self._multiple_of}, not {value}")
        return int(value)


class Amount(Option[Value]):
    """A real number that is 0 or more."""

    annotation = "float"
    word_type = float

    def checked(self, value: Any) -> Any:
        if not hasattr(value, "__float__"):
            raise self.refusal("a number", value)
        if not value >= 0:
            raise UsageError(f"{self.flag} must be 0 or more")
        return float(value)


class Number(Option[Any]):
    """A finite real number, or one of `names`."""

    def __init__(self, help: str, *, names: tuple[str, ...] = (), allows_zero: bool = True, **details: Any) -> None:
        super().__init__(help, **details)
        self.annotation = "str | float" if names else "float"
        self._names = names
        self._allows_zero = allows_zero

    def checked(self, value: Any) -> str | float:
        if value in self._names:
            return str(value)
        try:
            number = float(value)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not math.isfinite(number) or not (number or self._allows_zero):
            wanted = "a finite real number" + ("" if self._allows_zero else " other than 0")
            raise self.refusal(" or ".join(filter(None, [", ".join(self._names), wanted])), value)
        return number


class Size(Option[int | None]):
    """Bytes, as a number or as text such as 512M."""

    annotation = "int | str"
    metavar = "SIZE"

    def checked(self, value: Any) -> int:
        if not (isinstance(value, str) or hasattr(value, "__float__")):
            raise self.refusal("a size", value, hint="write it like 512M, 4GiB or 2GB")
        size = parse_size(value) if isinstance(value, str) else value
        if not 0 < size < float("inf"):
            raise UsageError(f"{self.flag} must be above 0")
        return int(size)


class Sides(Option[Value]):
    """Rows and columns: a pair, "RxC", or one number for both. Each of `names` may stand in their place."""

    annotation = "tuple[int, int] | int | str"

    def __init__(
        self, help: str, *, bounds: tuple[int, int] | None = None, names: tuple[str, ...] = (), **details: Any
    ) -> None:
        super().__init__(help, metavar="|".join(["RxC", *names]), **details)
        self._bounds = bounds
        self._names = names

    def checked(self, value: Any) -> Any:
        if isinstance(value, str) and value in self._names:
            return value
        sides = value if isinstance(value, tuple | list) else self._parsed(str(value))
        if len(sides) != 2 or not all(map(_is_whole, sides)):
            raise self._no_pair(value)
        if self._bounds:
            least, most = self._bounds
            if not all(least <= side <= most for side in sides):
                raise UsageError(f"each side of {self.flag} must be from {least} to {most}")
        return int(sides[0]), int(sides[1])

    def words(self, value: Any) -> list[str]:
        return [self.flag, value if isinstance(value, str) else f"{value[0]}x{value[1]}"]

    def _parsed(self, text: str) -> tuple[int, int]:
        words = text.lower().replace("×", "x").split("x")
        are_numbers = all(word.isascii() and word.isdigit() and len(word) <= _LONGEST_NUMBER for word in words)
        if len(words) > 2 or not are_numbers:
            raise self._no_pair(text)
        return int(words[0]), int(words[-1])

    def _no_pair(self, value: object) -> UsageError:
        return self.refusal("ROWSxCOLS", value, hint=f"for example {self.flag} 3x2")


def absolute(path: str) -> str:
    """`os.path.abspath` would resolve a .. without following the link in front of it."""
    return os.path.join(os.getcwd(), path)


def _is_whole(value: Any) -> bool:
    return hasattr(value, "__float__") and value % 1 == 0
