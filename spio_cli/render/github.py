"""The reports of `verify` as annotations of GitHub Actions, and a log in which no other line is a workflow command."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import TYPE_CHECKING, TextIO

from spio_cli.core.errors import Place, SpioError
from spio_cli.render.plain import printable

if TYPE_CHECKING:
    from spio_cli.checks.verify.report import Verification

_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})
# A runner obeys :: at the start of a line, and ##[ anywhere. Its comparison may pass over signs that have no width.
_COMMAND_START = re.compile(r"(?m)^[^!-~]*:[^ -~]*:|#[^ -~]*#[^ -~]*\[")


class _Log(io.TextIOBase):
    """The last sign of whatever would start a command is spelt as in JSON, so lines of JSON keep their meaning."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self._unfinished = ""

    def write(self, text: str) -> int:
        lines, end, self._unfinished = (self._unfinished + text).rpartition("\n")
        self.stream.write(_COMMAND_START.sub(lambda found: f"{found[0][:-1]}\\u{ord(found[0][-1]):04x}", lines) + end)
        return len(text)

    def flush(self) -> None:
        if not self.stream.closed:
            self.stream.flush()


@contextmanager
def guarded_log() -> Iterator[None]:
    """`::stop-commands::` would not do: a runner reads the two streams apart, so it has no order with stderr."""
    with redirect_stdout(_Log(sys.stdout)), redirect_stderr(_Log(sys.stderr)):
        yield


def annotate_report(report: "Verification", *, strict: bool) -> None:
    from spio_cli.render.verify_view import finding_lines

    for finding in report.findings:
        level = "error" if strict else finding.severity
        path, places = _on_disk(report.file, finding.file, finding.places)
        _annotate(level, path, places, f"spio verify: {finding.rule}", list(finding_lines(finding)))


def annotate_error(path: str | None, error: SpioError) -> None:
    hints = [f"hint: {hint}" for hint in (error.hint or "").splitlines()]
    path, places = _on_disk(path, error.file, [error.place] if error.place else [])
    _annotate("error", path, places, "spio verify", [str(error), *hints])


def _on_disk(path: str | None, part: str | None, places: list[Place]) -> tuple[str | None, list[Place]]:
    """The file to annotate, and the places in it. The lines of a member are not those of its archive."""
    if path and part and part.startswith(f"{path}:"):
        return path, []
    return part or path, places


def _annotate(level: str, path: str | None, places: list[Place], title: str, lines: list[str]) -> None:
    properties = {}
    if path and path != "-":
        properties["file"] = _in_repository(path)
        line = next((place.line for place in places if place.line), None)
        if line and not os.path.isdir(path):
            properties["line"] = str(line)
    properties["title"] = title
    listed = ",".join(f"{name}={value.translate(_PROPERTY)}" for name, value in properties.items())
    message = "\n".join(map(printable, lines)).translate(_DATA)
    stream = sys.stdout.stream if isinstance(sys.stdout, _Log) else sys.stdout
    print(f"::{level} {listed}::{message}", file=stream, flush=True)


def _in_repository(path: str) -> str:
    """GitHub counts from the top of the checkout, whatever folder a step works in."""
    top = os.path.join(os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or os.curdir), "")
    name = os.path.abspath(path).removeprefix(top).replace(os.sep, "/")
    return "".join(sign if sign in "\r\n" else printable(sign) for sign in name)
