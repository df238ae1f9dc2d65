"""A slice of a matrix: as a grid where that fits, and else as a list."""

from rich.text import Text

from spio_cli.analysis.report import Excerpt
from spio_cli.core.units import entries
from spio_cli.render.console import console


def show(excerpt: Excerpt) -> None:
    screen = console()
    (top, bottom), (left, right) = excerpt.rows, excerpt.cols
    screen.print(f"rows {top}:{bottom}, columns {left}:{right}, counted from 0; {entries(len(excerpt.entries))}")
    cells = {(row, col): str(value).strip("()") for row, col, value in excerpt.entries}
    if bottom - top <= 200 and right - left <= 40:
        widths = {
            col: max([len(str(col)), *(len(cells.get((row, col), "")) for row in range(top, bottom))])
            for col in range(left, right)
        }
        margin = len(str(bottom))
        if margin + sum(widths.values()) + 2 * len(widths) <= screen.width:
            screen.print(" " * margin + "".join(f"  {col:>{width}}" for col, width in widths.items()), style="bold")
            for row in range(top, bottom):
                line = "".join(f"  {cells.get((row, col), '.'):>{width}}" for col, width in widths.items())
                screen.print(Text.assemble((f"{row:>{margin}}", "bold"), line))
            return
    for (row, col), value in cells.items():
        print(row, col, value)
