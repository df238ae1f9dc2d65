"""The report of `verify`. Its fields are the keys of the JSON."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

from spio_cli.core.findings import Finding
from spio_cli.core.reports import Report

if TYPE_CHECKING:
    from spio_cli.checks.compare.entries import Comparison
    from spio_cli.checks.verify.pivots import Pivots
    from spio_cli.checks.verify.residual import Residual


@dataclass(frozen=True)
class Verification(Report):
    file: str
    codec: str | None
    ok: bool
    errors: int
    warnings: int
    findings: list[Finding]
    notices: list[Finding]  # what was assumed in reading; no fault of the file
    pivots: "list[Pivots]"
    comparison: "Comparison | None"
    residual: "Residual | None" = None


def verdict(
    file: str,
    codec: str | None,
    found: list[Finding],
    ignore: tuple[str, ...] = (),
    strict: bool = False,
    pivots: "list[Pivots] | None" = None,
    comparison: "Comparison | None" = None,
    residual: "Residual | None" = None,
) -> Verification:
    faults = [finding for finding in found if finding.severity in ("error", "warning") and finding.rule not in ignore]
    faults.sort(key=lambda finding: finding.severity != "error")
    counts = Counter(finding.severity for finding in faults)
    notices = [finding for finding in found if finding.severity not in ("error", "warning")]
    ok = not (counts["error"] or (strict and counts["warning"]))
    return Verification(
        file=file,
        codec=codec,
        ok=ok,
        errors=counts["error"],
        warnings=counts["warning"],
        findings=faults,
        notices=notices,
        pivots=pivots or [],
        comparison=comparison,
        residual=residual,
    )
