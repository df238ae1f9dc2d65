"""Run one function over many files: here, in worker processes, or on a Dask cluster. One failure stops nothing."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from spio_cli.core.context import Progress, Resources, Surroundings, ignore_progress
from spio_cli.core.errors import EXIT_INTERRUPTED, RequestError, SpioError, UsageError, as_spio_error, missing_extra
from spio_cli.core.machine import available_memory
from spio_cli.files import replacing
from spio_cli.native import threads

if TYPE_CHECKING:
    from spio_cli.native.shared_compiler import CompilerLine

_CONNECT_SECONDS = 10
_LEAST_BYTES_A_JOB = 128 << 20  # an interpreter, NumPy, and room to work in bands
# A worker takes several files a turn to save messages, but few enough that all end at about the same time.
_LEAST_TURNS_A_JOB = 32
_MOST_FILES_A_TURN = 16


class Task(NamedTuple):
    function: Callable[..., Any]
    paths: tuple[str, ...]  # the input first
    options: dict[str, Any]

    def within(self, surroundings: Surroundings, **options: Any) -> "Task":
        given = {name: value for name, value in self.options.items() if value is not None}
        return self._replace(options=given | options | {"surroundings": surroundings})


class Outcome(NamedTuple):
    result: Any  # the task's report, or its SpioError
    seconds: float = 0


def attempt(task: Task) -> Outcome:
    started = time.perf_counter()
    result = _result_of(task)
    return Outcome(result, time.perf_counter() - started)


def _result_of(task: Task) -> Any:
    try:
        return task.function(*task.paths, **task.options)
    except BrokenPipeError:
        raise
    except Exception as error:
        if not isinstance(error, SpioError) and os.environ.get("SPIO_DEBUG"):
            raise
        return as_spio_error(error, task.paths[0]).with_traceback(None)


def run_tasks(
    tasks: Sequence[Task], jobs: int | None = None, scheduler: str | None = None, progress: Progress = ignore_progress
) -> Iterator[Outcome]:
    """`attempt` for each task, in order. The jobs share the cores and the memory limit."""
    if not tasks:
        return iter(())
    if scheduler:
        return _on_cluster(tasks, scheduler)
    cores = tasks[0].options.get("threads") or threads.usable_cores()
    memory = available_memory()
    jobs = min(jobs or cores, len(tasks), _jobs_that_fit(tasks[0], memory))
    if jobs <= 1 or any(task.paths[0] == "-" for task in tasks):
        alone = Surroundings(progress=progress, available_memory=memory, cores=cores)
        return (attempt(task.within(alone)) for task in tasks)
    shared = Surroundings(jobs=jobs, available_memory=memory)
    return _in_processes([task.within(shared, threads=max(cores // jobs, 1)) for task in tasks], jobs)


def _jobs_that_fit(task: Task, available: int) -> int:
    limit = None
    with suppress(UsageError):  # each task reports a wrong option for itself
        limit = Resources.checked(task.options).memory_limit
    return max((limit or available) // _LEAST_BYTES_A_JOB, 1)


def _in_processes(tasks: Sequence[Task], jobs: int) -> Iterator[Outcome]:
    from concurrent.futures import ProcessPoolExecutor
    from concurrent.futures.process import BrokenProcessPool

    from spio_cli.native.shared_compiler import SharedCompiler

    context = process_context()
    done = 0
    is_isolating = False
    while done < len(tasks):
        # After a worker dies, the next file runs alone, so that only the file that kills it gets the blame.
        waiting = tasks[done : done + 1] if is_isolating else tasks[done:]
        compiler = SharedCompiler(context)
        pool = ProcessPoolExecutor(min(jobs, len(waiting)), context, _start_worker, initargs=(compiler.line,))
        try:
            files_at_once = min(len(waiting) // (_LEAST_TURNS_A_JOB * jobs), _MOST_FILES_A_TURN)
            outcomes = pool.map(attempt, waiting, chunksize=max(files_at_once, 1))
            compiler.start()
            for outcome in outcomes:
                done += 1
                yield outcome
            is_isolating = False
        except BrokenProcessPool:
            if is_isolating:
                done += 1
                yield _died(waiting[0])
            is_isolating = not is_isolating
        except BaseException:
            end_workers()
            raise
        finally:
            pool.shutdown(cancel_futures=True)
            compiler.close()
        compiler.wait()


def process_context() -> Any:
    """A forked worker starts with everything imported, so start-up is paid once."""
    import multiprocessing

    return multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


def end_workers() -> None:
    import multiprocessing

    for worker in multiprocessing.active_children():
        worker.terminate()


def _start_worker(compiler: "CompilerLine") -> None:
    compiler.use()
    obey_parent()


def obey_parent() -> None:
    """This worker ends when its parent says so or has gone, and leaves no half-written file."""
    import multiprocessing

    def leave(*_: object) -> None:
        replacing.discard_unfinished()
        os._exit(EXIT_INTERRUPTED)

    def outlive_no_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            leave()

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it too, and ends the workers
    signal.signal(signal.SIGTERM, leave)
    threading.Thread(target=outlive_no_parent, daemon=True).start()


def _on_cluster(tasks: Sequence[Task], scheduler: str) -> Iterator[Outcome]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise missing_extra("--scheduler", "dask") from error
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RequestError(f"cannot reach a Dask scheduler at {scheduler}", hint="start one: dask scheduler") from error
    with client:
        futures = [client.submit(_attempt_on_worker, tuple(task), os.getcwd(), pure=False) for task in tasks]
        for task, future in zip(tasks, futures, strict=True):
            try:
                yield future.result()
            except KilledWorker:
                yield _died(task)
            except Exception as error:
                hint = "the workers need the same spio and the same paths; --skip-existing resumes the run"
                yield Outcome(RequestError(f"the cluster failed: {error!r}", file=task.paths[0], hint=hint))


def _attempt_on_worker(fields: tuple[Any, ...], folder: str) -> Outcome:
    """A worker has its own working folder, and runs a task on each of its threads."""
    from distributed import get_worker

    function, paths, options = fields
    worker = get_worker()
    share = {"threads": options.get("threads") or 1}
    if not options.get("memory_limit") and worker.memory_manager.memory_limit:
        share["memory_limit"] = worker.memory_manager.memory_limit // 2  # Dask pauses a worker well before its limit
    task = Task(function, tuple(os.path.join(folder, path) for path in paths), options)
    return attempt(task.within(Surroundings(jobs=worker.state.nthreads), **share))


def _died(task: Task) -> Outcome:
    hint = "try a lower --memory-limit"
    return Outcome(RequestError("the process working on it was killed", file=task.paths[0], hint=hint))
