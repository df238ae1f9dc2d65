"""Where a matrix keeps its rows: in memory, or nowhere, because it computes them. `scratch_store` has the disk."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator

from spio_cli.core.arrays import Array
from spio_cli.matrix.band import Band


class Surprise(Exception):
    """The input of a streaming store is not as its header let one hope. Whoever chose to stream starts again."""


class RowStore(ABC):
    """Hands out sorted CSR, a band at a time. Nothing may write to a band's arrays."""

    in_memory: bool
    """Whether all rows fit in memory at once. They then come as one band at most, unless smaller ones are asked for."""

    is_streaming = False
    """It can be read once, so a check of its values has to go along with their use."""

    @abstractmethod
    def bands(self, *, entries: int | None = None, outline: bool = False) -> Iterator[Band]:
        """Ascending bands, which may skip empty rows.

        `entries` is about the most that each should hold. With `outline`, only the rows and pointers need be right.
        """

    def of_transpose(self) -> "RowStore | None":
        """The rows of the transpose, if the store can give them without sorting."""
        return None


class MemoryStore(RowStore):
    in_memory = True

    def __init__(self, band: Band | None) -> None:
        self._band = band and band._replace(
            pointers=read_only(band.pointers), indices=read_only(band.indices), values=read_only(band.values)
        )

    def bands(self, *, entries: int | None = None, outline: bool = False) -> Iterator[Band]:
        return self._band.parts(entries) if self._band else iter(())


class ComputedStore(RowStore):
    """The positions of another store, with values that are computed from its values each time."""

    def __init__(self, source: RowStore, compute: Callable[[Array], Array]) -> None:
        self.in_memory = source.in_memory
        self.is_streaming = source.is_streaming
        self._source = source
        self._compute = compute

    def bands(self, *, entries: int | None = None, outline: bool = False) -> Iterator[Band]:
        for band in self._source.bands(entries=entries, outline=outline):
            yield band if outline else band._replace(values=self._compute(band.values))

    def of_transpose(self) -> RowStore | None:
        source = self._source.of_transpose()
        return source and ComputedStore(source, self._compute)


class RecomputedStore(RowStore):
    """Bands that are made from those on disk each time, since that is quicker than saving them again."""

    in_memory = False

    def __init__(self, compute: Callable[[], Iterable[Band]]) -> None:
        self._compute = compute

    def bands(self, *, entries: int | None = None, outline: bool = False) -> Iterator[Band]:
        for band in self._compute():
            yield from band.parts(entries)


class StreamingStore(RowStore):
    """`read(by_columns)` computes the bands from the input itself: its rows, or those of its transpose."""

    in_memory = False
    is_streaming = True

    def __init__(self, read: Callable[[bool], Iterator[Band]], by_columns: bool = False) -> None:
        self._read = read
        self._by_columns = by_columns

    def bands(self, *, entries: int | None = None, outline: bool = False) -> Iterator[Band]:
        for band in self._read(self._by_columns):
            yield from band.parts(entries)

    def of_transpose(self) -> RowStore:
        return StreamingStore(self._read, by_columns=not self._by_columns)


def read_only(array: Array) -> Array:
    """A view that cannot be written through. The array itself stays as it is."""
    view = array.view()
    view.flags.writeable = False
    return view
