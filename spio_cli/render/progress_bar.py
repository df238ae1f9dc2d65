"""A progress bar on a terminal, which appears (and imports rich) only once the work has turned out to be long."""

import os
import sys
import threading
import time
from contextlib import ExitStack
from typing import Any

_PATIENCE_SECONDS = 0.7
_PAUSE_SECONDS = 0.2  # after a line of output
_COMPILING_SECONDS = 2


class ProgressBar:
    def __init__(self, verbosity: int) -> None:
        self._is_wanted = verbosity >= 0 and sys.stderr.isatty()
        self._due = time.monotonic() + _PATIENCE_SECONDS
        self._display: Any = None
        self._bars: dict[str, Any] = {}  # by stage; a streamed conversion has two at once
        self._may_say_compiling = verbosity >= 0 and not os.environ.get("SPIO_QUIET_COMPILING")
        self._process = os.getpid()
        self._listening = ExitStack()

    def __enter__(self) -> "ProgressBar":
        if self._is_wanted or self._may_say_compiling:
            from spio_cli.native.announcements import on_compiling

            self._listening.enter_context(on_compiling(self._say_compiling))
        return self

    def __exit__(self, *_: object) -> None:
        self._listening.close()
        self.hide()

    def update(self, stage: str, done: int, total: int | None) -> None:
        is_due = self._is_wanted and time.monotonic() >= self._due
        if not is_due or threading.current_thread() is not threading.main_thread():
            return
        if self._display is None:
            from rich.console import Console
            from rich.progress import Progress

            self._display = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._display.start()
        if stage not in self._bars:
            self._bars[stage] = self._display.add_task(stage, total=total)
        self._display.update(self._bars[stage], completed=done, total=total, visible=done != total)

    def hide(self) -> None:
        """Make way for a line of output. The next update brings the bar back."""
        if self._display is not None:
            self._display.stop()
            self._display = None
            self._bars = {}
            self._due = time.monotonic() + _PAUSE_SECONDS

    def _say_compiling(self) -> None:
        is_forked_worker = os.getpid() != self._process
        if self._may_say_compiling and not is_forked_worker:
            print(
                "note: compiling kernels for this machine, which the cache keeps for later runs",
                file=sys.stderr,
                flush=True,
            )
        self._may_say_compiling = False
        self._due = time.monotonic() + _COMPILING_SECONDS + _PATIENCE_SECONDS
