"""Start a pass over a matrix while its file is still being read, in the hope that the file is in order."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from queue import SimpleQueue
from typing import Generic, TypeVar

from spio_cli.assembly.streaming import streamed
from spio_cli.codecs.objects import StoredObject
from spio_cli.core.context import Context
from spio_cli.core.findings import Findings
from spio_cli.layouts.shared.scanning import Entries, Reading
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.stores import Surprise, Ticket, read_only

Result = TypeVar("Result")

# Where the follower falls this far behind, it gives up, so that waiting parts do not fill the memory.
_MOST_WAITING = 16


class Follower(Generic[Result]):
    """Scan `stored` in the place of the object that was given. `work` then sees its entries on a thread of its own."""

    def __init__(self, stored: StoredObject, context: Context, work: Callable[[Matrix], Result]) -> None:
        self._scan = stored.scan
        self._parts = SimpleQueue[Entries | Surprise | None]()
        self._is_following = True
        self._work = work
        ticket = Ticket()
        ticket.is_valid = True
        echo = replace(stored, scan=self._echo)
        self._matrix = streamed(echo, context, ticket=ticket, findings=Findings())
        self._result: Callable[[], Result | None] = lambda: None
        self.stored = replace(stored, scan=self._lead)

    def result(self) -> Result | None:
        """None if the hope was false."""
        return self._result()

    def _lead(self, reading: Reading) -> Iterator[Entries]:
        self._result = reading.context.threads.meanwhile(self._follow, work=self._matrix.nnz)
        end: Surprise | None = Surprise()
        try:
            for part in self._scan(reading):
                self._is_following &= self._parts.qsize() < _MOST_WAITING
                if self._is_following:
                    # Neither side may sort in place what the other is reading.
                    part = part._replace(data=part.data._replace(values=read_only(part.data.values)))
                    self._parts.put(part)
                yield part
            if self._is_following:
                end = None
        finally:
            self._parts.put(end)

    def _echo(self, _reading: Reading) -> Iterator[Entries]:
        while (part := self._parts.get()) is not None:
            if isinstance(part, Surprise):
                raise part
            yield part

    def _follow(self) -> Result | None:
        try:
            return self._work(self._matrix)
        except Surprise:
            return None
        finally:
            self._is_following = False
