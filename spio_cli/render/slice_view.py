"""A slice of a matrix: as a grid where that fits, and else as a list."""

from rich.console import Console
from rich.text import Text

from spio_cli.analysis.report import Excerpt
from spio_cli.core.units import entries
from spio_cli.render.console import console

_MOST_GRID_ROWS = 200
_MOST_GRID_COLS = 40
_GAP = "  "


def show(excerpt: Excerpt) -> None:
    screen = console()
    (top, bottom) = excerpt.rows
    (left, right) = excerpt.cols
    screen.print(f"rows {top}:{bottom}, columns {left}:{right}, counted from 0; {entries(len(excerpt.entries))}")
    cells = {(row, col): str(value).strip("()") for row, col, value in excerpt.entries}
    rows = range(top, bottom)
    cols = range(left, right)
    if len(rows) <= _MOST_GRID_ROWS and len(cols) <= _MOST_GRID_COLS:
        widths = {col: _column_width(cells, rows, col) for col in cols}
        margin = len(str(bottom))
        if margin + sum(widths.values()) + len(_GAP) * len(widths) <= screen.width:
            _show_grid(screen, cells, rows, widths, margin)
            return
    for (row, col), value in cells.items():
        print(row, col, value)


def _column_width(cells: dict[tuple[int, int], str], rows: range, col: int) -> int:
    texts = [cells.get((row, col), "") for row in rows]
    return max(len(text) for text in [str(col), *texts])


def _show_grid(
    screen: Console, cells: dict[tuple[int, int], str], rows: range, widths: dict[int, int], margin: int
) -> None:
    heading = "".join(_GAP + str(col).rjust(width) for col, width in widths.items())
    screen.print(" " * margin + heading, style="bold")
    for row in rows:
        line = "".join(_GAP + cells.get((row, col), ".").rjust(width) for col, width in widths.items())
        screen.print(Text.assemble((str(row).rjust(margin), "bold"), line))
