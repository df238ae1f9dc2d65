"""One summary of the reports on several matrices. The fields are the keys of `--summary`."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import geometric_mean
from typing import Any

from spio_cli.bench.methods import MethodKey, Reference, method_of
from spio_cli.bench.ranking import leaders
from spio_cli.bench.report import Ranking, Trial

SCHEMA = 1


@dataclass
class MatrixSummary:
    file: str
    rows: int
    cols: int
    nnz: int
    dtype: str


@dataclass
class MethodSummary:
    """The lists go with the summary's matrices, and have None where there is no such figure."""

    method: str
    backend: str
    layout: str
    algorithm: str
    ordering: str | None
    speedup: float | None  # the geometric mean
    worst_speedup: float | None
    worst_file: str | None
    wins: int
    ties: int
    timed: int
    seconds: list[float | None]
    speedups: list[float | None]
    spreads: list[float | None]


@dataclass
class DeviceSummary:
    name: str
    threads: int | None
    relative_to: str
    compared: int  # the matrices on which that was timed
    best_speedup: float | None  # with the fastest method for each matrix
    methods: list[MethodSummary]


@dataclass
class Summary:
    schema: int
    operation: dict[str, Any]
    versions: dict[str, str]
    matrices: list[MatrixSummary]
    failed: list[str]  # the files that gave no report
    devices: list[DeviceSummary]


def summaries_of(
    reports: Sequence[Ranking], *, failed: Sequence[str], reference: Reference | None, backends: Sequence[str]
) -> list[Summary]:
    """One for each operation and width, since a mean across those would say nothing."""
    groups: dict[str, list[Ranking]] = {}
    for report in reports:
        given = {name: value for name, value in report.operation.items() if value}
        groups.setdefault(json.dumps(given, sort_keys=True), []).append(report)
    return [_summary(group, failed=failed, reference=reference, backends=backends) for group in groups.values()]


def _summary(
    reports: Sequence[Ranking], *, failed: Sequence[str], reference: Reference | None, backends: Sequence[str]
) -> Summary:
    """Without a `reference`, each device has its own, from the first of the `backends` that runs there."""
    threads = {device.name: device.threads for report in reports for device in report.devices}
    devices = []
    for name, thread_count in threads.items():
        rows = [row for report in reports for row in report.results if row.device == name]
        own_reference = reference or _usual_reference(rows, backends)
        devices.append(_of_device(name, reports, threads=thread_count, reference=own_reference))
    return Summary(
        schema=SCHEMA,
        operation=reports[0].operation,
        versions=reports[0].versions,
        matrices=[MatrixSummary(each.file, each.rows, each.cols, each.nnz, each.dtype) for each in reports],
        failed=list(failed),
        devices=devices,
    )


def _usual_reference(rows: list[Trial], backends: Sequence[str]) -> Reference:
    """CSR; or where none is tried, the first backend's layout that comes first in the alphabet."""
    first = min(rows, key=lambda row: (row.layout != "csr", backends.index(row.backend), row.layout))
    return Reference(first.backend, first.layout)


def _of_device(name: str, reports: Sequence[Ranking], *, threads: int | None, reference: Reference) -> DeviceSummary:
    rankings = [[row for row in report.results if row.device == name and row.seconds] for report in reports]
    reference_times = [reference.seconds_in(report.results) for report in reports]
    wins, ties = _wins_and_ties(rankings)
    methods = []
    for key in dict.fromkeys(method_of(row) for report in reports for row in report.results if row.device == name):
        best_rows = [next((row for row in rows if method_of(row) == key), None) for rows in rankings]
        seconds = [row.seconds if row else None for row in best_rows]
        speedups = _speedups(reference_times, seconds)
        cases = [(speedup, report.file) for speedup, report in zip(speedups, reports, strict=True) if speedup]
        worst_speedup, worst_file = min(cases) if cases else (None, None)
        methods.append(
            MethodSummary(
                method=key.label,
                **key._asdict(),
                speedup=_mean(speedups),
                worst_speedup=worst_speedup,
                worst_file=worst_file,
                wins=wins[key],
                ties=ties[key],
                timed=sum(time is not None for time in seconds),
                seconds=seconds,
                speedups=speedups,
                spreads=[row.spread if row else None for row in best_rows],
            )
        )
    # A mean over only the matrices that suit a method flatters it, so those that ran on more come first.
    methods.sort(key=lambda method: (-method.timed, -(method.speedup or 0)))
    return DeviceSummary(
        name=name,
        threads=threads,
        relative_to=reference.name,
        compared=sum(time is not None for time in reference_times),
        best_speedup=_mean(_speedups(reference_times, [_least_seconds(rows) for rows in rankings])),
        methods=methods,
    )


def _wins_and_ties(rankings: list[list[Trial]]) -> tuple[Counter[MethodKey], Counter[MethodKey]]:
    wins = Counter[MethodKey]()
    ties = Counter[MethodKey]()
    for rows in rankings:
        first_place = {method_of(row) for row in leaders(rows)}
        if len(first_place) == 1:
            wins.update(first_place)
        else:
            ties.update(first_place)
    return wins, ties


def _least_seconds(rows: list[Trial]) -> float | None:
    return min((row.seconds for row in rows if row.seconds), default=None)


def _speedups(reference_times: list[float | None], times: list[float | None]) -> list[float | None]:
    pairs = zip(reference_times, times, strict=True)
    return [reference / own if reference and own else None for reference, own in pairs]


def _mean(speedups: list[float | None]) -> float | None:
    known = [speedup for speedup in speedups if speedup]
    return geometric_mean(known) if known else None
