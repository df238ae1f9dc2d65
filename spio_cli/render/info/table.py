"""Several reports of `info` as a table, with a row each."""

from collections.abc import Sequence
from typing import Any

from rich.cells import cell_len

from spio_cli.analysis.fields import FIELDS
from spio_cli.analysis.report import Info
from spio_cli.render.console import console, table
from spio_cli.render.markup import TABLES
from spio_cli.render.plain import printable

_DEFAULT_FIELDS = ("file", "codec", "layout", "rows", "cols", "nnz", "dtype", "symmetry", "row_max", "advice")
_FIRST_TO_GO = ("row_max", "layout", "codec", "symmetry", "advice")  # where the screen is too narrow for all
_ROOM_FOR_PATHS = 56  # longer ones lose their start before a column has to go
_GAP = 2
_ANY_WIDTH = 100_000


def show_table(reports: Sequence[Info], names: Sequence[str]) -> None:
    """Fields that were asked for by `names` are shown whole. The default ones are fitted to the screen."""
    screen = console()
    columns = _columns(reports, names or _DEFAULT_FIELDS)
    if names:
        screen.width = _ANY_WIDTH
    else:
        columns = _fitted(columns, screen.width)
    listing = table(*(f">{name}" if _is_numeric(name) else name for name in columns))
    for cells in zip(*columns.values(), strict=True):
        listing.add_row(*cells)
    screen.print(listing)


def markup_table(reports: Sequence[Info], names: Sequence[str], language: str) -> str:
    columns = _columns(reports, names or ("name", *_DEFAULT_FIELDS[1:]))
    rows = list(zip(*columns.values(), strict=True))
    return TABLES[language](list(columns), rows, is_numeric=[_is_numeric(name) for name in columns])


def show_fields() -> None:
    listing = table("field", "meaning")
    for name, field in FIELDS.items():
        listing.add_row(name, f"{field.meaning} (needs --solver)" if field.needs_solver else field.meaning)
    console().print(listing)


def _is_numeric(name: str) -> bool:
    return FIELDS[name].kind in (int, float)


def _columns(reports: Sequence[Info], names: Sequence[str]) -> dict[str, list[str]]:
    return {name: [_cell(FIELDS[name].value_in(report)) for report in reports] for name in names}


def _cell(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:.4g}" if isinstance(value, float) else printable(value)


def _fitted(columns: dict[str, list[str]], width: int) -> dict[str, list[str]]:
    widths = {name: max(map(cell_len, [name, *cells])) for name, cells in columns.items()}
    wanted = min(widths.pop("file"), _ROOM_FOR_PATHS)
    for name in (*_FIRST_TO_GO, None):
        room = width - sum(widths.values()) - _GAP * len(widths)
        if room >= wanted or name is None:
            break
        del widths[name]
    paths = [_end_of(path, max(room, len("file"))) for path in columns["file"]]
    return {"file": paths} | {name: columns[name] for name in widths}


def _end_of(path: str, room: int) -> str:
    if cell_len(path) <= room:
        return path
    end = path[-room:]
    while cell_len(end) >= room:
        end = end[1:]
    return f"…{end}"
