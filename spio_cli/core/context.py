"""What one run works with: its memory budget, its threads, its findings, and a way to say how far it is."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from typing import NamedTuple, TypeAlias, TypeVar

from spio_cli.core.budget import Budget
from spio_cli.core.findings import Findings
from spio_cli.core.ledger import Ledger
from spio_cli.core.options.declaring import Options
from spio_cli.core.options.kinds import Folder, Size, Whole
from spio_cli.native import allocator
from spio_cli.native.threads import Threads

Task = TypeVar("Task")
Result = TypeVar("Result")
Progress: TypeAlias = Callable[[str, int, int | None], None]
"""Takes the stage, how much of it is done, and how much there is if that is known."""

_THREADS_A_FACTOR = 4
_LARGEST_FACTOR = 4


def ignore_progress(stage: str, done: int, total: int | None) -> None:
    pass


class Context:
    def __init__(
        self,
        *,
        budget: Budget | None = None,
        threads: Threads | None = None,
        findings: Findings | None = None,
        progress: Progress = ignore_progress,
        encoding: str = "utf-8",
    ) -> None:
        self.budget = budget or Budget()
        self.threads = threads or Threads()
        self.findings = findings or Findings()
        self.progress = progress
        self.encoding = encoding  # of the text files that have no byte-order mark
        self.ledger = Ledger()

    def with_findings(self, findings: Findings) -> "Context":
        """For a part of the run whose findings are kept apart."""
        part = copy(self)
        part.findings = findings
        return part

    def share(self, parts: int) -> "Context":
        """For one of several matrices that are held at the same time."""
        part = copy(self)
        part.budget = self.budget.share(parts)
        return part

    def aside(self) -> "Context":
        """For a look at a file that is no input of the run."""
        return Context(budget=self.budget, threads=self.threads, progress=self.progress, encoding=self.encoding)

    @property
    def task_factor(self) -> int:
        """How much larger than usual tasks should be, as far as the memory allows. It must not change a result.

        Each call into NumPy or a kernel hands the GIL on, and 16 threads can do that only 25,000 times a second.
        """
        affordable = self.budget.chunks_in_flight // self.threads.most_in_flight
        return max(min(self.threads.count // _THREADS_A_FACTOR, affordable, _LARGEST_FACTOR), 1)

    def in_order(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """`map` on the threads, with as many tasks of a few megabytes in flight as the budget allows."""
        return self.threads.in_order(function, tasks, self.budget.chunks_in_flight)


class Surroundings(NamedTuple):
    """What a command tells a run besides the user's options."""

    progress: Progress = ignore_progress
    jobs: int = 1  # how many runs share the memory
    available_memory: int | None = None  # as a batch found it, before its jobs took their part
    cores: int | None = None  # likewise


class Resources(Options):
    threads = Whole[int | None]("Threads to use.", least=1, shown_default="every core", section="Resources")
    memory_limit = Size(
        "The most memory to use, such as 512M. A larger job goes through temporary files.",
        shown_default="what is available",
        section="Resources",
    )
    temp_dir = Folder("Where those temporary files go.", shown_default="TMPDIR", section="Resources")

    def context(self, surroundings: Surroundings) -> Context:
        budget = Budget(
            self.memory_limit, temp_dir=self.temp_dir, jobs=surroundings.jobs, available=surroundings.available_memory
        )
        threads = Threads(self.threads or surroundings.cores)
        context = Context(budget=budget, threads=threads, progress=surroundings.progress)
        allocator.suit(context.task_factor)
        return context
