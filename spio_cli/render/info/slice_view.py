"""A slice of a matrix: as a grid where that fits, and else as a list."""

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from spio_cli.analysis.report import Excerpt
from spio_cli.analysis.spy import Spy
from spio_cli.core.units import entries
from spio_cli.render.console import is_unicode, plot_height
from spio_cli.render.plain import printable
from spio_cli.render.spy_text import spy_text

_MOST_GRID_ROWS = 200
_MOST_GRID_COLS = 40
_GAP = "  "


def show(screen: Console, excerpt: Excerpt, spy: Spy | None) -> None:
    """With a `spy`, its plot takes the place of the list."""
    top, bottom = excerpt.rows
    left, right = excerpt.cols
    count = int(spy.counts.sum()) if spy else len(excerpt.entries or ())
    screen.print(f"rows {top}:{bottom}, columns {left}:{right}, counted from 0; {entries(count)}")
    cells = {(row, col): str(value).strip("()") for row, col, value in excerpt.entries or ()}
    rows = range(top, bottom)
    cols = range(left, right)
    if len(rows) <= _MOST_GRID_ROWS and len(cols) <= _MOST_GRID_COLS:
        grid = [["", *(_title(col, cols, excerpt.col_labels) for col in cols)]]
        for row in rows:
            grid.append([_title(row, rows, excerpt.row_labels), *(cells.get((row, col), ".") for col in cols)])
        widths = [max(map(cell_len, column)) for column in zip(*grid, strict=True)]
        widths[0] = max(widths[0], len(str(bottom)))
        if sum(widths) + len(_GAP) * len(cols) <= screen.width:
            _show_grid(screen, grid, widths)
            return
    if spy:
        screen.print(spy_text(spy, width=screen.width, height=plot_height(screen), is_unicode=is_unicode(screen)))
        return
    # A label may hold blanks.
    gap = "\t" if excerpt.row_labels or excerpt.col_labels else " "
    for (row, col), value in cells.items():
        print(_title(row, rows, excerpt.row_labels), _title(col, cols, excerpt.col_labels), value, sep=gap)


def _title(index: int, shown: range, labels: list[str] | None) -> str:
    return printable(labels[index - shown.start]) if labels else str(index)


def _show_grid(screen: Console, grid: list[list[str]], widths: list[int]) -> None:
    for number, line in enumerate(grid):
        title, *rest = (" " * (width - cell_len(text)) + text for text, width in zip(line, widths, strict=True))
        body = "".join(_GAP + text for text in rest)
        screen.print(Text.assemble((title, "bold"), (body, "" if number else "bold")))
