import io
import json
import os
import signal
import sys
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from spio_cli.commands.main import main
from tests.mirror import Mirror, serving

os.environ["SPIO_DEBUG"] = "1"  # an unexpected exception must fail its test, not turn into a message
os.environ["SPIO_QUIET_COMPILING"] = "1"  # which test compiles a kernel depends on their order
os.environ["SPIO_COLLECTION_URL"] = "unset"  # no test may reach the real collection

# A suite that is started in the background ignores Ctrl-C, and so would the processes that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "spio", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("spio")
# Hypothesis would also draw the constants of whichever modules are loaded, which depends on how xdist deals the tests.
providers._get_local_constants = lambda: providers._local_constants


class Result(NamedTuple):
    code: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()

    @property
    def records(self):
        def refuse(constant):
            raise AssertionError(f"{constant} is not JSON")

        return [json.loads(line, parse_constant=refuse) for line in self.out.splitlines()]

    @property
    def record(self):
        (only,) = self.records
        return only


@pytest.fixture
def spio(tmp_path, monkeypatch):
    """Run the command line in this process, in an empty folder. It must exit with `code`, unless that is None."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0, stdin=b""):
        streams = [io.TextIOWrapper(io.BytesIO(data), encoding="utf-8") for data in (stdin, b"", b"")]
        with monkeypatch.context() as patch:
            for name, stream in zip(("stdin", "stdout", "stderr"), streams, strict=True):
                patch.setattr(sys, name, stream)
            found = main([str(argument) for argument in arguments])
        result = Result(found, streams[1].buffer.getvalue(), streams[2].buffer.getvalue().decode())
        assert code is None or found == code, f"exit {found}\n{result.err}\n{result.raw[:2000]}"
        return result

    return run


@pytest.fixture
def mirror(monkeypatch):
    """A small SuiteSparse collection on the loopback address."""
    with serving(Mirror()) as served:
        monkeypatch.setenv("SPIO_COLLECTION_URL", served.address)
        monkeypatch.setenv("no_proxy", "*")
        yield served
