"""Hash a matrix while its file is still being read, in the hope that the file is in order.

Hashing is the one pass of `info` that threads cannot share, so on many cores it would otherwise be the longest.
It follows the entries where assembly collects them, so falling behind the reader costs no memory.
"""

from collections.abc import Callable, Iterator
from queue import SimpleQueue

from spio_cli.analysis.fingerprint import fingerprint
from spio_cli.assembly.assemble import stored_entry_bytes
from spio_cli.assembly.streaming import can_stream, in_whole_rows
from spio_cli.codecs.objects import StoredObject
from spio_cli.core.context import Context
from spio_cli.dataset.model import Origin
from spio_cli.matrix.band import Band
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.stores import StreamingStore
from spio_cli.matrix.values import supported_dtype
from spio_cli.native import threads

_LEAST_THREADS = 3  # with fewer, the other passes keep every thread busy while one hashes


def is_worth_hashing_early(stored: StoredObject, context: Context) -> bool:
    header = stored.header
    if not can_stream(header) or context.threads.count < _LEAST_THREADS:
        return False
    return threads.GRAIN < (header.nnz or 0) <= context.budget.capacity(stored_entry_bytes(header))


class EarlyHash:
    def __init__(self, origin: Origin, context: Context) -> None:
        header = origin.stored.header
        assert header.shape and header.nnz
        self._origin = origin
        self._hoped_for = Matrix(
            shape=header.shape,
            dtype=supported_dtype(header.dtype),
            nnz=header.nnz,
            rows=StreamingStore(self._bands),
            context=context,
        )
        self._waiting = SimpleQueue[Band | None]()
        self._is_in_order = True
        self._last_position = (-1, -1)
        self._seen = 0
        self._hashed: Callable[[], str] | None = None

    def assemble(self) -> Matrix:
        """The origin's matrix. Another thread hashes its entries as they come."""
        hoped_for = self._hoped_for
        self._hashed = hoped_for.context.threads.meanwhile(lambda: fingerprint(hoped_for), work=hoped_for.nnz)
        try:
            matrix = self._origin.assemble(self._origin.stored, watcher=self._watch)
        except BaseException:
            self._is_in_order = False
            raise
        finally:
            self._waiting.put(None)
        self._is_in_order &= (matrix.shape, matrix.dtype, matrix.nnz) == (hoped_for.shape, hoped_for.dtype, self._seen)
        return matrix

    def result(self) -> str | None:
        """None if the hope was false."""
        return self._hashed() if self._hashed and self._is_in_order else None

    def _watch(self, band: Band | None) -> None:
        """Assembly changes no entries that are all in order, so only those can be hashed beside it."""
        if band is None or band.position_of(0) <= self._last_position:
            self._is_in_order = False
        elif self._is_in_order:
            self._last_position = band.position_of(band.nnz - 1)
            self._seen += band.nnz
            self._waiting.put(band)

    def _bands(self, _by_columns: bool) -> Iterator[Band]:
        def while_in_order() -> Iterator[Band]:
            while (band := self._waiting.get()) and self._is_in_order:
                yield band

        return in_whole_rows(while_in_order(), longest=self._hoped_for.nnz)
