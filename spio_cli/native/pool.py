"""Threads that take jobs from a queue. `concurrent.futures` would do, but with `logging` it takes 6 ms to import."""

import atexit
import threading
from collections.abc import Callable
from itertools import count
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")


class Job(Generic[Result]):
    def __init__(self, function: Callable[[], Result]) -> None:
        self._function: Callable[[], Result] | None = function
        self._error: BaseException | None = None
        self._unfinished = threading.Lock()
        self._unfinished.acquire()

    def run(self) -> None:
        function = self._function
        self._function = None  # its arguments may be large
        try:
            if function:
                self._result = function()
        except BaseException as error:
            self._error = error
        self._unfinished.release()

    def cancel(self) -> None:
        """Unless it has started, it then does nothing and has no result."""
        self._function = None

    def result(self) -> Result:
        """Wait for the function's result, or raise what it raised."""
        with self._unfinished:
            if self._error is not None:
                raise self._error
            return self._result


class Pool:
    """Each of its first `size` jobs starts a thread."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._submitted = count()
        self._waiting = SimpleQueue[Job[Any] | None]()
        self._threads: list[threading.Thread] = []
        # The interpreter must not free an array that a kernel is still using.
        atexit.register(self.close)

    def submit(self, function: Callable[[], Result]) -> Job[Result]:
        if next(self._submitted) < self._size:
            thread = threading.Thread(target=self._work, name="spio", daemon=True)
            thread.start()
            self._threads.append(thread)
        job = Job(function)
        self._waiting.put(job)
        return job

    def close(self) -> None:
        """Wait for the jobs, and end the threads."""
        atexit.unregister(self.close)
        for _ in self._threads:
            self._waiting.put(None)
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        while job := self._waiting.get():
            job.run()
            del job  # so that an idle thread holds no result


def on_own_thread(function: Callable[[], Result]) -> Job[Result]:
    job = Job(function)
    threading.Thread(target=job.run, name="spio").start()
    return job
