"""All that was guessed about a bare list, as one alert with the options for the other readings that fit."""

from spio_cli.codecs.text.lines import lenient
from spio_cli.codecs.text.tables import columns
from spio_cli.codecs.text.tables.sample import SampleLine, Table, is_number
from spio_cli.core.findings import Findings
from spio_cli.matrix.band import Shape

AS_TABLE = "--from table if it is a dense table"

_LEAST_COUNTED_LINES = 3
_ROLES_AFTER_COUNTER = {3: "_,row,col", 4: "_,row,col,value", 5: "_,row,col,real,imag"}


class Guess:
    def __init__(self) -> None:
        self._taken: list[str] = []
        self._others: list[str] = []

    def take(self, reading: str, other: str | None = None) -> None:
        self._taken.append(reading)
        self.offer(other)

    def offer(self, other: str | None) -> None:
        if other:
            self._others.append(other)

    def take_base(self, base: int, has_zero: bool | None) -> None:
        """`has_zero` is None while no index has been 0 and some are unread."""
        if base == 1:
            self.take("indices that count from 1", "--input-base 0 if they count from 0")
        elif has_zero:
            self.take("indices that count from 0")
        else:
            which = "none of the first" if has_zero is None else "none"
            self.take(f"indices that count from 0, though {which} is 0", "--input-base 1 if they count from 1")

    def take_square(self, reach: Shape) -> None:
        other = None if reach[0] == reach[1] else "--input-shape fit, or RxC, if it is not square"
        self.take(f"a shape that is square, {max(reach):,} × {max(reach):,}, by the largest index", other)

    def state(self, findings: Findings) -> None:
        """Only a guess that has a rival is an alert."""
        if not (self._taken or self._others):
            return
        message = "read as an edge list" + (f", with {'; '.join(self._taken)}" if self._taken else "")
        if self._others:
            findings.alert("assumed", message, hint=f"pass {'; '.join(self._others)}")
        else:
            findings.note("assumed", message)


def could_be_table(table: Table) -> bool:
    rows = table.sample
    return all(len(row.cells) == len(rows[0].cells) and all(map(is_number, row.cells)) for row in rows)


def could_be_headed_table(table: Table) -> bool:
    """It has pandas' empty corner, or numbers alone below its first line and beside its first column."""
    lines = [*table.titles, *table.sample]
    if len(lines) < 2 or columns.names_nodes(lines[0].cells):
        return False
    has_corner = lines[0].cells[:1] == [""]
    return has_corner or all(is_number(cell) for row in lines[1:] for cell in row.cells[1:] if cell)


def skip_for(row: SampleLine, what: str) -> str:
    return f"--input-skip {row.line.number} if line {row.line.number} is {what}"


def numbered_header(table: Table) -> str | None:
    """pandas writes 0,1,2 above columns that have no names, and an empty cell above its index."""
    first = table.sample[0]
    numbers = first.cells[1:] if first.cells[:1] == [""] else first.cells
    if len(table.sample) < 2 or len(numbers) < 2 or numbers != list(map(str, range(len(numbers)))):
        return None
    if numbers is first.cells:
        return skip_for(first, "a header")
    roles = _ROLES_AFTER_COUNTER.get(len(first.cells))
    return roles and f"--input-skip {first.line.number} --input-columns {roles} if it is an edge list with an index"


def line_of_counts(table: Table, later_entries: int | None) -> str | None:
    """`later_entries` is None while they have not been counted; the line must then stand out by its length."""
    first = table.sample[0]
    numbers = [number for cell in first.cells if (number := lenient.whole(cell)) is not None]
    indices = [lenient.whole(cell) or 0 for row in table.sample[1:] for cell in row.cells[:2]]
    if len(numbers) < len(first.cells) or max(numbers, default=0) < max(indices, default=0):
        return None
    if later_entries is None:
        fits = len(numbers) != table.width
    else:  # an undirected edge may be counted once and listed twice, or the reverse
        fits = later_entries > 0 and any(count in numbers for count in (later_entries, 2 * later_entries))
        fits = fits or (later_entries > 2 and later_entries / 2 in numbers[1:])
    return skip_for(first, "a line of counts") if fits else None


def counting_column(table: Table) -> str | None:
    rows = table.sample
    roles = _ROLES_AFTER_COUNTER.get(table.width)
    if not roles or len(rows) < _LEAST_COUNTED_LINES or any(len(row.cells) != table.width for row in rows):
        return None
    counter = [lenient.whole(row.cells[0]) for row in rows]
    counts = any(counter == list(range(start, start + len(rows))) for start in (0, 1))
    has_indices = all(lenient.whole(row.cells[2]) is not None for row in rows)
    return f"--input-columns {roles} if the first column counts the lines" if counts and has_indices else None
