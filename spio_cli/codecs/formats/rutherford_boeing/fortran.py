"""Fortran's formats, and the slow path for a line that the kernel stopped at."""

import re
from typing import NamedTuple

from spio_cli.codecs.text.lines.words import real_in
from spio_cli.core.errors import InputError
from spio_cli.core.integers import ceil_div
from spio_cli.core.rules import Rule

_FORMAT = re.compile(
    r"\((?:([+-]?\d{1,2})P,?)?([1-9]\d{0,5})?(\()?(?:([+-]?\d{1,2})P,?)?(?:(\d{1,2})X,)?"
    r"(I|E[SN]?|[DFG])(\d{1,3})?(?:\.(\d{1,3})(?:E\d)?)?(?(3)\))\)"
)
_REAL = re.compile(r"([+-]?)([0-9]*)(\.[0-9]*)?(?:[EDQ]([+-]?[0-9]{1,9})|([+-][0-9]{1,9}))?")
_INTEGER = re.compile(r"[+-]?[0-9]{1,19}")
CARD_COLUMNS = 80
_CARD_NUMBER = 72  # punched cards were numbered from this column on


class Format(NamedTuple):
    per_line: int
    width: int  # 0 if the format gives none, and blanks separate the fields
    decimals: int = 0  # implied in a field that has no point
    scale: int = 0  # the power of ten that divides a field with no exponent
    is_integer: bool = True

    def lines(self, count: int) -> int:
        return ceil_div(count, self.per_line)


def as_columns(raw: bytes) -> str:
    """Fortran counts columns in bytes, so each byte must stay one character."""
    return raw.decode("latin-1")


def parse_format(text: str) -> Format | None:
    match = _FORMAT.fullmatch("".join(text.upper().split()))
    if not match:
        return None
    scale, repeat, _, inner_scale, gap, letter, width, decimals = match.groups()
    per_line = int(repeat or 1)
    full_width = int(width) + int(gap or 0) if width else 0
    if letter == "I":
        return Format(per_line=per_line, width=full_width)
    return Format(
        per_line=per_line,
        width=full_width,
        decimals=int(decimals or 0),
        scale=int(scale or inner_scale or 0),
        is_integer=False,
    )


def parse_line(text: str, form: Format, count: int, is_last: bool) -> tuple[list[int | float], bool]:
    """The line's `count` numbers, and whether a blank field stood for 0.

    Blanks are tried before widths, since some writers (SciPy is one) do not keep to the widths that they declare.
    """
    words = text.split()
    numbers = [_number(word, form) for word in words[: count + 1]]
    if len(numbers) == count and None not in numbers:
        return [number for number in numbers if number is not None], False

    def fault(message: str, column: int) -> InputError:
        if is_last:
            return InputError(message, rule=Rule.TRUNCATED, excerpt=(text, column), hint="the file looks cut short")
        hint = "check the counts and formats on lines 3 and 4"
        return InputError(message, rule=Rule.INVALID_ENTRY, excerpt=(text, column), hint=hint)

    end = count * form.width
    is_numbered = end <= _CARD_NUMBER and not text[end:_CARD_NUMBER].strip() and len(text) <= CARD_COLUMNS
    if not form.width or (text[end:].strip() and not is_numbered):
        raise fault(f"this line does not hold the {count} numbers that are due", min(end, len(text)))
    found: list[int | float] = []
    has_blank = False
    for column in range(0, end, form.width):
        field = text[column : column + form.width].replace(" ", "")
        if not field and (is_last or form.is_integer):
            raise fault(f"the line has {len(found)} of its {count} numbers", min(column, len(text)))
        number = _number(field or "0", form)
        if number is None:
            raise fault(f"{field[:40]!r} is not {'an integer' if form.is_integer else 'a number'}", column)
        found.append(number)
        has_blank |= not field
    return found, has_blank


def _number(field: str, form: Format) -> int | float | None:
    if form.is_integer:
        is_int64 = _INTEGER.fullmatch(field) and -(2**63) <= int(field) < 2**63
        return int(field) if is_int64 else None
    match = _REAL.fullmatch(field.upper())
    if not match or not (match[2] or len(match[3] or "") > 1):
        return real_in(field) if "n" in field.lower() else None  # only inf and nan, which both have an n
    sign, whole, fraction, exponent, bare_exponent = match.groups()
    power = int(exponent or bare_exponent or -form.scale)
    if not fraction:
        power -= form.decimals
    return float(f"{sign}{whole}{fraction or ''}e{power}")
