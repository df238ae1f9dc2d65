"""One compiler for all the workers of a batch. It takes about 150 MB, so it runs once, on a thread of their parent."""

import threading
from contextlib import suppress
from multiprocessing.context import BaseContext
from typing import Any, NamedTuple

from spio_cli.native import kernels


class CompilerLine(NamedTuple):
    """The workers' end of the line to the compiler. They take turns at it."""

    connection: Any
    turn: Any

    def use(self) -> None:
        """From now on, this process asks for the kernels that the cache lacks."""
        kernels.ask_before_compiling(self._ask)

    def _ask(self, module: str, name: str, types: dict[str, str]) -> bytes | None:
        with self.turn:
            self.connection.send((module, name, types))
            return self.connection.recv()


class SharedCompiler:
    def __init__(self, processes: BaseContext) -> None:
        self._connection, workers_end = processes.Pipe()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self.line = CompilerLine(workers_end, turn=processes.Lock())

    def start(self) -> None:
        """Call it once the workers exist, since forking is not safe while a thread compiles."""
        self._thread.start()

    def close(self) -> None:
        """The thread ends when the workers have gone too."""
        self.line.connection.close()

    def wait(self) -> None:
        if self._thread.is_alive():
            self._thread.join()

    def _serve(self) -> None:
        answers: dict[str, bytes | None] = {}  # the cache folder may not be writable
        with self._connection, suppress(EOFError, OSError):
            while True:
                question = self._connection.recv()
                key = repr(question)
                if key not in answers:
                    answers[key] = kernels.entry_if_possible(*question)
                self._connection.send(answers[key])
