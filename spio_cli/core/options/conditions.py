"""`--where KEY OP VALUE`: a plain comparison, which is never evaluated as code. No NumPy here."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from spio_cli.core.errors import UsageError, unknown_name

_FORM = r"\s*(\w+)\s*(<=|>=|!=|!~|==|[=<>~])\s*(.*?)\s*"
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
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
_FOR_TEXT = ("=", "==", "!=", "~", "!~")
_TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


class Condition(NamedTuple):
    key: str
    comparison: str
    value: str | float

    @classmethod
    def parsed(cls, text: str, kinds: Mapping[str, type]) -> "Condition":
        """`kinds` has the type of each key's values."""
        match = re.fullmatch(_FORM, text, re.DOTALL)
        if not match or not match[3]:
            hint = "for example 'nnz>1e6' or 'kind~circuit', in quotes so that the shell leaves it alone"
            raise UsageError(f"--where takes KEY OP VALUE, not {text!r}", hint=hint)
        key, comparison, word = match.groups()
        if key not in kinds:
            raise unknown_name("key of --where", key, kinds)
        if kinds[key] is str:
            if comparison not in _FOR_TEXT:
                raise UsageError(f"{key} is text, so {comparison} cannot compare it", hint="use =, !=, ~ or !~")
            return cls(key, comparison, word.casefold())
        if "~" in comparison:
            raise UsageError(f"{key} is no text, so {comparison} cannot search it", hint="use =, !=, <, <=, > or >=")
        return cls(key, comparison, _number(word, key))

    def holds_for(self, record: Mapping[str, Any]) -> bool:
        """Text is compared without regard to case. Nothing holds for a value that is None."""
        found = record[self.key]
        if found is None:
            return False
        return _COMPARISONS[self.comparison](found.casefold() if isinstance(found, str) else found, self.value)


def _number(word: str, key: str) -> float:
    try:
        number = _TRUTHS[word.lower()] if word.lower() in _TRUTHS else float(word)
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise UsageError(f"{key} is compared with a number, not {word!r}", hint="such as 5000, 1e6, true or false")
    return number
