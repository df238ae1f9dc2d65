"""The totals that spreadsheets, pandas and R add below a table and at its right. They may or may not be wanted."""

import re
from enum import Enum, auto

from spio_cli.codecs.registry import TABLE_CORNER
from spio_cli.codecs.text.tables.cells import Row
from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.core.findings import Findings

is_total = re.compile(
    r"(?i)(?:.+ )?(?:sub)?totals?:?|total .+|sums?:?|all|overall|mean|average|summe|gesamt(?:ergebnis)?|totale|totaal"
    r"|suma|somme|итого?|合计|总计|合計|総計"
).fullmatch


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


def ask_about(noun: str, label: str, line: int | None, author: Author, findings: Findings, *, is_quoted: bool) -> None:
    """`label` is that of the last row or column."""
    if not is_total(label) or (is_quoted and author is not Author.OTHER):
        return
    if author is Author.SPIO_OR_PANDAS:
        message = f"the last {noun}, {label[:40]!r}, is read as a part of the matrix"
        findings.caution("totals_kept", message, hint="--input-totals drop leaves out totals")
        return
    choices = [
        Alternative({"input_totals": "drop"}, "totals are left out"),
        Alternative({"input_totals": "keep"}, "they are part of the matrix"),
    ]
    raise UndecidedError(f"the last {noun}, {label[:40]!r}, could hold totals or values", choices, line=line)
