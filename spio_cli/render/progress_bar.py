"""A progress bar on a terminal, which appears (and imports rich) only once the work has turned out to be long."""

import sys
import threading
import time
from typing import Any

from spio_cli.core import progress

_PATIENCE_SECONDS = 0.7


class ProgressBar:
    def __init__(self, verbosity: int) -> None:
        self._is_wanted = verbosity >= 0 and sys.stderr.isatty()
        self._started = time.monotonic()
        self._display: Any = None
        self._stage = ""
        self._said_compiling = False

    def __enter__(self) -> "ProgressBar":
        if self._is_wanted:
            progress.listeners.append(self.update)
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_wanted:
            progress.listeners.remove(self.update)
        self.hide()

    def update(self, stage: str, done: int, total: int | None) -> None:
        if (
            time.monotonic() - self._started < _PATIENCE_SECONDS
            or threading.current_thread() is not threading.main_thread()
        ):
            return
        if self._display is None:
            from rich.console import Console
            from rich.progress import Progress

            self._display = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._display.start()
        if stage != self._stage:
            for task in self._display.task_ids:
                self._display.remove_task(task)
            self._display.add_task(stage, total=total)
            self._stage = stage
        self._display.update(self._display.task_ids[0], completed=done, total=total)

    def say_compiling(self) -> None:
        if not self._said_compiling:
            print("compiling kernels for this machine; later runs skip this", file=sys.stderr)
        self._said_compiling, self._started = True, time.monotonic() + 2

    def hide(self) -> None:
        """Make way for a line of output. The next update brings the bar back."""
        if self._display is not None:
            self._display.stop()
            self._display, self._stage, self._started = None, "", time.monotonic() - _PATIENCE_SECONDS + 0.2
