"""The rich console. Markup is off, so that text from a file stays text."""

import re
import sys
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from spio_cli.render.plain import is_coloured, printable

PIPED_WIDTH = 100
LABEL_WIDTH = 11
_LOWEST_PLOT = 16
_LINES_BESIDE_PLOT = 20  # what else is on the screen


class _Console(Console):
    def print(self, *objects: Any, **options: Any) -> None:
        """Without the blanks that pad tables, which would be pasted along; and a closed pipe raises as usual."""
        with self.capture() as captured:
            super().print(*objects, **options)
        sys.stdout.write(re.sub(r"(?m) +$", "", captured.get()))

    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit with code 1


def console(piped_width: int = PIPED_WIDTH) -> Console:
    return _Console(
        force_jupyter=False,
        markup=False,
        emoji=False,
        highlight=False,
        color_system="auto" if is_coloured(sys.stdout) else None,
        width=None if sys.stdout.isatty() else piped_width,
    )


def table(*columns: str) -> Table:
    """A borderless table. A column whose title starts with ">" is right-aligned."""
    result = Table(box=None, pad_edge=False, padding=(0, 1), header_style="bold")
    for title in columns:
        is_number = title.startswith(">")
        result.add_column(
            title.lstrip(">"), justify="right" if is_number else "left", overflow="fold", no_wrap=is_number
        )
    return result


def is_unicode(screen: Console) -> bool:
    return screen.encoding.startswith("utf")


def plot_height(screen: Console) -> int:
    return max(screen.height - _LINES_BESIDE_PLOT, _LOWEST_PLOT) if sys.stdout.isatty() else _LOWEST_PLOT


def show_facts(screen: Console, facts: list[tuple[str, str]]) -> None:
    """Each is a label and a line of text."""
    grid = Table.grid(padding=(0, 1))
    grid.add_column(style="cyan", width=LABEL_WIDTH, no_wrap=True)
    grid.add_column(overflow="fold")
    for label, text in facts:
        grid.add_row(label, Text(printable(text)))
    screen.print(grid)
