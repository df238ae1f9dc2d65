"""A try in a forked process, which shares the matrix and can crash, hang or print without harm to the others."""

import os
import signal
import sys
import warnings
from collections.abc import Callable
from multiprocessing import Pipe
from threading import Event
from typing import Any, NoReturn, TypeVar

from spio_cli.native import announcements
from spio_cli.solving.report import GivenUp, Status

Result = TypeVar("Result")

_GRACE_SECONDS = 0.5  # in which a loop notices by itself that its time is up, and reports how far it got
_LONGEST_SECONDS = 1e8  # that a timer can hold


def isolated(function: Callable[[], Result], seconds: float) -> Result:
    """Raises GivenUp if it gives no result in that time."""
    receiver, sender = Pipe(duplex=False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about threads, which are all idle here
        child = os.fork()
    if not child:
        receiver.close()
        _serve(function, sender, seconds)
    try:
        sender.close()
        answer = receiver.recv()
    except (EOFError, OSError):
        answer = None
    except BaseException:
        os.kill(child, signal.SIGKILL)
        raise
    finally:
        receiver.close()
        ending = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if answer is None:
        raise _failure_by(ending, seconds)
    if isinstance(answer, str):
        raise GivenUp(Status.CRASHED, answer)
    result, has_compiled = answer
    if has_compiled:
        announcements.announce_compiling()
    return result


def _serve(function: Callable[[], object], sender: Any, seconds: float) -> NoReturn:
    """The child ends itself when its time is up, so it does that also if its parent is killed."""
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, min(seconds + _GRACE_SECONDS, _LONGEST_SECONDS))
        sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: SIM115
        for number in (1, 2):
            os.dup2(sys.stdout.fileno(), number)
        announcements.forget_listeners()
        compiled = Event()
        try:
            with announcements.on_compiling(compiled.set):
                answer: object = (function(), compiled.is_set())
        except Exception as error:
            answer = f"{type(error).__name__}: {error}"
        signal.setitimer(signal.ITIMER_REAL, 0)
        sender.send(answer)
    finally:
        os._exit(0)


def _failure_by(ending: int, seconds: float) -> GivenUp:
    if ending == -signal.SIGALRM:
        return GivenUp(Status.OUT_OF_TIME, f"--max-time is {seconds:g}")
    if ending == -signal.SIGKILL:
        return GivenUp(Status.OUT_OF_MEMORY, "the system killed it")
    return GivenUp(
        Status.CRASHED, f"it ended with {signal.strsignal(-ending) if ending < 0 else f'exit code {ending}'}"
    )
