"""The slow path for one line that the kernel stopped at: it knows the odd spellings, and words the errors."""

import re
from decimal import Decimal
from typing import NamedTuple

from spio_cli.codecs.text.lines import form as marks
from spio_cli.codecs.text.lines.encoding import as_text
from spio_cli.codecs.text.lines.form import INTEGER, ONE, Form
from spio_cli.codecs.text.numbers.characters import COMMA
from spio_cli.core.errors import InputError
from spio_cli.core.rules import Rule

# Patterns as text, and `decimal` on demand: a file that is all plain needs neither, and would wait for both.
_DECIMAL = r"([+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]+))(?:([eEdDqQ])([+-]?[0-9]+))?"
_BARE_EXPONENT = r"([+-]?(?:[0-9]+\.[0-9]*|\.[0-9]+))([+-][0-9]{3})"
_SPECIAL = r"(?i)([+-]?)(?:(inf|infinity|1\.#inf0*(?:e\+0+)?)|[qs]?nan(?:\(\w*\))?|1\.#(?:ind|[qs]nan)0*(?:e\+0+)?)"
_HEXADECIMAL = r"(?i)[+-]?0x[0-9a-f]++\.?[0-9a-f]*p[+-]?[0-9]{1,5}"
_PLAIN_INTEGER = r"[+-]?[0-9]+"
SPREADSHEET_ERROR = r"#(?:N/A|N/V|NV\b|DIV/0!|[A-Z]{3,7}[!?])"
"""What a spreadsheet saves for a formula that failed. It starts like a comment, and is none."""
_LONGEST_WHOLE = 40
_LONGEST_EXPONENT = 9

_LOOKALIKES = str.maketrans({"\u2212": "-", "\ufeff": " ", "\u200b": " ", "\x1a": " "})
# A byte that is not UTF-8 counts as Latin-1, so that a no-break space from Windows is a blank.
_HIGH_BYTES = bytes(range(0x80, 0x100))
_STRAY_BYTES = str.maketrans(_HIGH_BYTES.decode("ascii", "surrogateescape"), _HIGH_BYTES.decode("latin-1"))
_PLAIN_CHARACTERS = _LOOKALIKES | _STRAY_BYTES


class NotIntegerError(Exception):
    """An integer file holds a value that is none, so it has to be read as real."""


class LenientField(NamedTuple):
    text: str
    column: int


class LenientLine(NamedTuple):
    indices: list[int]  # from 0
    values: list[int | float]
    marks: int


def real(text: str) -> tuple[float, int] | None:
    """A number in any spelling with its marks, or None."""
    if match := re.fullmatch(_DECIMAL, text):
        number = float(f"{match[1]}e{match[3] or 0}")
        if re.fullmatch(_PLAIN_INTEGER, text) and whole(text) != number:
            return number, marks.ROUNDED
        is_usual = match[2] in (None, "e", "E")
        return number, 0 if is_usual else marks.SPELLING
    if match := re.fullmatch(_BARE_EXPONENT, text):
        return float(f"{match[1]}e{match[2]}"), marks.BARE_EXPONENT
    if match := re.fullmatch(_SPECIAL, text):
        is_usual = text.lower().lstrip("+-") in ("inf", "infinity", "nan")
        word = "inf" if match[2] else "nan"
        return float(match[1] + word), 0 if is_usual else marks.SPELLING
    if re.fullmatch(_HEXADECIMAL, text):
        try:
            return float.fromhex(text), marks.SPELLING
        except OverflowError:
            return None
    return None


def whole(text: str) -> int | None:
    """A whole number below 10**40 in any decimal spelling, exactly, or None."""
    if text.isascii() and text.isdigit() and len(text) < _LONGEST_WHOLE:
        return int(text)
    match = re.fullmatch(_DECIMAL, text)
    if not match or len(match[3] or "") > _LONGEST_EXPONENT:
        return None
    number = Decimal(f"{match[1]}e{match[3] or 0}")
    if not number:
        return 0
    is_whole = 0 <= number.adjusted() < _LONGEST_WHOLE and number == int(number)
    return int(number) if is_whole else None


def decoded(raw: bytes) -> str:
    """A line as text, with the characters that editors slip in turned into the plain ones."""
    return as_text(raw).translate(_PLAIN_CHARACTERS).rstrip()


def as_unicode(raw: bytes) -> str:
    """A user's text, such as a label, with nothing replaced but the bytes that are not UTF-8."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return as_text(raw).translate(_STRAY_BYTES)


def split(text: str, form: Form) -> tuple[list[LenientField], int]:
    """A line's fields and marks. A comment may end the line, after a blank."""
    found = 0
    signs = "".join(sign for sign in map(chr, (form.comment, form.other_comment)) if sign in text)
    if signs and (comment := re.search(rf"(?:^|\s)(?!{SPREADSHEET_ERROR})[{re.escape(signs)}]", text)):
        text = text[: comment.start()]
        found |= marks.COMMENT
    fields = [LenientField(match[0], match.start()) for match in re.finditer(r"\S+", text)]
    separator = chr(form.separator or COMMA)
    if separator in text:
        cells = _cells(text, separator)
        # Unless the file is known to have them, commas separate only if that explains the whole line.
        has_every_field = len(cells) == form.index_fields + form.value_fields
        explains_line = has_every_field and all(len(cell.text.split()) == 1 for cell in cells)
        is_expected = form.separator and (form.quotes or len(fields) == 1)
        if explains_line or is_expected or not cells:
            fields = cells
            found |= marks.SEPARATED
    if form.quotes:
        fields = [LenientField(re.sub(r'^"\s*(.*?)\s*"$', r"\1", field.text), field.column) for field in fields]
    return fields, found


def _cells(text: str, separator: str) -> list[LenientField]:
    """What stands between separators, less the empty cells at the end."""
    separator = re.escape(separator)
    cell = rf'(?:^|(?<={separator}))\s*("[^"]*"(?=\s*(?:{separator}|$))|[^{separator}]*)'
    cells = [LenientField(match[1].rstrip(), match.start(1)) for match in re.finditer(cell, text)]
    while cells and cells[-1].text in ("", '""'):
        cells.pop()
    return cells


def parse_line(raw: bytes, form: Form, is_last: bool = False) -> LenientLine | None:
    """The line's entry, None if it has none, or an InputError that lacks only its line number."""
    text = decoded(raw)

    def fault(rule: Rule, message: str, column: int, hint: str | None = None) -> InputError:
        return InputError(message, rule=rule, excerpt=(text, column), hint=hint)

    if "\r" in text.lstrip():
        hint: str | None = "the file mixes line ends; save it with one kind"
        raise fault(Rule.INVALID_ENTRY, "a carriage return stands inside the line", text.rindex("\r"), hint)
    fields, found = split(text, form)
    if not any(field.text for field in fields):
        return None
    wanted = form.index_fields + (0 if form.kind == ONE else form.value_fields)
    is_pattern = wanted == form.index_fields
    if len(fields) < wanted:
        missing = "has no value" if len(fields) == form.index_fields else f"has {len(fields)} of its {wanted} fields"
        if is_last:
            raise fault(Rule.TRUNCATED, f"the entry {missing}", len(text), "the file looks cut short")
        raise fault(Rule.INVALID_ENTRY, f"the entry {missing}", len(text))
    extra = [] if form.ignores_rest else fields[wanted:]
    if is_pattern and len(extra) == 1 and real(extra[0].text):
        if real(extra[0].text) != (1.0, 0):
            hint = "if the values count, the matrix is real, not pattern: correct the header"
            raise fault(
                Rule.INVALID_ENTRY, "the matrix is a pattern, but this entry has a value", extra[0].column, hint
            )
        found |= marks.WITH_ONE
    elif extra:
        hint = "the data may be complex: correct the header" if len(extra) == form.value_fields == 1 else None
        raise fault(Rule.INVALID_ENTRY, f"{len(fields)} fields, where an entry has {wanted}", extra[0].column, hint)

    indices = []
    values = []
    for position, (word, column) in enumerate(fields[:wanted]):
        number = word
        if form.point == COMMA:  # then a point makes it no number
            number = word.replace(".", "?").replace(",", ".")
        try:
            if position < form.index_fields:
                indices.append(_index(number, word, position, form))
                if not re.fullmatch(_PLAIN_INTEGER, number):
                    found |= marks.FLOAT_INDEX
            else:
                value, odd = _value(number, word, form)
                values.append(value)
                found |= odd
        except InputError as error:
            error.excerpt = (text, column)
            raise
    return LenientLine(indices=indices, values=values, marks=found)


def _index(number: str, word: str, axis: int, form: Form) -> int:
    noun = "column" if axis else "row"
    extent = form.cols if axis else form.rows
    index = whole(number)
    if index is None:
        raise InputError(f"{noun} index {word[:40]!r} is not a whole number", rule=Rule.INVALID_ENTRY)
    if index < form.base:
        message = f"{noun} index {index}, but this file counts from {form.base}"
        hint = "if the whole file counts from 0, pass --input-base 0" if index == 0 else None
        raise InputError(message, rule=Rule.INVALID_INDEX, hint=hint)
    if index - form.base >= extent:
        hint = "check the declared size" + (", and --input-base" if index == extent else "")
        raise InputError(f"{noun} {index} is beyond the {extent} {noun}s declared", rule=Rule.INVALID_INDEX, hint=hint)
    return index - form.base


def _value(number: str, word: str, form: Form) -> tuple[int | float, int]:
    parsed = real(number)
    if parsed is None:
        message = f"{word[:40]!r} is not a number" if word else "a value is missing"
        is_comma = real(word.replace(",", ".")) is not None and form.point != COMMA
        hint = "it looks like a decimal comma; write the file with decimal points" if is_comma else None
        raise InputError(message, rule=Rule.INVALID_ENTRY, hint=hint)
    if form.kind != INTEGER:
        return parsed
    integer = whole(number)
    is_plain = re.fullmatch(_PLAIN_INTEGER, number)
    if integer is not None and -(2**63) <= integer < 2**63:
        return integer, 0 if is_plain else marks.FLOAT_INTEGER
    if is_plain:
        hint = "--input-dtype float64 reads it rounded"
        raise InputError(f"{word[:40]} does not fit int64", rule=Rule.INVALID_ENTRY, hint=hint)
    raise NotIntegerError
