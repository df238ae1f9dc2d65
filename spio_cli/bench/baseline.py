"""Compare a report with an earlier run's `--json` output."""

import json
import os
from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from spio_cli.bench.report import Ranking, Trial
from spio_cli.bench.saved import saved_run
from spio_cli.core.findings import Findings


class _Timed(NamedTuple):
    row: Trial
    device: str


class Baseline:
    """Matrices and plugins are known by name without the folder, so that a checkout can move."""

    def __init__(self, path: str, allowed_slowdown: float) -> None:
        self._allowed = allowed_slowdown
        self._runs: dict[tuple[str, str], dict[str, _Timed]] = {}
        for report in saved_run(path, "baseline").reports:
            self._runs.setdefault(_run_key(report), {}).update(_timed(report))

    def compare(self, report: Ranking, findings: Findings) -> None:
        earlier = self._runs.get(_run_key(report))
        if not earlier:
            report.failures.append("the baseline has no run of this matrix with this operation and value type")
            return
        now = _timed(report)
        for key, before in earlier.items():
            if key not in now:
                report.failures.append(f"{before.row.label}: in the baseline, but not timed now")
            elif now[key].device != before.device:
                failure = f"the baseline is from {before.device}, not {now[key].device}"
                if failure not in report.failures:
                    report.failures.append(failure)
            else:
                self._judge(now[key].row, before.row, report)
        if new := [each.row.label for key, each in now.items() if key not in earlier]:
            findings.note("not_in_baseline", f"not in the baseline: {', '.join(new)}")

    def left_out(self, paths: Iterable[str]) -> list[str]:
        names = {name for name, _ in self._runs} - set(map(_name, paths))
        return [f"{name}: in the baseline, but not timed now" for name in sorted(names)]

    def _judge(self, row: Trial, before: Trial, report: Ranking) -> None:
        assert row.seconds and before.seconds
        if before.too_noisy or row.too_noisy:
            which, spread = ("its baseline", before.spread) if before.too_noisy else ("it", row.spread)
            cause = f"{which} varied by ±{spread:,.0%}, which is too noisy to judge"
            report.unjudged.append(f"{row.label}: {cause}; time that again with no other work, or a longer --max-time")
            return
        row.slowdown = row.seconds / before.seconds - 1
        if row.slowdown > self._allowed:
            limit = f"the limit is {100 * self._allowed:g}%"
            report.failures.append(f"{row.label}: {row.slowdown:.1%} slower than the baseline; {limit}")


def _timed(report: Ranking) -> dict[str, _Timed]:
    devices = {device.name: _device(device.name, device.threads) for device in report.devices}
    backends = _short_names({row.backend for row in report.results})
    timed = {}
    for row in (each for each in report.results if each.seconds):
        key = json.dumps([backends[row.backend], row.layout, row.options, row.algorithm], sort_keys=True)
        timed[key] = _Timed(row, devices[row.device])
    return timed


def _short_names(backends: set[str]) -> dict[str, tuple[str, ...]]:
    """A plugin's file name, with only as many of its folders as tell it from the run's others."""
    paths = {backend: PurePath(backend).parts for backend in backends}
    short = {}
    for backend, parts in paths.items():
        endings = (parts[-count:] for count in range(1, len(parts)))
        others = [other for name, other in paths.items() if name != backend]
        short[backend] = next((end for end in endings if all(other[-len(end) :] != end for other in others)), parts)
    return short


def _name(path: str) -> str:
    return os.fsencode(os.path.basename(path.rstrip("/"))).decode(errors="backslashreplace")


def _device(name: str, threads: int | None) -> str:
    return name if threads is None else f"{name} with --threads {threads}"


def _run_key(report: Ranking) -> tuple[str, str]:
    operation = {name: value for name, value in report.operation.items() if value not in (None, False)}
    if "second" in operation:
        operation["second"] = _name(str(operation["second"]))
    sizes = [report.rows, report.cols, report.nnz, report.dtype]
    return _name(report.file), json.dumps([sizes, operation], sort_keys=True)
