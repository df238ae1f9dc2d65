"""Running tasks and reporting their failures, the same way for every command."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any, TextIO

from spio_cli.commands.batches.tasks import Task, run_tasks
from spio_cli.core.errors import SpioError
from spio_cli.files.paths import is_standard_output
from spio_cli.native.allocator import reuse_small_buffers
from spio_cli.render import plain
from spio_cli.render.progress_bar import ProgressBar


def report_stream(output: str | None) -> TextIO:
    """Standard output, unless the command writes its `output` there."""

    return sys.stderr if output and is_standard_output(output) else sys.stdout


class Outcomes:
    """Iterate to get each task's input with its report, or with None after its error has been shown."""

    def __init__(
        self,
        tasks: Sequence[Task],
        *,
        as_json: bool,
        verbosity: int,
        jobs: int | None = None,
        scheduler: str | None = None,
        stream: TextIO | None = None,
    ) -> None:
        self._tasks = tasks
        self._as_json = as_json
        self._verbosity = verbosity
        self._jobs = jobs
        self._scheduler = scheduler
        self._stream = stream or sys.stdout
        self.errors: list[tuple[str, SpioError]] = []
        self.seconds = 0.0  # that the latest task took

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        reuse_small_buffers()
        with ProgressBar(self._verbosity) as bar:
            outcomes = run_tasks(self._tasks, jobs=self._jobs, scheduler=self._scheduler, progress=bar.update)
            for done, (outcome, seconds) in enumerate(outcomes, 1):
                bar.hide()
                self.seconds = seconds
                path = self._tasks[done - 1].paths[0]
                if isinstance(outcome, SpioError):
                    self.errors.append((path, outcome))
                    plain.show_error(outcome)
                    yield path, None
                else:
                    yield path, outcome
                if self._as_json:
                    self._print_json(path, outcome)
                if done < len(self._tasks):
                    bar.update("files", done, len(self._tasks))

    @property
    def exit_code(self) -> int:
        return max((error.exit_code for _, error in self.errors), default=0)

    def _print_json(self, path: str, outcome: Any) -> None:
        from spio_cli.render.records import error_record, json_line

        record = error_record(path, outcome) if isinstance(outcome, SpioError) else outcome
        print(json_line(record), file=self._stream, flush=True)


def show_conversion(task: Task, output: str, *, as_json: bool, verbosity: int) -> int:
    """Returns the exit code."""
    stream = report_stream(output)
    outcomes = Outcomes([task], as_json=as_json, verbosity=verbosity, stream=stream)
    for path, report in outcomes:
        if report:
            plain.show_notices(path if report.file else None, report.notices, verbosity)
            if not as_json and verbosity >= 0:
                print(plain.summary(report), file=stream)
    return outcomes.exit_code
