"""The report of `diff` as one screen."""

from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from spio_cli.checks.compare.entries import spelt
from spio_cli.checks.compare.report import Diff, ObjectDiff
from spio_cli.core.units import entries
from spio_cli.render.console import console, is_unicode, plot_height, show_facts, table
from spio_cli.render.plain import printable
from spio_cli.render.spy_text import spy_text
from spio_cli.render.verify_view import scope


def show(diff: Diff) -> None:
    screen = console()
    verdict = ("the same", "bold green") if diff.same else ("different", "bold red")
    screen.print(
        Text.assemble(printable(f"{diff.left} and {diff.right}: "), verdict, scope(diff.findings + diff.notices)),
        soft_wrap=True,
    )
    if diff.findings:
        show_facts(screen, [(finding.severity, f"{finding.rule}: {finding.message}") for finding in diff.findings])
    if diff.same and diff.relative_norm:
        show_facts(screen, [_norm(diff)])
    differing = [each for each in diff.objects if not each.same]
    for figures in differing:
        show_facts(screen, list(_facts(figures)))
        if figures.largest:
            _show_largest(screen, figures)
        if figures is differing[0] and diff._spy:
            plot = spy_text(diff._spy, width=screen.width, height=plot_height(screen), is_unicode=is_unicode(screen))
            screen.print(plot)
    if differing and (same := [str(each.object) for each in diff.objects if each.same]):
        show_facts(screen, [("the same", ", ".join(same))])
    if diff.output:
        show_facts(screen, [("written", f"A − B{f' of {diff.object}' if diff.object else ''} to {diff.output}")])


def _facts(figures: ObjectDiff) -> Iterator[tuple[str, str]]:
    if figures.object:
        yield "object", figures.object
    if figures.left_shape != figures.right_shape:
        yield "shapes", "{:,} × {:,} and {:,} × {:,}".format(*figures.left_shape, *figures.right_shape)
    if not figures.differing:
        yield "entries", "the same"
        return
    kinds = f"{figures.changed:,} changed · {figures.only_left:,} only left · {figures.only_right:,} only right"
    yield "differences", f"{entries(figures.differing)}: {kinds}"
    if figures.relative_norm is not None:
        yield _norm(figures)
    yield "rows", f"{_ranges(figures.row_ranges, figures.base)}, counting from {figures.base}"
    yield "columns", _ranges(figures.col_ranges, figures.base)
    if figures.hint:
        yield "hint", figures.hint


def _norm(figures: ObjectDiff) -> tuple[str, str]:
    return "norm", f"‖A − B‖ / ‖B‖ = {figures.relative_norm:.3g}"


def _ranges(ranges: list[tuple[int, int]], base: int) -> str:
    return ", ".join(
        f"{start + base}" if stop == start + 1 else f"{start + base} to {stop - 1 + base}" for start, stop in ranges
    )


def _show_largest(screen: Console, figures: ObjectDiff) -> None:
    listing = table(">row", ">column", ">left", ">right", ">distance")
    for row, col, left, right, distance in figures.largest:
        listing.add_row(str(row + figures.base), str(col + figures.base), spelt(left), spelt(right), f"{distance:.3g}")
    screen.print(listing)
