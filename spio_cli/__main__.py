"""The process around the commands: a quick start, signals, and a quick exit."""

import gc
import os
import signal
import sys
import warnings


def _stand_in_for_closed_streams() -> None:
    """Talk then goes nowhere, and no file that spio opens can get the number of a standard stream."""
    if sys.stdin is None:
        os.open(os.devnull, os.O_RDONLY)
    if sys.stdout is None:
        sys.stdout = open(os.devnull, "w")  # noqa: SIM115
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115


def run() -> None:
    _stand_in_for_closed_streams()
    # spio does no dense algebra, and BLAS would start a thread for every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    code = 130
    try:
        for name in ("SIGTERM", "SIGHUP"):
            if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
                signal.signal(getattr(signal, name), lambda number, _frame: sys.exit(128 + number))
        from spio_cli.commands.main import main

        code = main(sys.argv[1:])
    except KeyboardInterrupt:
        pass
    # Outputs are closed by now. Taking the interpreter down in order would only cost time, and wait for threads.
    os._exit(code)


if __name__ == "__main__":
    run()
