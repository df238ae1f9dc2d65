"""Lines for a terminal or a pipe, without rich: errors, notices and the summary of a conversion."""

import os
import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TextIO

from spio_cli.core.errors import SpioError, located
from spio_cli.core.findings import Finding
from spio_cli.core.units import counted, entries, format_size, listed

if TYPE_CHECKING:
    from spio_cli.saving.report import Conversion

_COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36", "hint": "1", "ok": "1;32", "failed": "1;31"}
_EXCERPT_WIDTH = 100
_EXCERPT_AFTER = 20  # of that width, what is kept for the text from the fault on
_LABELS = {"detail": "note"}
_LEAST_VERBOSITY = {"detail": 1}


def printable(text: object) -> str:
    """Text from a file or a file name, with everything that a terminal would act on spelt out."""
    text = str(text)
    if text.isprintable():
        return text
    text = re.sub("[\udc80-\udcff]", lambda match: f"\\x{ord(match[0]) & 0xFF:02x}", text.replace("\t", " "))
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


def is_coloured(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def coloured(text: str, meaning: str, stream: TextIO) -> str:
    return f"\x1b[{_COLOURS[meaning]}m{text}\x1b[0m" if is_coloured(stream) else text


def tell(label: str, text: str) -> None:
    """One labelled line on stderr."""
    print(coloured(f"{label}:", label, sys.stderr), printable(text), file=sys.stderr)


def show_error(error: SpioError) -> None:
    tell("error", str(error))
    if error.excerpt:
        line, column = error.excerpt
        start = max(column - _EXCERPT_WIDTH + _EXCERPT_AFTER, 0)
        before = printable(line[start:column])
        after = printable(line[column : start + _EXCERPT_WIDTH])
        print(f"  {before}{after}", file=sys.stderr)
        print(f"  {' ' * len(before)}^", file=sys.stderr)
    for line in error.first_lines:
        print(f"  {printable(line[:_EXCERPT_WIDTH])}", file=sys.stderr)
    for hint in error.hint.split("\n") if error.hint else ():
        tell("hint", hint)


def show_notices(file: str | None, notices: list[Finding], verbosity: int) -> None:
    for label, text in notice_lines(file, notices, verbosity):
        tell(label, text)


def notice_lines(file: str | None, notices: list[Finding], verbosity: int) -> Iterator[tuple[str, str]]:
    """The label and the text of each."""
    name = "<stdin>" if file == "-" else file
    for notice in notices:
        if verbosity < _LEAST_VERBOSITY.get(notice.severity, 0):
            continue
        message = notice.message
        if notice.severity == "warning" and notice.count > 1:
            message += f" ({notice.count:,} in all)"
        text = "; ".join(filter(None, [message, notice.hint]))
        place = notice.places[0] if notice.places else None
        yield _LABELS.get(notice.severity, notice.severity), located(notice.file or name, place, text)


def describe_layout(layout: str, parameters: dict[str, Any]) -> str:
    words = {key.replace("_", " "): value for key, value in parameters.items()}
    if "block rows" in words:
        height = words.pop("block rows")
        width = words.pop("block cols")
        words = {"block": f"{height}×{width}"} | words
    details = ", ".join(key if value is True else f"{key} {value}" for key, value in words.items())
    return f"{layout} ({details})" if details else layout


def summary(report: "Conversion") -> str:
    slots = report.padding + report.nnz
    value_type = "pattern" if report.dtype == "bool" else report.dtype
    is_vector = report.layout == "dense" and report.cols == 1  # whose zeros are values like any other
    padding = f"{report.padding / slots:.1%} padding" if report.padding else "no padding"
    parts = [
        f"{report.rows:,} × {report.cols:,}",
        counted(report.rows, "value") if is_vector else entries(report.nnz),
        f"{describe_layout(report.layout, {} if is_vector else report.parameters)} {value_type}",
        f"stored {report.symmetry}" if report.symmetry != "general" else "",
        "" if is_vector else padding,
        "" if report.bandwidth_after is None else f"bandwidth {report.bandwidth_before:,} → {report.bandwidth_after:,}",
        f"with {counted(report.objects - 1, 'more object')}" if report.objects > 1 else "",
        f"without {listed(report.left_out)}" if report.left_out else "",
        *report.remarks,
        format_size(report.file_bytes),
        f"{report.seconds:.2f} s" + (" through temporary files" if report.in_bands else ""),
    ]
    lines = [f"{report.output}: {', '.join(filter(None, parts))}"]
    lines += [f"  {part.output}: rows {part.first_row}:{part.end_row}, {entries(part.nnz)}" for part in report.parts]
    return "\n".join(map(printable, lines))
