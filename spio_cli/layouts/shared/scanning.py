"""What a scan works with, what it yields, and how it says where an entry is stored."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from spio_cli.core import limits
from spio_cli.core.arrays import Array
from spio_cli.core.context import Context
from spio_cli.core.errors import Place
from spio_cli.core.findings import PLACES_KEPT, Findings
from spio_cli.core.rules import Rule
from spio_cli.matrix.band import Band, Shape, Triplets
from spio_cli.matrix.sorting.order import Order

Locate: TypeAlias = Callable[[int], Place]


class Reading(NamedTuple):
    context: Context
    limit: int = limits.INT64_MAX  # about the most slots to hold at a time

    @property
    def findings(self) -> Findings:
        return self.context.findings


class Extent(NamedTuple):
    """What the entries so far have shown of a file whose header leaves it unsaid."""

    shape: Shape
    stored: int


class Entries(NamedTuple):
    """Entries in stored order, their indices within the shape. `locate(k)` says where the k-th is stored."""

    data: Band | Triplets
    locate: Locate
    extent: Extent | None = None
    traced: Order | None = None

    @property
    def order(self) -> Order | None:
        """What is known of the order of `data`. Whoever replaces that loses it."""
        return self.traced if self.traced and self.traced.entries is self.data else None


Scan: TypeAlias = Callable[[Reading], Iterator[Entries]]


def in_array(name: str, start: int = 0) -> Locate:
    return lambda position: Place(array=name, position=start + int(position))


def through(positions: Array, locate: Locate) -> Locate:
    return lambda entry: locate(int(positions[entry]))


def first_places(positions: Array, locate: Locate) -> Iterable[Place]:
    return map(locate, positions[:PLACES_KEPT].tolist())


def stretches(size: int, step: int) -> Iterator[tuple[int, int]]:
    """range(size) as (start, stop), `step` at a time."""
    step = max(step, 1)
    return ((start, min(start + step, size)) for start in range(0, size, step))


def swapped(parts: Iterable[Entries]) -> Iterator[Entries]:
    """The entries of a scan of the transpose."""
    for part in parts:
        order = part.order and part.order.transposed()
        yield Entries(order.entries if order else part.data.triplets().transposed(), part.locate, traced=order)


def with_declared_count(scan: Scan, declared: int) -> Scan:
    """A scan that ends by checking its entries against the number in a header."""

    def scan_and_count(reading: Reading) -> Iterator[Entries]:
        found = 0
        for part in scan(reading):
            found += part.data.nnz
            yield part
        if found != declared and not reading.findings.damaged:
            message = f"the header declares {declared:,} entries, and there are {found:,}"
            reading.findings.fail(Rule.COUNT_MISMATCH, message)

    return scan_and_count
