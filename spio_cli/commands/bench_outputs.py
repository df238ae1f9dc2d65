"""Where the results of `bench` go: the terminal, a table, a summary and a picture."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from spio_cli.bench.report import Ranking
from spio_cli.bench.summary import Summary
from spio_cli.codecs import registry
from spio_cli.codecs.recognising import recognise_path
from spio_cli.core.context import Context
from spio_cli.core.errors import OutputError, SpioError, UsageError
from spio_cli.core.units import counted
from spio_cli.files.paths import is_standard_output
from spio_cli.files.transaction import open_sink
from spio_cli.render import figures, plain, shared_notices
from spio_cli.render.bench import export, profile, summary_view, table
from spio_cli.render.records import error_record, json_line


@dataclass(kw_only=True)
class Outputs:
    as_json: bool
    as_csv: bool
    markup: str | None
    summary_path: str | None
    plot: str | None
    by_matrix: bool
    verbosity: int
    _shown: list[Ranking] = field(default_factory=list)
    _explained_columns: set[str] = field(default_factory=set)

    @property
    def is_for_terminal(self) -> bool:
        return not (self.as_json or self.as_csv or self.markup)

    def check(self, *, baseline: str | None, replay: str | None) -> None:
        """A run can take hours, so what would fail at its end is refused before it starts."""
        forms = {"--json": self.as_json, "--csv": self.as_csv, "--table": self.markup}
        if len(given := [flag for flag, is_given in forms.items() if is_given]) > 1:
            raise UsageError(f"{' and '.join(given)} do not go together")
        if self.by_matrix and (self.as_json or self.as_csv):
            raise UsageError(f"--by-matrix and {given[0]} do not go together", hint="--summary FILE has its figures")
        if self.plot:
            figures.check_figure_path(self.plot)
        for path in filter(None, (self.plot, self.summary_path)):
            if os.path.isdir(path):
                raise OutputError("it is a folder", file=path, hint="name a file")
            if not os.path.isdir(os.path.dirname(path) or "."):
                raise OutputError("its folder does not exist", file=path, hint="create the folder first")
            for noun, read in (("baseline", baseline), ("saved run", replay)):
                if read and os.path.exists(read) and os.path.exists(path) and os.path.samefile(path, read):
                    flag = "--plot" if path == self.plot else "--summary"
                    raise UsageError(f"{flag} would overwrite the {noun}", file=path, hint="name a file of its own")
        if self.summary_path:
            _check_summary_path(self.summary_path)

    def show_report(self, report: Ranking, *, is_alone: bool) -> None:
        """As soon as a matrix is done. The notices of several wait for the end, so that none is repeated."""
        if self.as_json:
            print(json_line(report), flush=True)
        elif self.is_for_terminal and not self.by_matrix:
            table.show(report, self.verbosity, is_first=not self._shown, explained=self._explained_columns)
        if is_alone:
            told = [notice for earlier in self._shown for notice in earlier.notices]  # with another width
            plain.show_notices(report.file, [notice for notice in report.notices if notice not in told], self.verbosity)
        width = f" with {counted(report.width, 'column')}" if report.width else ""
        for failure in (*report.failures, *report.unjudged):
            plain.tell("error", f"{report.file}{width}: {failure}")
        self._shown.append(report)

    def show_failure(self, path: str, error: SpioError) -> None:
        if self.as_json:
            print(json_line(error_record(path, error)), flush=True)

    def finish(self, summaries: Sequence[Summary], *, is_alone: bool, shows_summary: bool) -> None:
        reports = self._shown
        if self.as_csv:
            export.show_csv(reports)
        elif self.markup:
            export.show_markup(self._for_document(summaries, shows_summary), self.markup)
        elif self.is_for_terminal:
            for summary in summaries:
                if self.by_matrix:
                    summary_view.show_by_matrix(summary)
                if shows_summary:
                    summary_view.show(summary, is_last=summary is summaries[-1])
        if not is_alone:
            notices = {(report.file, each.message): each for report in reports for each in report.notices}
            shared_notices.show_once([(file, notice) for (file, _), notice in notices.items()], self.verbosity)
        if self.summary_path:
            with open_sink(self.summary_path, Context()) as sink:
                sink.write("".join(f"{json_line(summary)}\n" for summary in summaries).encode())
        if self.plot and is_alone:
            export.save_plot(reports, self.plot)
        elif self.plot:
            profile.save_profile(summaries, self.plot)

    def _for_document(self, summaries: Sequence[Summary], shows_summary: bool) -> table.Cells:
        if self.by_matrix or shows_summary:
            cells_of = summary_view.by_matrix if self.by_matrix else summary_view.as_columns
            return table.stacked(list(map(cells_of, summaries)), [summary.operation for summary in summaries])
        rankings = [table.as_columns(report, self.verbosity) for report in self._shown]
        return table.stacked(rankings, [report.operation for report in self._shown])


def _check_summary_path(path: str) -> None:
    hint = "name a file of its own, as in --summary summary.json"
    if is_standard_output(path):
        raise UsageError("--summary cannot share standard output with the results", hint=hint)
    if not os.path.isfile(path):
        return
    if _is_matrix(path):  # `--summary *.mtx` is an easy slip
        raise UsageError("--summary would overwrite a matrix", file=path, hint=hint)


def _is_matrix(path: str) -> bool:
    """By its name or its mark. A guess does not count, since the commas of an earlier summary pass for a table."""
    named = registry.for_path(path)
    recognised = recognise_path(path, Context())
    return bool((named and named.reads) or (recognised and not recognised.last_resort))
