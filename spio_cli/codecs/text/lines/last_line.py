"""A number that lost its last digits is still a number. Only its form, and the missing newline, hint at the cut."""

import re
from typing import Literal, TypeAlias

from spio_cli.codecs.text.lines.chunks import Chunk
from spio_cli.core.errors import Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule

Ending: TypeAlias = Literal["unended", "short"]

_TAIL_BYTES = 1 << 14
_LEAST_ALIKE = 2
_LEAST_UNALIKE = 6
_LAST_NUMBER = rb"(?m)(?:^|[ \t,;|:])[+-]?[0-9]++([.eEdD][0-9eEdD+-]*+)?[ \t\r]*$"


def ending_of(chunk: Chunk) -> Ending | None:
    """None if the file goes on, or if something follows its last word."""
    if not chunk.ends_inside_word:
        return None
    tail = bytes(chunk.text[max(chunk.start, chunk.end - _TAIL_BYTES) : chunk.end])
    # The form of a number is what follows its whole part.
    *others, last = [len(form) for form in re.findall(_LAST_NUMBER, tail)] or [0]
    ends_in_number = re.search(_LAST_NUMBER, tail[tail.rfind(b"\n", 0, -1) + 1 :])
    # A few numbers of several forms show no habit of their writer.
    has_habit = len(others) >= (_LEAST_ALIKE if len(set(others)) == 1 else _LEAST_UNALIKE)
    return "short" if ends_in_number and has_habit and last < min(others) else "unended"


def report(ending: Ending, line: int, findings: Findings, *, is_damage: bool = False) -> None:
    """`is_damage` is for a file whose writer is known to end every line."""
    places = [Place(line=line)]
    if is_damage or ending == "short":
        sign = "though spio ends every line" if is_damage else "and its number is shorter than all before it"
        message = f"the last line has no newline, {sign}, so the file looks cut short"
        findings.fail(Rule.TRUNCATED, message, places, hint="copy the file again; if it is whole, add the newline")
    else:
        message = "the last line has no newline; if the file was cut short, its last number is wrong"
        findings.add("note", "no_final_newline", message, places)
