"""Work on threads comes back in order, with its errors, and stops when its caller does."""

import subprocess
import sys
import threading
import weakref

import numpy as np
import pytest

from spio_cli.native.pool import Pool
from spio_cli.native.threads import Threads


def test_pool_runs_its_jobs_side_by_side():
    pool = Pool(3)
    meeting = threading.Barrier(3, timeout=30)
    jobs = [pool.submit(meeting.wait) for _ in range(6)]
    assert sorted(job.result() for job in jobs) == [0, 0, 1, 1, 2, 2]
    pool.close()


def test_job_raises_what_its_function_raised_and_the_pool_goes_on():
    pool = Pool(1)
    with pytest.raises(ZeroDivisionError):
        pool.submit(lambda: 1 / 0).result()
    assert pool.submit(lambda: 7).result() == 7
    pool.close()


def test_cancelled_job_does_not_run():
    pool = Pool(1)
    gate = threading.Event()
    ran = []
    pool.submit(gate.wait)
    pool.submit(lambda: ran.append(True)).cancel()
    gate.set()
    pool.close()
    assert ran == []


def test_idle_thread_holds_no_result():
    pool = Pool(2)
    result = weakref.ref(pool.submit(lambda: np.zeros(9)).result())
    for _ in range(3000):
        if result() is not None:
            threading.Event().wait(0.01)
    assert result() is None
    pool.close()


def test_interpreter_waits_for_a_running_job():
    script = "import time; from spio_cli.native.pool import Pool; Pool(1).submit(lambda: (time.sleep(0.2), print(7)))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "7\n"


def test_caller_that_stops_at_the_first_result_has_started_one_task_a_thread():
    tasks = iter(range(100))
    assert next(Threads(4).in_order(str, tasks)) == "0"
    assert next(tasks) == 4


@pytest.mark.parametrize("count", [1, 4])
def test_items_made_ahead_come_in_order_and_then_their_error(count):
    def items():
        yield from range(20)
        raise KeyError

    seen = []
    with pytest.raises(KeyError):
        seen.extend(Threads(count).ahead(items()))
    assert seen == list(range(20))


def test_making_ahead_ends_with_its_caller():
    before = set(threading.enumerate())
    items = iter(range(100))
    ahead = Threads(2).ahead(items)
    assert next(ahead) == 0
    ahead.close()
    assert set(threading.enumerate()) <= before
    assert next(items) < 10
