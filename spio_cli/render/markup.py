"""Tables to paste into a Markdown or LaTeX document. Whatever a cell holds stays text there."""

import re
from collections.abc import Sequence

from spio_cli.render.plain import printable

# An underscore between letters or digits starts no emphasis, so `row_mean` is left readable.
_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
_SHORTEST_MARKDOWN_RULE = 3

# These need no package, and work in every font encoding.
_LATEX_SPELLINGS = str.maketrans(
    {
        **{char: f"\\{char}" for char in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        # At the start of a row, the `\\` before would take these as its argument.
        "[": "{[}",
        "*": "{*}",
        "×": r"$\times$",
        "±": r"$\pm$",
        "µ": r"$\mu$",
        "−": "$-$",
        "→": r"$\to$",
    }
)
_LATEX_LIGATURE = re.compile(r"([-',`!?])(?=[-',`])")  # two hyphens, for one, would become a dash


def markdown_table(headings: Sequence[str], rows: Sequence[Sequence[str]], *, is_numeric: Sequence[bool]) -> str:
    """A GitHub table, with no line break at its end. Numeric columns are right-aligned."""
    lines = [[_markdown_text(cell) for cell in line] for line in (headings, *rows)]
    head, *body = _aligned(lines, is_numeric, least_width=_SHORTEST_MARKDOWN_RULE)
    rules = [
        "-" * (len(heading) - 1) + (":" if is_number else "-")
        for heading, is_number in zip(head, is_numeric, strict=True)
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (head, rules, *body))


def latex_table(headings: Sequence[str], rows: Sequence[Sequence[str]], *, is_numeric: Sequence[bool]) -> str:
    """A `tabular` that needs no package, with no line break at its end. Numeric columns are right-aligned."""
    lines = [[_latex_text(cell) for cell in line] for line in (headings, *rows)]
    head, *body = (" & ".join(cells) + r" \\" for cells in _aligned(lines, is_numeric, least_width=0))
    columns = "".join("r" if is_number else "l" for is_number in is_numeric)
    return "\n".join(
        [rf"\begin{{tabular}}{{{columns}}}", r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}"]
    )


TABLES = {"markdown": markdown_table, "latex": latex_table}


def _markdown_text(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", printable(text))


def _latex_text(text: str) -> str:
    return _LATEX_LIGATURE.sub(r"\1{}", printable(text).translate(_LATEX_SPELLINGS))


def _aligned(lines: list[list[str]], is_numeric: Sequence[bool], *, least_width: int) -> list[list[str]]:
    """Cells padded to their column's width, so that the source reads as a table too."""
    widths = [max(least_width, *map(len, column)) for column in zip(*lines, strict=True)]
    return [
        [
            cell.rjust(width) if is_number else cell.ljust(width)
            for cell, width, is_number in zip(line, widths, is_numeric, strict=True)
        ]
        for line in lines
    ]
