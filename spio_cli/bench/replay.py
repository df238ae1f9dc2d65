"""A saved run, with the rows that the user chose, ranked again as if only those had been timed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import PurePath
from typing import Any

from spio_cli.bench.baseline import Baseline
from spio_cli.bench.methods import Reference, is_same_backend, named_reference
from spio_cli.bench.options import Contest
from spio_cli.bench.ranking import notices_of, rank
from spio_cli.bench.report import Ranking, Trial
from spio_cli.bench.saved import saved_run
from spio_cli.core.errors import RequestError, UsageError
from spio_cli.core.findings import Findings
from spio_cli.core.options.declaring import Options

_APPLICABLE = ("backends", "layouts", "algorithms", "columns", "baseline", "max_slowdown")


class Replay:
    def __init__(self, path: str, methods: Sequence[str], exclude: Sequence[str], given: Sequence[Options]) -> None:
        """`methods` are named as for --relative-to. `given` has every group of the command's options."""
        keywords = _applicable(given)
        self._selection = selection = Contest(**{name: keywords[name] for name in keywords if name != "columns"})
        selection.check()
        self.baseline = Baseline(selection.baseline, selection.allowed_slowdown()) if selection.baseline else None
        saved, self.failed = saved_run(path, "saved run")
        saved = [report for report in saved if not any(PurePath(report.file).match(glob) for glob in exclude if glob)]
        if not saved:
            raise RequestError("--exclude leaves no matrix of the saved run", file=path)
        self._methods = [named_reference(name, _references(saved), flag="--method") for name in methods]
        widths = keywords.get("columns", ())
        for width in set(widths).difference(report.width for report in saved):
            raise RequestError(f"the saved run has no timing with --columns {width}", file=path)
        chosen = (self._chosen(report) for report in saved if not widths or report.width in widths)
        self.reports = [report for report in chosen if report.results]
        self._require_each_word(path, saved)
        names = [name for report in self.reports for name in report.backends]
        self.backends = list(dict.fromkeys([*names, *(reference.backend for reference in self.references())]))

    def references(self) -> list[Reference]:
        return _references(self.reports)

    def _chosen(self, saved: Ranking) -> Ranking:
        rows = [replace(row, slowdown=None) for row in saved.results if self._is_chosen(row)]
        devices = [replace(device) for device in saved.devices if any(row.device == device.name for row in rows)]
        report = replace(saved, results=rows, devices=devices, failures=[], unjudged=[])
        findings = Findings()
        rank(report, findings)
        for device in devices:
            # The command is that of the best row which `convert` can write, so it goes if that row has gone.
            stored = (row for row in saved.results if row.device == device.name and not row.repacks)
            if not any(map(self._is_chosen, islice(stored, 1))):
                device.convert_command = None
        if self.baseline and rows:
            self.baseline.compare(report, findings)
        report.notices = notices_of(findings)
        return report

    def _is_chosen(self, row: Trial) -> bool:
        selection = self._selection
        return (
            (not selection.backends or any(is_same_backend(name, row.backend) for name in selection.backends))
            and row.layout in (selection.layouts or [row.layout])
            and row.algorithm in (selection.algorithms or [row.algorithm])
            and (not self._methods or any(method.names(row) for method in self._methods))
        )

    def _require_each_word(self, path: str, saved: list[Ranking]) -> None:
        rows = [row for report in self.reports for row in report.results]
        selection = self._selection
        lacking = [
            *(name for name in selection.backends if not any(is_same_backend(name, row.backend) for row in rows)),
            *(name for name in selection.layouts if not any(row.layout == name for row in rows)),
            *(name for name in selection.algorithms if not any(row.algorithm == name for row in rows)),
            *(method.name for method in self._methods if not any(map(method.names, rows))),
        ]
        if lacking:
            hint = f"there are: {', '.join(reference.name for reference in _references(saved))}"
            raise RequestError(f"no saved row matches {lacking[0]!r} with the other choices", file=path, hint=hint)


def _applicable(given: Sequence[Options]) -> Mapping[str, Any]:
    for group in given:
        for name in group.given.keys() - _APPLICABLE:
            hint = "a saved run is not timed again; --backend, --format, --algorithm, --columns and --method pick rows"
            raise UsageError(f"{group.declared[name].flag} does not apply to --replay", hint=hint)
    return {name: value for group in given for name, value in group.given.items()}


def _references(reports: list[Ranking]) -> list[Reference]:
    rows = (row for report in reports for row in report.results)
    return list(dict.fromkeys(Reference(row.backend, row.layout, row.algorithm) for row in rows))
