"""Compare a report with an earlier run's `--json` output."""

import json
import math
import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from spio_cli.bench.report import SCHEMA, Report, row_label
from spio_cli.core.errors import InputError
from spio_cli.core.findings import Findings

_HINT = "make one with `spio bench FILE --json > baseline.json`"


class _Earlier(NamedTuple):
    label: str
    device: str
    seconds: float


class Baseline:
    """Files are known by name without the folder, so that a checkout can move."""

    def __init__(self, path: str, allowed_slowdown: float) -> None:
        self._allowed = allowed_slowdown
        self._runs: dict[tuple[str, str], dict[str, _Earlier]] = {}
        try:
            with open(path, encoding="utf-8-sig") as file:
                text = file.read().strip()
            while text:
                record, end = json.JSONDecoder().raw_decode(text)
                text = text[end:].lstrip()
                if "error" not in record:
                    self._add(record, path)
        except OSError as error:
            raise InputError(f"cannot read the baseline: {error.strerror}", file=path) from error
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise InputError("this is not the output of `spio bench --json`", file=path, hint=_HINT) from error
        if not any(self._runs.values()):
            raise InputError("the baseline holds no timings", file=path, hint=_HINT)

    def compare(self, report: Report, findings: Findings) -> None:
        earlier = self._runs.get(_run_key(vars(report)))
        if not earlier:
            report.failures.append("the baseline has no run of this matrix with this operation and value type")
            return
        devices = {device.name: _device(device.name, device.threads) for device in report.devices}
        rows = {_row_key(vars(row)): row for row in report.results if row.seconds}
        for key, before in earlier.items():
            row = rows.get(key)
            if not (row and row.seconds):
                report.failures.append(f"{before.label}: in the baseline, but not timed now")
            elif devices[row.device] != before.device:
                failure = f"the baseline is from {before.device}, not {devices[row.device]}"
                if failure not in report.failures:
                    report.failures.append(failure)
            else:
                row.slowdown = row.seconds / before.seconds - 1
                if row.slowdown > self._allowed:
                    limit = f"the limit is {100 * self._allowed:g}%"
                    report.failures.append(f"{row.label}: {row.slowdown:.1%} slower than the baseline; {limit}")
        if new := [row.label for key, row in rows.items() if key not in earlier]:
            findings.note("not_in_baseline", f"not in the baseline: {', '.join(new)}")

    def left_out(self, paths: Iterable[str]) -> list[str]:
        names = {name for name, _ in self._runs} - set(map(_name, paths))
        return [f"{name}: in the baseline, but not timed now" for name in sorted(names)]

    def _add(self, record: dict[str, Any], path: str) -> None:
        if record["schema"] > SCHEMA:
            raise InputError("the baseline is from a newer spio", file=path, hint="upgrade spio")
        devices = {device["name"]: _device(device["name"], device["threads"]) for device in record["devices"]}
        rows = self._runs.setdefault(_run_key(record), {})
        for row in record["results"]:
            if row["status"] == "ok":
                if not 0 < row["seconds"] < math.inf:
                    raise ValueError("not a time")
                label = row_label(row["backend"], row["layout"], row["options"], row["algorithm"])
                rows[_row_key(row)] = _Earlier(label, devices[row["device"]], row["seconds"])


def _name(path: str) -> str:
    return os.fsencode(os.path.basename(path.rstrip("/"))).decode(errors="backslashreplace")


def _device(name: str, threads: int | None) -> str:
    return name if threads is None else f"{name} with --threads {threads}"


def _run_key(record: dict[str, Any]) -> tuple[str, str]:
    operation = {name: value for name, value in record["operation"].items() if value not in (None, False)}
    if "second" in operation:
        operation["second"] = _name(operation["second"])
    sizes = [record[name] for name in ("rows", "cols", "nnz", "dtype")]
    return _name(record["file"]), json.dumps([sizes, operation], sort_keys=True)


def _row_key(row: dict[str, Any]) -> str:
    return json.dumps([row[name] for name in ("backend", "layout", "options", "algorithm")], sort_keys=True)
