"""A message is written once, with flags. This rewords it for a Python caller: `--format hyb` is `layout="hyb"`."""

import json
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from spio_cli.core.errors import SpioError
from spio_cli.core.options.declaring import Option
from spio_cli.core.options.kinds import Switch

# A whole command is still a command, and what is quoted is the user's text.
_LEFT_ALONE = r"`spio [^`]*`|(?<=: )spio \w+ [^;\n]*|(?<!\w)'[^'\n]*'|(?<!\w)\"[^\"\n]*\""
_FLAG = r"(?<![^\s(`])(?P<flag>--[a-z][a-z0-9-]*|-o)(?![\w/-]|\.\w)"
_PART = re.compile(f"{_LEFT_ALONE}|{_FLAG}")
_NEXT_WORD = re.compile(r" ('[^'\n]*'|(?!--)[^\s`]+?)(?=[,;:.)`]*(?:\s|$))")
_ANY_WORD = "anyword"


def with_keywords(text: str, options: Mapping[str, Option[Any]]) -> str:
    """`options` go by their flags. A flag that is not among them stays."""
    parts = []
    done = 0
    while found := _PART.search(text, done):
        option = options.get(found["flag"])
        keyword, end = _keyword(option, text, found.end()) if option else (found[0], found.end())
        is_in_a_list = "=" in keyword and option is not None and text.startswith(" --", end)
        parts += [text[done : found.start()], keyword, "," * is_in_a_list]
        done = end
    return "".join([*parts, text[done:]])


def _keyword(option: Option[Any], text: str, end: int) -> tuple[str, int]:
    """For a flag that ends at `end`: its keyword, with the value that follows it, and where those end."""
    if isinstance(option, Switch) and not text.startswith(" takes True", end):
        return f"{option.name}=True", end
    word = _NEXT_WORD.match(text, end)
    if word and (value := _value(option, word[1], ends_clause=not text.startswith(" ", word.end()))):
        return f"{option.name}={value}", word.end()
    return f"`{option.name}`", end


def _value(option: Option[Any], word: str, *, ends_clause: bool) -> str | None:
    """As Python spells it. None if the word only goes on with the sentence."""
    is_ordinary_word = len(word) > 1 and word.isalpha() and word.islower()
    if is_ordinary_word and _accepts(option, _ANY_WORD) and not ends_clause:
        return None
    if word.startswith("'") and word.count("'") == 2:
        (word,) = shlex.split(word)
    for kind in (int, float):
        with suppress(ValueError):
            if word[-1:].isdigit() and _accepts(option, kind(word)):
                return word
    if _accepts(option, word):
        return json.dumps(word, ensure_ascii=False)
    return None if is_ordinary_word else word  # it stands for a value, as N does


def _accepts(option: Option[Any], value: object) -> bool:
    with suppress(SpioError):
        option.checked(value)
        return True
    return False
