"""Order the rows, and work out what follows from comparing them."""

import math
from dataclasses import replace

from spio_cli.bench.report import DeviceReport, Ranking, Trial
from spio_cli.bench.timing import NOISY_SPREAD
from spio_cli.core.findings import Finding, Findings
from spio_cli.core.units import format_size


def rank(report: Ranking, findings: Findings) -> None:
    order = [device.name for device in report.devices]
    report.results.sort(key=lambda row: (order.index(row.device), row.seconds or math.inf))
    for device in report.devices:
        timed = {k: row for k, row in enumerate(report.results) if row.device == device.name and row.seconds}
        device.best = next(iter(timed), None)
        device.best_stored = next((k for k, row in timed.items() if not row.repacks), None)
        for row in timed.values():
            row.bandwidth_share = (row.gbytes_per_second or 0) / device.gbytes_per_second
            if report.operation["op"] != "convert":
                row.break_even = _break_even(row, list(timed.values()))
        _warn(device, list(timed.values()), findings)
    report.failures += [f"{row.label}: {row.reason}" for row in report.results if row.status in ("wrong", "failed")]


def leaders(ranked: list[Trial]) -> list[Trial]:
    """Of timed rows, fastest first: the first, and those whose noise overlaps its own."""
    if not ranked:
        return []
    _, limit = _noise_range(ranked[0])
    return [row for row in ranked if _noise_range(row)[0] <= limit]


def _noise_range(row: Trial) -> tuple[float, float]:
    """The time ± its spread; but however noisy a row is, it is no faster than its best sample."""
    seconds = row.seconds or 0
    noise = seconds * (row.spread or 0)
    return max(seconds - noise, min(row.least_seconds or 0, seconds)), seconds + noise


def _break_even(row: Trial, ranked: list[Trial]) -> int | None:
    """The runs after which a row has repaid its extra set-up, against its backend's best plain CSR."""
    plain = (each for each in ranked if each.layout == "csr" and not each.repacks and "reorder" not in each.options)
    csr = next((each for each in plain if each.backend == row.backend), None)
    if not (csr and csr.seconds and row.seconds and row.seconds < csr.seconds):
        return None
    extra = set_up_seconds(row) - set_up_seconds(csr)
    return max(math.ceil(extra / (csr.seconds - row.seconds)), 1)


def set_up_seconds(row: Trial) -> float:
    return (row.reorder_seconds or 0) + (row.convert_seconds or 0) + (row.analysis_seconds or 0)


def _warn(device: DeviceReport, timed: list[Trial], findings: Findings) -> None:
    hint = "stop other work, or raise --max-time"
    if too_noisy := [row.label for row in timed if row.too_noisy]:
        message = f"on {device.name}, too noisy to judge or to be a baseline: {', '.join(too_noisy)}"
        findings.caution(f"too_noisy:{device.name}", message, hint=hint)
    if any((row.spread or 0) > NOISY_SPREAD and not row.too_noisy for row in timed):
        message = f"on {device.name}, some times vary by more than {NOISY_SPREAD:.0%}"
        findings.caution(f"noisy:{device.name}", message, hint=hint)
    moved = [(row.gbytes_per_second or 0) * (row.seconds or 0) * 1e9 for row in timed]
    if device.cache_bytes and moved and min(moved) < device.cache_bytes:
        message = f"the matrix fits in the {format_size(device.cache_bytes)} cache of {device.name}"
        findings.caution(f"in_cache:{device.name}", message, hint="a larger one may rank the layouts otherwise")


def notices_of(findings: Findings) -> list[Finding]:
    """Without the device's name, which kept each warning apart."""
    return [replace(notice, rule=notice.rule.partition(":")[0]) for notice in findings.all()]
