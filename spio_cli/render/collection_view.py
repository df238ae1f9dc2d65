"""The lines of `spio fetch`: a selection from the index, and each matrix as it arrives."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from spio_cli.core.units import counted, entries, format_size
from spio_cli.render import plain

if TYPE_CHECKING:
    from spio_cli.collection.suitesparse.arrival import Arrival
    from spio_cli.collection.suitesparse.index import Listing

_TITLES = ("name", "rows", "cols", "nnz", "kind")


def selection_lines(selection: Sequence["Listing"]) -> Iterator[str]:
    table = [(each.full_name, f"{each.rows:,}", f"{each.cols:,}", f"{each.nnz:,}", each.kind) for each in selection]
    widths = [max(map(len, column)) for column in zip(_TITLES, *table, strict=True)]
    for name, *numbers, kind in [_TITLES, *table] if table else []:
        aligned = [number.rjust(width) for number, width in zip(numbers, widths[1:], strict=False)]
        yield plain.printable("  ".join([name.ljust(widths[0]), *aligned, kind]))


def selection_size(selection: Sequence["Listing"]) -> str:
    matrices = counted(len(selection), "matrix", "matrices")
    size = format_size(sum(each.csr_bytes for each in selection))
    return f"{matrices}, {entries(sum(each.nnz for each in selection))}, about {size} as CSR"


def arrival_line(arrival: "Arrival") -> str:
    if arrival.conversion:
        return plain.summary(arrival.conversion)
    outcome = "already there" if arrival.skipped else format_size(arrival.file_bytes or 0)
    return plain.printable(f"{arrival.output}: {outcome}")
