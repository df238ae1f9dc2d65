"""Labels as the cells of a text file, and files with a line for each label."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from spio_cli.codecs.text.lines import lenient
from spio_cli.codecs.text.lines.encoding import as_bytes, plain_text
from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source
from spio_cli.matrix.labels import Labels

COLUMN_NAMES = ("name", "type")
"""What follows the id on a line."""

_HEAD_BYTES = 1024
_MOST_COLUMNS = 1000
_FORMULA = re.compile(r"[=@]|[+-].*[(!|]")


def read_labels(source: Source, count: int, what: str, names: Sequence[str] = COLUMN_NAMES) -> Labels:
    """The caller compares their number with `count`, which here only bounds what a stream may unpack to."""
    most_bytes = limits.SLACK_BYTES + limits.ENTRY_BYTES * count
    # Only UTF-16 and UTF-32 are recoded: csv knows every line end, and keeps those between quotes.
    is_wide = b"\0" in source.read(0, _HEAD_BYTES)
    raw = (plain_text(source) if is_wide else source).read(0, most_bytes)
    if len(raw) == most_bytes:
        raise InputError(f"{what} is far too long for {count:,} labels", rule=Rule.LIMIT)
    text = lenient.as_unicode(raw).removeprefix("\ufeff")
    reader = csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True)
    try:
        lines = list(reader)
    except csv.Error as error:
        hint = "put a label that starts with a quote between quotes, and double its own"
        place = Place(line=reader.line_num)
        raise InputError(f"{what} cannot be read: {error}", rule=Rule.INVALID_ENTRY, place=place, hint=hint) from error
    while lines and not lines[-1]:
        lines.pop()
    if max(map(len, lines), default=0) > _MOST_COLUMNS:
        raise InputError(f"{what} has more than {_MOST_COLUMNS:,} columns", rule=Rule.LIMIT, hint="give a label a line")
    ids, *others = list(zip_longest(*lines, fillvalue="")) or [()]
    titles = [*names, *(f"column_{number + 2}" for number in range(len(names), len(others)))]
    return Labels(ids, dict(zip(titles, others, strict=False)))


def label_lines(columns: Sequence[Sequence[str]]) -> bytes:
    """What `read_labels` reads."""
    needs_quotes = re.compile(r'^"|^$|[\t\r\n]').search
    cells = [[_in_quotes(text) if needs_quotes(text) else text for text in column] for column in columns]
    return as_bytes("".join("\t".join(line) + "\n" for line in zip(*cells, strict=True)))


def as_cells(texts: Iterable[str], separator: str) -> list[str]:
    """In quotes wherever a reader would split, trim or skip them."""
    needs_quotes = re.compile(rf'^[\s#%{{]|\s$|^$|["\t;|,{re.escape(separator)}]').search
    return [_in_quotes(text) if needs_quotes(text) else text for text in texts]


def has_line_breaks(texts: Iterable[str]) -> bool:
    joined = "".join(texts)
    return "\n" in joined or "\r" in joined or "\0" in joined


def warn_of_formulas(texts: Iterable[str], findings: Findings) -> None:
    """Guarding such a label with an apostrophe would change it for every program that is no spreadsheet."""
    if formulas := list(filter(_FORMULA.match, texts)):
        message = f"a spreadsheet would run the label {formulas[0][:40]!r} as a formula"
        findings.caution("label_like_formula", message, count=len(formulas), hint="import that column as text")


def _in_quotes(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
