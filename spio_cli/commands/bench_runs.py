"""The two sources of `bench`'s reports, timing and a saved run, and the ending that they share."""

from collections.abc import Sequence
from typing import Any

from spio_cli.bench.baseline import Baseline
from spio_cli.bench.methods import Reference, named_reference
from spio_cli.bench.options import Contest, Operation
from spio_cli.bench.replay import Replay
from spio_cli.bench.report import Ranking
from spio_cli.bench.run import Bench
from spio_cli.bench.summary import summaries_of
from spio_cli.codecs.options import ReadOptions
from spio_cli.commands.batches.inputs import matrix_files
from spio_cli.commands.batches.outcomes import Outcomes
from spio_cli.commands.batches.tasks import Task
from spio_cli.commands.bench_outputs import Outputs
from spio_cli.core.context import Resources
from spio_cli.core.errors import EXIT_CHECK_FAILED, RequestError
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.render import plain
from spio_cli.transforms.registry import Changes


def timed(
    paths: Sequence[str], exclude: Sequence[str], options: dict[str, Any], outputs: Outputs, relative_to: str | None
) -> int:
    bench = Bench(options)
    reference = None if relative_to is None else named_reference(relative_to, bench.references())
    inputs = [found.path for found in matrix_files(paths, exclude, outputs.verbosity)]
    bench.reshaping.check(inputs=len(inputs))
    ending = _Ending(outputs, reference, bench.baseline, inputs)
    tasks = [Task(bench.run_file, (path,), {}) for path in inputs]
    outcomes = Outcomes(tasks, as_json=False, verbosity=outputs.verbosity, jobs=1)
    for _, reports in outcomes:
        if reports:
            ending.add(reports)
        else:
            outputs.show_failure(*outcomes.errors[-1])
    failed = [path for path, _ in outcomes.errors]
    return max(outcomes.exit_code, ending.finish(failed, backends=[loaded.name for loaded in bench.backends]))


def replayed(
    path: str, methods: Sequence[str], exclude: Sequence[str], options: dict[str, Any], outputs: Outputs,
    relative_to: str | None,
) -> int:  # fmt: skip
    groups = (Contest, Operation, LayoutOptions, ReadOptions, Changes, Resources)
    replay = Replay(path, methods, exclude, [group.checked(options) for group in groups])
    reference = None if relative_to is None else named_reference(relative_to, replay.references())
    files = list(dict.fromkeys(report.file for report in replay.reports))
    ending = _Ending(outputs, reference, replay.baseline, files)
    ending.add(replay.reports)
    return ending.finish(replay.failed, backends=replay.backends)


class _Ending:
    def __init__(
        self, outputs: Outputs, reference: Reference | None, baseline: Baseline | None, inputs: Sequence[str]
    ) -> None:
        self._outputs = outputs
        self._reference = reference
        self._baseline = baseline
        self._inputs = inputs
        self._is_alone = len(inputs) == 1
        self._reports: list[Ranking] = []
        has_summary = outputs.is_for_terminal or outputs.markup or outputs.summary_path
        if reference and not (has_summary or (outputs.plot and not self._is_alone)) and outputs.verbosity >= 0:
            plain.tell("note", "--relative-to does not apply to --json or --csv, and is ignored; add --summary FILE")

    def add(self, reports: Sequence[Ranking]) -> None:
        for report in reports:
            self._reports.append(report)
            self._outputs.show_report(report, is_alone=self._is_alone)

    def finish(self, failed: Sequence[str], backends: Sequence[str]) -> int:
        """The exit code."""
        if self._reports:
            summaries = summaries_of(self._reports, failed=failed, reference=self._reference, backends=backends)
            shows_summary = bool(self._reference) or not self._is_alone
            self._outputs.finish(summaries, is_alone=self._is_alone, shows_summary=shows_summary)
        left_out = self._baseline.left_out(self._inputs) if self._baseline else []
        for failure in left_out:
            plain.tell("error", failure)
        if any(report.unjudged for report in self._reports):
            return RequestError.exit_code
        return EXIT_CHECK_FAILED if left_out or any(report.failures for report in self._reports) else 0
