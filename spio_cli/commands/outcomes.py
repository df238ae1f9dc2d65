"""Running tasks and reporting their failures, the same way for every command."""

import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, TextIO

from spio_cli.core import progress
from spio_cli.core.errors import SpioError
from spio_cli.render import plain

if TYPE_CHECKING:
    from spio_cli.conversion.batch import Task


class Outcomes:
    """Iterate to get each task's input with its report, or with None after its error has been shown."""

    def __init__(
        self,
        tasks: Sequence["Task"],
        as_json: bool,
        verbosity: int,
        jobs: int | None = None,
        scheduler: str | None = None,
        stream: TextIO | None = None,
    ) -> None:
        self._tasks, self._as_json, self._verbosity = tasks, as_json, verbosity
        self._jobs, self._scheduler, self._stream = jobs, scheduler, stream or sys.stdout
        self.errors: list[tuple[str, SpioError]] = []

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        from spio_cli.conversion.batch import run_tasks
        from spio_cli.native.allocator import reuse_small_buffers
        from spio_cli.render.progress_bar import ProgressBar

        reuse_small_buffers()
        with ProgressBar(self._verbosity) as bar:
            for done, outcome in enumerate(run_tasks(self._tasks, self._jobs, self._scheduler), 1):
                bar.hide()
                path, failed = self._tasks[done - 1].paths[0], isinstance(outcome, SpioError)
                if failed:
                    self.errors.append((path, outcome))
                    plain.show_error(outcome)
                yield path, None if failed else outcome
                if self._as_json:
                    from spio_cli.render.records import error_record, json_line

                    print(json_line(error_record(path, outcome) if failed else outcome), file=self._stream, flush=True)
                if done < len(self._tasks):
                    progress.report("files", done, len(self._tasks))

    @property
    def exit_code(self) -> int:
        return max((error.exit_code for _, error in self.errors), default=0)
