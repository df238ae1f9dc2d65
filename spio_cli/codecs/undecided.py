"""The refusal of a file that fits several readings. A reader raises it, and `readings.py` tries each choice."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from spio_cli.codecs.options import ReadOptions
from spio_cli.core.errors import InputError, Place

_MOST_SHOWN = 12


class Alternative(NamedTuple):
    options: Mapping[str, Any]  # the reading options that pick it
    meaning: str = ""
    shape: tuple[int, int] | None = None  # once the whole file is known to fit it
    is_plain: bool = False  # it is taken without asking if nothing else fits

    def then(self, later: "Alternative") -> "Alternative":
        meaning = ", ".join(filter(None, [self.meaning, later.meaning]))
        return Alternative({**self.options, **later.options}, meaning, later.shape, self.is_plain and later.is_plain)

    def __str__(self) -> str:
        words = " ".join(ReadOptions(**self.options).words())
        result = " gives {:,} × {:,}".format(*self.shape) if self.shape else ""
        return f"{words}{result}: {self.meaning}" if self.meaning else words + result


class UndecidedError(InputError):
    """Its hint has a line for each choice."""

    def __init__(self, message: str, choices: Sequence[Alternative] = (), *, line: int | None = None) -> None:
        super().__init__(
            message, hint="\n".join(map(str, choices[:_MOST_SHOWN])), place=Place(line=line) if line else None
        )
        self.choices = choices
