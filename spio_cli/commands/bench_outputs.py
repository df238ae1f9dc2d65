"""Where the results of `bench` go: the terminal, a table, a summary and a picture."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from spio_cli.bench.report import Report
from spio_cli.bench.summary import Summary
from spio_cli.codecs import registry
from spio_cli.codecs.recognising import recognise_path
from spio_cli.core.context import Context
from spio_cli.core.errors import OutputError, UsageError
from spio_cli.files.sinks import is_standard_output, open_sink
from spio_cli.render import figures, plain, shared_notices
from spio_cli.render.bench import export, profile, summary_view, table
from spio_cli.render.records import json_line


@dataclass(kw_only=True)
class Outputs:
    as_json: bool
    as_csv: bool
    markup: str | None
    summary_path: str | None
    plot: str | None
    verbosity: int
    _explained_columns: set[str] = field(default_factory=set)

    @property
    def is_for_terminal(self) -> bool:
        return not (self.as_json or self.as_csv or self.markup)

    def check(self, *, baseline: str | None) -> None:
        """A run can take hours, so what would fail at its end is refused before it starts."""
        forms = {"--json": self.as_json, "--csv": self.as_csv, "--table": self.markup}
        if len(given := [flag for flag, is_given in forms.items() if is_given]) > 1:
            raise UsageError(f"{' and '.join(given)} do not go together")
        if self.plot:
            figures.check_figure_path(self.plot)
        for path in filter(None, (self.plot, self.summary_path)):
            if os.path.isdir(path):
                raise OutputError("it is a folder", file=path, hint="name a file")
            if not os.path.isdir(os.path.dirname(path) or "."):
                raise OutputError("its folder does not exist", file=path, hint="create the folder first")
        if self.summary_path:
            _check_summary_path(self.summary_path, baseline)

    def show_report(self, report: Report, *, is_first: bool, is_alone: bool) -> None:
        """As soon as a matrix is done. The notices of several wait for the end, so that none is repeated."""
        if self.is_for_terminal:
            table.show(report, self.verbosity, is_first=is_first, explained=self._explained_columns)
        if is_alone:
            plain.show_notices(report.file, report.notices, self.verbosity)
        for failure in report.failures:
            plain.tell("error", f"{report.file}: {failure}")

    def finish(self, reports: Sequence[Report], summary: Summary, *, is_alone: bool, shows_summary: bool) -> None:
        if self.as_csv:
            export.show_csv(reports)
        elif self.markup and shows_summary:
            export.show_markup(summary_view.as_columns(summary), self.markup)
        elif self.markup:
            export.show_markup(table.as_columns(reports[0], self.verbosity), self.markup)
        elif self.is_for_terminal and shows_summary:
            summary_view.show(summary)
        if not is_alone:
            notices = [(report.file, notice) for report in reports for notice in report.notices]
            shared_notices.show_once(notices, self.verbosity)
        if self.summary_path:
            with open_sink(self.summary_path, Context()) as sink:
                sink.write(f"{json_line(summary)}\n".encode())
        if self.plot and is_alone:
            export.save_plot(reports[0], self.plot)
        elif self.plot:
            profile.save_profile(summary, self.plot)


def _check_summary_path(path: str, baseline: str | None) -> None:
    hint = "name a file of its own, as in --summary summary.json"
    if is_standard_output(path):
        raise UsageError("--summary cannot share standard output with the results", hint=hint)
    if not os.path.isfile(path):
        return
    if _is_matrix(path):  # `--summary *.mtx` is an easy slip
        raise UsageError("--summary would overwrite a matrix", file=path, hint=hint)
    if baseline and os.path.exists(baseline) and os.path.samefile(path, baseline):
        raise UsageError("--summary would overwrite the baseline", file=path, hint=hint)


def _is_matrix(path: str) -> bool:
    """By its name or its mark. A guess does not count, since the commas of an earlier summary pass for a table."""
    named = registry.for_path(path)
    recognised = recognise_path(path, Context())
    return bool((named and named.reads) or (recognised and not recognised.last_resort))
