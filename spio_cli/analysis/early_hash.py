"""Hash a matrix while its file is still being read, in the hope that the file is in order.

Hashing is the one pass of `info` that threads cannot share, so on many cores it would otherwise be the longest.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from queue import SimpleQueue

from spio_cli.analysis.fingerprint import fingerprint
from spio_cli.assembly.assemble import stored_entry_bytes
from spio_cli.assembly.streaming import can_stream, streamed
from spio_cli.codecs.objects import StoredObject
from spio_cli.core.context import Context
from spio_cli.core.findings import Findings
from spio_cli.layouts.shared.scanning import Entries, Reading
from spio_cli.matrix.stores import Surprise, read_only
from spio_cli.native import threads

_LEAST_THREADS = 3  # with fewer, the other passes keep every thread busy while one hashes
# Where the follower falls this far behind, it gives up, so that waiting parts do not fill the memory.
_MOST_WAITING = 16


def is_worth_hashing_early(stored: StoredObject, context: Context) -> bool:
    header = stored.header
    if not can_stream(header) or context.threads.count < _LEAST_THREADS:
        return False
    return threads.GRAIN < (header.nnz or 0) <= context.budget.capacity(stored_entry_bytes(header))


class EarlyHash:
    """Assemble `stored` in the place of the object that was given. Another thread then hashes its entries."""

    def __init__(self, stored: StoredObject, context: Context) -> None:
        self._scan = stored.scan
        self._parts = SimpleQueue[Entries | Surprise | None]()
        self._is_following = True
        echo = replace(stored, scan=self._echo)
        self._matrix = streamed(echo, context, findings=Findings())
        self._result: Callable[[], str | None] = lambda: None
        self.stored = replace(stored, scan=self._lead)

    def result(self) -> str | None:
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

    def _follow(self) -> str | None:
        try:
            return fingerprint(self._matrix)
        except Surprise:
            return None
        finally:
            self._is_following = False
