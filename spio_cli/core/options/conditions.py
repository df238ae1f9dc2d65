"""KEY OP VALUE, as in --where and --rows: a plain comparison, which is never evaluated as code. No NumPy here."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from spio_cli.core.errors import UsageError, unknown_name

_FORM = r"\s*([^<>=!~\s][^<>=!~]*?)\s*(<=|>=|!=|!~|==|[=<>~])\s*(.*?)\s*"
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "~": operator.contains,
    "!~": lambda text, part: part not in text,
}
FOR_TEXT = ("=", "==", "!=", "~", "!~")
_TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


class Condition(NamedTuple):
    key: str
    comparison: str
    value: str | float

    @classmethod
    def spelt_in(cls, text: str) -> "Condition | None":
        """With its value as text, for a key whose type is not known yet."""
        match = re.fullmatch(_FORM, text, re.DOTALL)
        return cls(*match.groups()) if match and match[3] else None

    @classmethod
    def parsed(cls, text: str, kinds: Mapping[str, type]) -> "Condition":
        """`kinds` has the type of each key's values."""
        spelt = cls.spelt_in(text)
        if spelt is None:
            hint = "for example 'nnz>1e6' or 'kind~circuit', in quotes so that the shell leaves it alone"
            raise UsageError(f"--where takes KEY OP VALUE, not {text!r}", hint=hint)
        key, comparison, word = spelt.key, spelt.comparison, str(spelt.value)
        if key not in kinds:
            raise unknown_name("key of --where", key, kinds)
        if kinds[key] is str:
            if comparison not in FOR_TEXT:
                raise UsageError(f"{key} is text, so {comparison} cannot compare it", hint="use =, !=, ~ or !~")
            return cls(key, comparison, word.casefold())
        if "~" in comparison:
            raise UsageError(f"{key} is no text, so {comparison} cannot search it", hint="use =, !=, <, <=, > or >=")
        return cls(key, comparison, number_in(word, key))

    def __str__(self) -> str:
        return f"{self.key}{self.comparison}{self.value}"

    def holds_for(self, record: Mapping[str, Any]) -> bool:
        """Text is compared without regard to case. Nothing holds for a value that is None."""
        found = record[self.key]
        if found is None:
            return False
        return COMPARISONS[self.comparison](found.casefold() if isinstance(found, str) else found, self.value)


def number_in(word: str, key: str) -> float:
    try:
        number = _TRUTHS[word.lower()] if word.lower() in _TRUTHS else float(word)
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise UsageError(f"{key} is compared with a number, not {word!r}", hint="such as 5000, 1e6, true or false")
    return number
