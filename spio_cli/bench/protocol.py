"""What a backend plugin implements and is given. This module is public: it only ever grows, by fields with defaults."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

__all__ = ["Backend", "Device", "Job", "Method", "Problem", "Skip", "Unavailable", "host_device"]


class Unavailable(Exception):
    """The backend cannot run on this machine. `hint` says how to get what is missing."""

    def __init__(self, reason: str, hint: str | None = None) -> None:
        super().__init__(reason)
        self.hint = hint


class Skip(Exception):
    """The backend cannot run this one problem. The message is shown as the reason."""


@dataclass(frozen=True)
class Device:
    """Backends whose devices have one name are ranked together."""

    name: str
    memory_bytes: int | None = None  # free, if it is not the host's memory
    cache_bytes: int | None = None
    versions: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Method:
    """One row of the table. `repacks` marks an algorithm that runs on its own copy of the layout's arrays."""

    layout: str
    algorithm: str = "default"
    repacks: bool = False


@dataclass(frozen=True, kw_only=True)
class Problem:
    """One operation and its operands, which docs/python.md lists. Only `y` may be written to."""

    op: str
    algorithm: str
    matrix: Any  # a spio layout
    nnz: int
    alpha: Any  # NumPy scalars of the matrix's type
    beta: Any
    x: Any = None  # dense operands are NumPy arrays, stored row by row unless `order` says otherwise
    y: Any = None
    second: Any = None
    transpose: bool = False
    lower: bool = True
    unit_diagonal: bool = False
    target: Mapping[str, Any] = field(default_factory=dict)
    threads: int = 1
    order: str = "row"  # or "column", for the x and y of spmm


@dataclass(frozen=True)
class Job:
    """A problem that is ready to run again and again. Only `run` is timed."""

    run: Callable[[], object]
    result: Callable[[], Any]  # of the last run, in host memory
    reset: Callable[[], object] | None = None  # before each run, if a run destroys its input
    close: Callable[[], object] | None = None
    matrix_bytes: int | None = None  # of a repacked matrix
    padding: int | None = None  # its value slots that hold no entry
    narrowed: str | None = None  # the narrower form in which it keeps the values, bit for bit


class Backend(ABC):
    """An entry point in the group `spio.backends` names an instance of a subclass. The defaults suit a CPU."""

    def device(self) -> Device:
        """Called first. Load libraries here, and raise Unavailable if that fails."""
        return host_device()

    @abstractmethod
    def methods(self, op: str, transpose: bool) -> Sequence[Method]:
        """The ways in which it can run `op`; none for an operation that it does not know."""

    def upload(self, problem: Problem) -> Problem:
        """Move the operands to the device. Timed as the transfer."""
        return problem

    @abstractmethod
    def prepare(self, problem: Problem) -> Job:
        """Whatever is done once for a matrix. Timed as the analysis."""

    def clock(self, run: Callable[[], object], count: int) -> float:
        """The seconds that `count` runs take, to the end of their work on the device."""
        started = time.perf_counter()
        for _ in range(count):
            run()
        return time.perf_counter() - started

    def bandwidth(self) -> float:
        """The bytes a second that the device's memory is measured to move."""
        from spio_cli.bench import host

        return host.bandwidth()


def host_device(**versions: str) -> Device:
    """This machine's processor, with the versions of the libraries that a backend uses."""
    from spio_cli.bench import host
    from spio_cli.compute.cpu import caches

    return Device(host.processor_name(), None, caches.largest(), versions)
