"""The report of `verify` as lines of text."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from spio_cli.checks.verify.report import Verification
from spio_cli.core.findings import Finding
from spio_cli.core.rules import Rule
from spio_cli.core.units import counted
from spio_cli.render.plain import coloured, printable

if TYPE_CHECKING:
    from spio_cli.checks.verify.pivots import Pivots


def show(report: Verification, verbosity: int) -> None:
    if verbosity < 0 and report.ok:
        return
    word = "ok" if report.ok else "failed"
    parts = [coloured(word, word, sys.stdout) + scope(report.findings + report.notices)]
    if report.errors:
        parts.append(counted(report.errors, "error"))
    if report.warnings:
        parts.append(counted(report.warnings, "warning"))
    print(f"{printable(report.file)}: {', '.join(parts)}")
    for finding in report.findings:
        first, *rest = map(printable, finding_lines(finding))
        print(f"  {coloured(finding.severity, finding.severity, sys.stdout)} {first}", *rest, sep="\n      ")
    for pivots in report.pivots:
        print(f"  {_pivot_line(pivots)}")
    if residual := report.residual:
        figures = f"{residual.relative_residual:.3g}, row-scaled {residual.scaled_residual:.3g}"
        print(f"  relative residual {figures}, backward error {residual.backward_error:.3g}")


def scope(findings: list[Finding]) -> str:
    """What follows a verdict that does not cover all that one side holds."""
    rules = {finding.rule for finding in findings}
    if Rule.MATRIX_ONLY in rules:
        return ", matrix only"
    return ", some extras by name only" if "names_only" in rules else ""


def finding_lines(finding: Finding) -> Iterator[str]:
    where = f" in {finding.object}" if finding.object else ""
    count = f" ({finding.count:,} in all)" if finding.count > 1 else ""
    yield f"{finding.rule}{where}: {finding.message}{count}"
    if finding.file:
        yield f"in {finding.file}"
    yield from (f"at {place}" for place in finding.places)
    if finding.hint:
        yield f"hint: {finding.hint}"


def _pivot_line(pivots: "Pivots") -> str:
    operation = f"{pivots.operation} {pivots.triangle}" if pivots.triangle else pivots.operation
    parts = [f"{operation} in {pivots.dtype}"]
    if pivots.unreached_rows:
        parts.append(f"{counted(pivots.unreached_rows, 'row')} never reached, so the smallest pivot is not known")
    elif pivots.smallest_pivot is not None:
        parts.append(
            f"smallest pivot {pivots.smallest_pivot:.4g} in row {pivots.smallest_pivot_row} counting from {pivots.base}"
        )
    parts.append(counted(pivots.levels, "dependency level"))
    return ", ".join(parts)
