"""The rich console. Markup is off, so that text from a file stays text."""

import re
import sys
from typing import Any

from rich.console import Console
from rich.table import Table

from spio_cli.render.plain import is_coloured

PIPED_WIDTH = 100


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
