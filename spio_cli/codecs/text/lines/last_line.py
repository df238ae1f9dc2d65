"""A number that lost its last digits is still a number. Only the missing newline after it hints at the cut."""

from spio_cli.core.errors import Place
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule


def report_unended(line: int, findings: Findings, *, is_damage: bool = False) -> None:
    """`is_damage` is for a file whose writer is known to end every line."""
    places = [Place(line=line)]
    if is_damage:
        message = "the last line has no newline, though spio ends every line, so its last number may be cut"
        findings.fail(Rule.TRUNCATED, message, places, hint="copy the file again; if it is whole, add the newline")
    else:
        message = "the last line has no newline; if the file was cut short, its last number is wrong"
        findings.add("note", "no_final_newline", message, places)
