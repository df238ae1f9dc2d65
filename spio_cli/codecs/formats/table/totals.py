"""The totals that spreadsheets, pandas and R add below a table and at its right. They may or may not be wanted."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from spio_cli.codecs.registry import TABLE_CORNER
from spio_cli.codecs.text.tables.cells import Row
from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.core.findings import Findings

is_total = re.compile(
    r"(?i)(?:.+ )?(?:sub)?totals?:?|total .+|(?:row|col)?sums?:?|all|overall|mean|average"
    r"|summe|gesamt(?:ergebnis)?|totale|totaal|suma|somme|итого?|合计|总计|合計|総計"
).fullmatch
_SURELY_TOTAL = re.compile(r"(?:Grand )?(?:Totals?|TOTALS?)")
_NEAR_THE_END = 3


class Author(Enum):
    """Who could have written a table, by its first line."""

    SPIO = auto()  # it puts a label such as Total in quotes
    SPIO_OR_PANDAS = auto()  # so did 1.1.0 write, without such quotes
    OTHER = auto()


def author_of(header: Row | None) -> Author:
    if not header or header.line.start or header.line.end != len(header.line.raw) + 1:
        return Author.OTHER
    if header[0].text == TABLE_CORNER:
        return Author.SPIO
    return Author.SPIO_OR_PANDAS if header.line.raw[:1] in b",\t" else Author.OTHER


def total_among(columns: Sequence[Sequence[str]], author: Author, *, is_last_quoted: bool) -> int | None:
    """The place of a row or column that could hold totals. `columns` has the labels of all, at each level.

    A word such as "all" counts only in the last place. "Total" may also stand first, or before a share or a mean.
    """
    count = len(columns[0])
    if count < 2 or (is_last_quoted and author is not Author.OTHER):
        return None
    if any(is_total(labels[-1]) for labels in columns):
        return count - 1
    places = [0, *range(max(count - _NEAR_THE_END, 0), count)] if author is Author.OTHER else []
    return next((at for at in places if any(_SURELY_TOTAL.fullmatch(labels[at]) for labels in columns)), None)


def ask_about(noun: str, label: str, line: int | None, author: Author, findings: Findings) -> None:
    if author is Author.SPIO_OR_PANDAS:
        message = f"the {noun} {label[:40]!r} is read as a part of the matrix"
        findings.caution("totals_kept", message, hint="--input-totals drop leaves out totals")
        return
    choices = [
        Alternative({"input_totals": "drop"}, "totals are left out"),
        Alternative({"input_totals": "keep"}, "they are part of the matrix"),
    ]
    raise UndecidedError(f"the {noun} {label[:40]!r} could hold totals or values", choices, line=line)
