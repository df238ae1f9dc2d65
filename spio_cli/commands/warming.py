"""`spio cache warm`: run the usual jobs on every core, so that each kernel that they call is compiled, once."""

import os
import tempfile
import zlib
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Any

from spio_cli.commands.batches import tasks
from spio_cli.commands.usual_jobs import Job, usual_jobs
from spio_cli.core.errors import RequestError
from spio_cli.core.machine import available_memory
from spio_cli.native import kernels
from spio_cli.native.threads import usable_cores

_BYTES_A_WORKER = 600 << 20  # numba, and the largest sample
_TURNS = 251  # so many that two kernels seldom wait for the same one


def exercise_kernels(compiler: kernels.Compiler = kernels.entry_if_possible) -> None:
    """`compiler` gets each kernel that is neither shipped nor in the cache, and must put it there."""
    jobs = usual_jobs()
    workers = max(min(usable_cores(), len(jobs), available_memory() // _BYTES_A_WORKER), 1)
    processes = tasks.process_context()
    turns = [processes.Lock() for _ in range(_TURNS)]
    with tempfile.TemporaryDirectory(prefix="spio-") as folder:
        pool = ProcessPoolExecutor(workers, processes, _start_worker, initargs=(compiler, turns))
        try:
            list(pool.map(partial(_run, folder), jobs))
        except BrokenProcessPool as error:
            hint = "what was compiled is kept, so run it again, with more memory or on fewer cores"
            raise RequestError("a process that compiled kernels was killed", hint=hint) from error
        except BaseException:
            tasks.end_workers()
            raise
        finally:
            pool.shutdown(cancel_futures=True)


def _start_worker(compiler: kernels.Compiler, turns: list[Any]) -> None:
    def in_turn(module: str, name: str, types: dict[str, str]) -> bytes | None:
        """Whoever comes second finds the kernel in the cache."""
        with turns[zlib.crc32(repr((module, name, sorted(types.items()))).encode()) % len(turns)]:
            return compiler(module, name, types)

    kernels.ask_before_compiling(in_turn)
    tasks.obey_parent()


def _run(folder: str, job: Job) -> None:
    with tempfile.TemporaryDirectory(dir=folder) as own:
        os.chdir(own)
        try:
            job()
        finally:
            os.chdir(folder)
