"""Work on threads comes back in order, with its errors, and stops when its caller does."""

import threading

import pytest

from spio_cli.native.threads import Threads


def test_spans_run_side_by_side():
    meeting = threading.Barrier(3, timeout=30)
    assert sorted(Threads(3).run(lambda *_: meeting.wait(), [(0, 1)] * 6)) == [0, 0, 1, 1, 2, 2]


def test_an_error_on_a_thread_reaches_the_caller_and_the_threads_go_on():
    with pytest.raises(ZeroDivisionError):
        Threads(2).run(lambda start, stop: stop / start, [(0, 1), (1, 2)])
    assert Threads(2).run(lambda start, stop: stop / start, [(1, 2), (2, 8)]) == [2, 4]


def test_caller_that_stops_at_the_first_result_has_started_one_task_a_thread():
    tasks = iter(range(100))
    assert next(Threads(4).in_order(str, tasks)) == "0"
    assert next(tasks) == 4


@pytest.mark.parametrize("count", [1, 4])
@pytest.mark.parametrize("made", [0, 1, 20])
def test_a_failure_to_make_a_task_comes_after_the_earlier_results(count, made):
    def tasks():
        yield from range(made)
        raise EOFError

    results = Threads(count).in_order(str, tasks())
    assert [next(results) for _ in range(made)] == [str(number) for number in range(made)]
    with pytest.raises(EOFError):
        next(results)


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
